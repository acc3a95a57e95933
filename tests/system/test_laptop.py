"""What an analyst's own computer does to a server: odd folders, stray variables, sleep and launchers."""

import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

from tests.datasets import ROOT
from tests.remote import ENDLESS, Person, noise
from tests.server import Server, is_gone, rulewood, wait_for

SMALL = b"x,y\n" + b"1,a\n2,b\n" * 5


@contextmanager
def asleep(pid):
    """To a process that is stopped, every clock jumps, as all of Windows' do when a laptop wakes."""
    family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    for process in family:
        process.suspend()
    try:
        yield
    finally:
        for process in family:
            process.resume()


def test_an_odd_data_folder_and_another_projects_celery_variables(tmp_path):
    folder = tmp_path / "R&D; 100%20 #1 数据"
    folder.mkdir()
    theirs = f"sqla+sqlite:///{tmp_path / 'theirs.sqlite3'}"
    stray = dict.fromkeys(["CELERY_BROKER_URL", "CELERY_BROKER_WRITE_URL"], theirs)
    stray |= {"CELERY_RESULT_BACKEND": "theirs", "CELERY_LOADER": "their.Loader"}
    # No message is sent a second time, so the first must arrive. The greeting names the folder.
    with Server(
        folder, workers=1, RULEWOOD_STALE_SECONDS="9000", PYTHONIOENCODING="cp1252", **stray
    ) as server:
        person = Person(server.url).sign_up(server.setup_url)
        person.fitted(person.upload(SMALL))
        assert rulewood(server.environment, "backup", folder / "备份.zip").returncode == 0
    assert list(tmp_path.iterdir()) == [folder]
    assert sorted(path.name for path in folder.iterdir()) == ["home", "serve.log", "备份.zip"]
    assert not (ROOT / "embedded").exists()
    assert str(server.home) in server.log.read_text("utf-8")


def test_a_job_goes_on_after_a_sleep_longer_than_its_time_limit(tmp_path):
    with Server(tmp_path, workers=1, RULEWOOD_JOB_SECONDS="12", RULEWOOD_STALE_SECONDS="6") as server:
        person = Person(server.url).sign_up(server.setup_url)
        job = person.midway(person.fit(person.upload(noise(5_000)), **ENDLESS))
        with asleep(server.process.pid):
            time.sleep(13)
        time.sleep(2)  # jobs are looked over every second
        now = person.get(f"/jobs/{job}")
    assert (now["state"], now["attempts"]) == ("running", 1), now


def test_a_childs_time_limit_leaves_out_sleep(tmp_path):
    (tmp_path / "waiting.py").write_text(
        "import pathlib, time\n"
        "def run(folder):\n"
        "    pathlib.Path(folder.decode(), 'begun').touch()\n"
        "    while not pathlib.Path(folder.decode(), 'woken').exists(): time.sleep(0.01)\n"
        "    return b''\n"
    )
    script = (
        "import sys; sys.path.append(sys.argv[1]); from trees.core.base.child import in_child; "
        "in_child('waiting:run', sys.argv[1].encode(), seconds=6, doing='')"
    )
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], cwd=ROOT) as parent:
        wait_for((tmp_path / "begun").exists)
        with asleep(parent.pid):
            time.sleep(6.5)
        time.sleep(0.2)
        (tmp_path / "woken").touch()
    assert parent.returncode == 0


@pytest.mark.skipif(psutil.WINDOWS, reason="there, every virtual environment has a launcher")
def test_the_memory_limit_sees_through_a_launcher(tmp_path):
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o700)
    script = "import sys; sys.executable = sys.argv.pop(1); from dtsite.cli import main; main()"
    server = Server(tmp_path, workers=1, RULEWOOD_JOB_MEMORY_MB="50", PYTHONPATH=str(ROOT))
    server.command = [sys.executable, "-c", script, launcher]
    with server:
        person = Person(server.url).sign_up(server.setup_url)
        job = person.ended(person.fit(person.upload(noise(10_000)), **ENDLESS))
        assert "more than the 50 MB" in job["error"]
        wait_for(server.healthy)
        family = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()
        wait_for(lambda: all(map(is_gone, family)), 30)


@pytest.mark.skipif(psutil.WINDOWS, reason="there, no signal can be sent for it")
def test_closing_the_terminal_stops_the_server_as_ctrl_c_does(tmp_path, request):
    # If the tests run under nohup, the server would inherit that, and rightly go on.
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    request.addfinalizer(lambda: signal.signal(signal.SIGHUP, before))
    with Server(tmp_path, workers=0) as server:
        wait_for((server.home / "broker.sqlite3").exists)
        server.process.send_signal(signal.SIGHUP)
        assert server.process.wait(60) == 0


def test_every_file_can_be_checked_out_on_windows_and_macos():
    listing = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, capture_output=True, check=True).stdout
    names = listing.decode().casefold().split("\0")
    assert len(set(names)) == len(names)
    devices = r"(^|/)(con|prn|aux|nul|com\d|lpt\d)($|[./])"
    assert [name for name in names if re.search(rf'[<>:"|?*\\]|[. ]($|/)|{devices}', name)] == []
