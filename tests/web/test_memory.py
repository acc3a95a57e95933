"""The cache in a process's memory, and the copies of files that are stored elsewhere."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import translation

from trees import storage
from trees.core import parquet
from trees.services.library.source import Source
from trees.services.tree import editing
from trees.storage import memory_cache, s3_cache

ROWS, COLUMNS = 2000, 20
TABLE_BYTES = 8 * ROWS * COLUMNS
TEXT = ",".join(f"x{i}" for i in range(COLUMNS)) + ",y\n"
TEXT += "".join(f"{row % 97}.5," * COLUMNS + "ab"[row % 97 > 40] + "\n" for row in range(ROWS))


def test_a_table_its_parts_and_its_learner_fit_in_what_they_really_take(add_table, fit_tree, monkeypatch):
    tree = fit_tree(add_table(TEXT), {"target": "y"}, {"validation": "none"}, prune="none")
    monkeypatch.setattr(storage, "cache", memory_cache.Cache(int(2.5 * TABLE_BYTES)))
    learner = editing.editor_of(tree.current).learner
    assert storage.cache.used > 2 * TABLE_BYTES  # the table, and its sorted order
    monkeypatch.setattr(parquet, "load_table", lambda *_: pytest.fail("The table was loaded again."))
    assert storage.table_of(tree.snapshot)["x0"].values is learner.sample.table["x0"].values
    assert editing.editor_of(tree.current).learner is learner


def test_languages_share_rows_but_not_words(add_table, fit_tree):
    source = Source.of(fit_tree(add_table(TEXT), {"target": "y"}, prune="none"))
    english = source.parts()
    with translation.override("zh-hans"):
        chinese = source.parts()
    assert chinese.training is english.training
    assert chinese.description != english.description == source.parts().description


def test_a_shared_block_is_charged_until_its_last_holder_goes():
    cache = memory_cache.Cache(150_000)
    for key in "ab":
        cache.kept(key, lambda: 1, lambda _: {"shared": 100_000})
    assert (cache.get("a"), cache.get("b"), cache.used // 10_000) == (1, 1, 10)
    cache.kept("c", lambda: 1, lambda _: 60_000)
    assert (cache.get("a"), cache.get("b"), cache.used // 10_000) == (None, None, 6)


def test_threads_that_miss_together_make_one_value():
    cache, all_here, made = memory_cache.Cache(10_000), threading.Barrier(4), []

    def make():
        made.append(threading.Event())
        made[-1].wait(0.05)  # lets the others in, if anything does
        return made[-1]

    def ask(_):
        all_here.wait()
        return cache.kept("key", make, lambda _: 0)

    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(ask, range(4))] == made * 4


def test_the_default_limit_follows_the_memory_of_a_job(settings):
    settings.CACHE_BYTES, settings.JOB_MEMORY_BYTES = None, 900
    assert memory_cache.cache_limit() == 300
    settings.CACHE_BYTES = 0
    assert memory_cache.cache_limit() == 0


@pytest.fixture
def fetches(settings, tmp_path, monkeypatch):
    """The names that are opened in the storage, which holds a, b and c of 10 bytes each."""
    settings.FETCHED_ROOT, settings.FETCHED_BYTES = tmp_path / "fetched", 25
    for name in "abc":
        default_storage.save(f"tables/{name}", ContentFile(name.encode() * 10))
    opened, real = [], default_storage.open
    monkeypatch.setattr(default_storage, "open", lambda name: opened.append(name[-1]) or real(name))
    return opened


def read(name):
    with s3_cache.copy_of(f"tables/{name}") as path:
        return path.read_text()


def test_a_file_from_elsewhere_is_fetched_once(fetches):
    assert ([read(name)[0] for name in "abab"], fetches) == ([*"abab"], ["a", "b"])


def test_the_oldest_copy_makes_room_even_while_it_is_read(fetches, settings):
    with s3_cache.copy_of("tables/a") as path:
        os.utime(path, (0, path.stat().st_mtime - 60))
        read("b"), read("c")
        assert path.read_text() == "a" * 10
    assert sorted(path.name[-1] for path in settings.FETCHED_ROOT.iterdir()) == ["b", "c"]


def test_copies_go_with_their_files_or_with_age(fetches, settings):
    read("a"), read("b")
    storage.remove(["tables/a"])
    (left,) = settings.FETCHED_ROOT.iterdir()
    os.utime(left, (0, 0))
    s3_cache.tidy()
    assert not left.exists()


def test_work_keeps_what_it_uses_up_to_twice_the_limit():
    cache, made = memory_cache.Cache(100_000), []

    def use(key, size):
        cache.kept(key, lambda: made.append(key) or key, lambda value: size)

    use("stale", 50_000)
    with cache.working():
        for _step in range(3):
            use("table", 60_000)
            use("parts", 120_000)
        assert (made, cache.get("stale")) == (["stale", "table", "parts"], None)
        use("more", 60_000)
        assert 100_000 < cache.used <= 200_000
    assert cache.used <= 100_000
