"""Large tables and models at a real server, whose web process stays small."""

import io
import json
import re
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from python_calamine import CalamineWorkbook

from tests.remote import FULLY_GROWN, Person, noise, wide
from tests.server import Server, is_gone, wait_for

LARGE_PAGES = "trees.management.large_pages_child"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("large"), workers=1, RULEWOOD_MAX_BYTES="20000000") as server:
        yield server


@pytest.fixture(scope="module")
def person(server):
    return Person(server.url).sign_up(server.setup_url)


@pytest.fixture(scope="module")
def tree(person):
    """Of some 15,000 leaves, on 630,000 cells."""
    return person.fitted(person.upload(noise(70_000)), **FULLY_GROWN)


def jobs_listed(person, title):
    return person.session.get(f"{person.url}/teams/{person.team}/jobs/").text.count(f">{title}")


def test_eight_requests_for_a_workbook_get_it_from_one_job(person, tree):
    path = f"/models/{tree}/revisions/latest"
    with ThreadPoolExecutor(8) as pool:
        [book] = set(pool.map(lambda _: person.call("GET", f"{path}/export/xlsx").content, range(8)))
    leaves = person.get(f"{path}/rules?limit=1")["count"]
    assert (
        CalamineWorkbook.from_filelike(io.BytesIO(book)).get_sheet_by_index(0, load_merged_cells=False).height
        > leaves
        > 9_000
    )
    assert jobs_listed(person, "Exporting") == 1


def test_a_million_empty_nodes_are_refused_by_a_job(server, person, tree):
    small = person.fitted(person.upload(noise(100)))
    model = person.get(f"/models/{small}/revisions/latest/export/json") | {"nodes": [{}] * 1_000_000}
    web = psutil.Process(server.process.pid)
    before = web.memory_info().rss
    job = person.import_model(json.dumps(model).encode()).url.split("/")[-2]
    assert "damaged: at nodes.0" in person.ended(job)["error"]
    assert web.memory_info().rss - before < 200 << 20


def test_five_thousand_columns_are_read_by_a_job_and_shown_by_the_other_process(server, person):
    table = person.call("POST", f"/teams/{person.team}/tables", files={"file": ("wide.csv", wide())}).json()
    assert person.ended(table["job"])["state"] == "done"
    assert "c4999" in person.session.get(f"{server.url}/tables/{table['id']}/rows/?q=c4999").text
    assert server.children(LARGE_PAGES)


def test_an_edit_is_made_once_and_the_other_process_is_replaced_if_it_dies(server, person, tree):
    explorer = f"{server.url}/models/{tree}/tree/"
    assert person.submit(f"{explorer}1/prune/", explorer).json() == {"node": 1}
    [other] = server.children(LARGE_PAGES)
    other.kill()
    wait_for(lambda: is_gone(other))
    assert person.session.get(f"{explorer}0/details/").status_code == 200
    assert person.get(f"/models/{tree}")["latest"] == 2
    assert Person(server.url).session.get(explorer, allow_redirects=False).status_code == 302


def test_a_long_tables_pages_do_not_wait_for_a_huge_models(server, person, tree):
    table = person.get(f"/models/{tree}")["table"]
    person.get(f"/models/{tree}/revisions/latest/rules")
    [of_models] = server.children(LARGE_PAGES)
    of_models.suspend()
    try:
        assert person.session.get(f"{server.url}/tables/{table}/rows/", timeout=240).status_code == 200
    finally:
        of_models.resume()


def test_a_form_sent_twice_at_once_is_handed_over_and_done_once(server, person, tree):
    explorer, before = f"{server.url}/models/{tree}/tree/", person.get(f"/models/{tree}")["latest"]
    token = re.search(r'data-csrf="(\w+)"', person.session.get(explorer).text)[1]
    fields = {"csrfmiddlewaretoken": token, "rev": before}
    with ThreadPoolExecutor(2) as pool:
        answers = [*pool.map(lambda _: person.session.post(f"{explorer}2/prune/", fields).json(), range(2))]
    assert answers == [{"node": 2}] * 2
    assert person.get(f"/models/{tree}")["latest"] == before + 1
    assert server.children(LARGE_PAGES)


def test_an_upload_over_the_limit_is_refused_in_json(person):
    answer = person.send("POST", f"/teams/{person.team}/tables", files={"file": ("t.csv", bytes(22_000_000))})
    assert answer.status_code == 413
    assert answer.json() == {"error": "The file is over the limit of 20,000,000 bytes."}


def test_a_page_over_the_memory_limit_says_so_and_the_other_process_dies_with_the_server(tmp_path):
    with Server(tmp_path, workers=1) as server:
        person = Person(server.url).sign_up(server.setup_url)
        rows = f"{server.url}/tables/{person.upload(noise(70_000))}/rows/"
        assert person.session.get(rows).status_code == 200
        family = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()
        wait_for(lambda: all(map(is_gone, family)), 30)
    server.environment["RULEWOOD_JOB_MEMORY_MB"] = "20"
    with server:
        assert "more than the 20 MB" in person.session.get(rows).text
        assert person.get("/teams")["count"] == 1
