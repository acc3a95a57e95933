"""A server on a small disk of its own, which something else fills."""

import re
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.remote import Person, noise
from tests.server import Server, wait_for


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=80m", "none", folder]
    if sys.platform != "linux" or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("A small disk cannot be mounted here.")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with suppress(OSError), (disk / "other").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(1 << 16))


def test_a_full_disk_says_so_and_reading_and_deleting_go_on(tmp_path, disk):
    with Server(tmp_path, workers=1, RULEWOOD_HOME=str(disk / "home"), TMPDIR=str(disk)) as server:
        person, url = Person(server.url).sign_up(server.setup_url), server.url
        big, small = person.upload(noise(100_000)), person.upload(noise(200))
        model, team = person.fitted(small), f"{url}/teams/{person.team}"
        wait_for((disk / "home" / "reserve").exists)
        fill(disk)
        for rows in (20, 30_000, 400_000):  # held in memory, spooled by the server, more than the disk has
            answer = person.send(
                "POST", f"/teams/{person.team}/tables", files={"file": ("t.csv", noise(rows))}
            )
            assert (answer.status_code, "disk is full" in answer.json()["error"]) == (507, True)
        page = person.submit(f"{team}/samples/play_ball/", f"{team}/")
        assert (page.status_code, "disk is full" in page.text) == (507, True)
        assert "disk is full" in person.ended(person.fit(small))["error"]
        assert b"SELECT" in person.call("GET", f"/models/{model}/revisions/latest/export/sql").content
        for path in (f"/models/{model}/tree/", f"/tables/{big}/rows/"):
            assert person.session.get(url + path).status_code == 200
    with server:  # it also starts
        person.submit(f"{url}/library/{big}/delete/").raise_for_status()
        item = re.search(r'name="item" value="([^"]+)"', person.session.get(f"{team}/trash/empty/").text)[1]
        person.submit(f"{team}/trash/empty/", item=item).raise_for_status()
        assert [table["id"] for table in person.get(f"/teams/{person.team}/tables")["items"]] == [small]
        assert len([*(disk / "home/files/originals").iterdir()]) == 1
