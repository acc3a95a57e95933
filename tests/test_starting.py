"""A command loads and compiles only what its work needs."""

import re

import pytest

from tests import datasets
from tests.server import environment, rulewood

TINY = datasets.path_of("play_ball.csv")
HEAVY = {
    *("celery", "django.db.models", "duckdb", "numba", "pandas", "pyreadstat", "scipy.special"),
    *("scipy.optimize", "sklearn", "sqlglot", "treelite", "xlsxwriter"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starting")
    imported_by(folder, "fit", TINY, "--target", "PlayBall", "--out", folder / "tree.json")
    return folder


def imported_by(folder, *arguments):
    variables = {"PYTHONPROFILEIMPORTTIME": "1", "NUMBA_CACHE_DIR": str(folder / "kernels")}
    done = rulewood(environment(folder / "home", **variables), *arguments)
    assert done.returncode == 0, done.stderr[-2000:]
    modules = {*re.findall(r"^import time:.*\| +(\S+)$", done.stderr, re.MULTILINE)}
    # The list has pandas itself whenever it was looked for, so a package counts by its parts.
    return {heavy for heavy in HEAVY if any(name.startswith(f"{heavy}.") for name in modules)}


@pytest.mark.parametrize(
    ("arguments", "needed"),
    [
        (["fit", TINY, "--target", "PlayBall"], set()),
        (["describe", TINY], set()),
        (["score", "tree.json", TINY], set()),
        (["export", "tree.json", "--format", "python"], set()),
        (["export", "tree.json", "--format", "sql"], {"sqlglot"}),
        (["bin", TINY, "--target", "PlayBall"], {"scipy.special"}),
    ],
    ids=["fit", "describe", "score", "python", "sql", "bin"],
)
def test_a_tiny_file_needs_no_heavy_library(folder, arguments, needed):
    arguments = [folder / word if word == "tree.json" else word for word in arguments]
    assert imported_by(folder, *arguments) <= needed


def test_the_largest_sample_waits_for_no_compiler(folder):
    assert imported_by(folder, "fit", datasets.path_of("credit-g.csv"), "--target", "class") <= {"numba"}
    assert not [*folder.glob("kernels/**/*.nbc")]


@pytest.mark.parametrize("command", ["policy", "scorecard"])
def test_our_own_guide_needs_no_scikit_learn(tmp_path, command):
    imported = imported_by(tmp_path, command, datasets.path_of("credit-g.csv"), "--target", "class")
    assert not imported & {"sklearn", "pandas"}
