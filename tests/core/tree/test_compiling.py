"""The engine works wherever it is installed, whether or not its compiled kernels can be kept."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.datasets import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows finds its cache folder otherwise")

SORT = """
import numpy as np
from trees.core.engine.sorting import _look_up
codes = np.empty(3, np.int64)
_look_up(np.array([7, 8, 9]), np.array([2, 0, 1]), codes)
print(codes.tolist(), len(_look_up.stats.cache_hits))
"""
NO_ROOM = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
"""


@pytest.fixture
def run(tmp_path):
    """In a copy of the package, with a home folder of its own."""
    shutil.copytree(ROOT / "trees", tmp_path / "trees", ignore=shutil.ignore_patterns("__pycache__"))
    own = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA_", "XDG_"))}

    def run(script):
        variables = own | {"HOME": str(tmp_path / "home")}
        command = [sys.executable, "-B", "-c", script]
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)

    return run


def test_a_kernel_is_compiled_once(run):
    assert [run(SORT).stdout for _start in range(2)] == ["[9, 7, 8] 0\n", "[9, 7, 8] 1\n"]


def test_without_a_writable_folder_it_runs_and_says_what_to_set(run, tmp_path):
    # Files in the folders' places, since permissions do not stop root.
    (tmp_path / "home").touch()
    (tmp_path / "trees/core/engine/__pycache__").touch()
    done = run(SORT)
    assert done.stdout == "[9, 7, 8] 0\n", done.stderr
    assert done.stderr.count("set NUMBA_CACHE_DIR") == 1


def test_with_no_room_for_the_cache_it_runs(run):
    done = run(NO_ROOM + SORT)
    assert done.stdout == "[9, 7, 8] 0\n", done.stderr
