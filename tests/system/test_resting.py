"""A server before its kernels are compiled, and after its work is done."""

from tests import datasets
from tests.remote import Person, noise
from tests.server import Server, is_gone, wait_for

SMALL = b"x,y\n" + b"1,a\n2,b\n" * 5


def test_a_sample_is_fitted_while_the_engine_is_compiled_and_a_large_table_says_why_it_waits(tmp_path):
    with Server(tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "kernels"), RULEWOOD_STALE_SECONDS="15") as server:
        person = Person(server.url).sign_up(server.setup_url)
        [compiler] = wait_for(lambda: server.children("trees.core.warm"))
        compiler.suspend()  # perhaps in the middle of a kernel that the sample needs
        person.fitted(person.upload(datasets.path_of("credit-g.csv").read_bytes()), "class")
        compiler.resume()
        job = person.fit(person.upload(noise(100_000)))
        wait_for(lambda: "Compiling the engine" in person.session.get(f"{server.url}/jobs/{job}/").text)
    wait_for(lambda: is_gone(compiler), 30)


def test_idle_processes_make_way_for_fresh_ones_and_the_server_stays_healthy(tmp_path):
    with Server(tmp_path, workers=1, RULEWOOD_IDLE_SECONDS="2") as server:
        person = Person(server.url).sign_up(server.setup_url)
        model = person.fitted(person.upload(noise(70_000)), params={"max_depth": 1})
        page = f"{server.url}/models/{model}/tree/0/details/"
        [worker] = server.workers()
        assert person.session.get(page).status_code == 200
        [large_pages] = server.children("trees.management.large_pages_child")

        def have_gone():
            assert server.healthy()
            return is_gone(worker) and is_gone(large_pages)

        wait_for(have_gone)
        assert person.session.get(page).status_code == 200
        person.fitted(person.upload(SMALL))
    assert "WARNING" not in server.log.read_text("utf-8")
