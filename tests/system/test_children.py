"""Nothing that Rulewood starts outlives it."""

import subprocess
import sys
from contextlib import suppress

import psutil

from tests.datasets import ROOT
from tests.remote import Person, noise
from tests.server import Server, is_gone, wait_for

# A pattern that backtracks for ever holds the GIL, as a picture's layout does.
STUCK = """
import re, pathlib
def run(mark):
    pathlib.Path(mark.decode()).touch()
    re.match("(a+)+b", "a" * 99)
"""
PARENT = """
import sys
from trees.core.base.child import in_child
sys.path.append(sys.argv[1])
in_child("stuck:run", f"{sys.argv[1]}/begun".encode(), seconds=600, doing="")
"""


def test_a_child_that_holds_the_gil_dies_with_its_parent(tmp_path):
    (tmp_path / "stuck.py").write_text(STUCK)
    with subprocess.Popen([sys.executable, "-c", PARENT, tmp_path], cwd=ROOT) as parent:
        wait_for((tmp_path / "begun").exists)
        family = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert family
    wait_for(lambda: all(map(is_gone, family)), 30)


def verifying(worker):
    """Verify's child, once it has started its guard."""
    with suppress(psutil.Error):
        own = [one for one in worker.children() if "trees.core.runners.typed:run" in one.cmdline()]
        return own[0] if own and len(worker.children()) > 1 else None


def test_killing_the_server_during_verify_leaves_no_process(tmp_path):
    with Server(tmp_path, workers=1) as server:
        person, whole = Person(server.url).sign_up(server.setup_url), psutil.Process(server.process.pid)
        model = person.fitted(person.upload(noise(200_000)), params={"max_depth": 4, "prune": "none"})
        assert all(worker.nice() > whole.nice() for worker in server.workers()) or psutil.WINDOWS
        person.submit(f"{server.url}/models/{model}/verify/", f"{server.url}/models/{model}/export/")
        [worker] = server.workers()
        child = wait_for(lambda: verifying(worker))
        family = whole.children(recursive=True)
        child.suspend()  # so that it cannot end by finishing
        server.process.kill()
        wait_for(lambda: all(map(is_gone, family)), 30)
