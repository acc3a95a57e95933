"""`rulewood serve` as a real process, with its real workers."""

import os
import re
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import suppress

import psutil

from tests.datasets import ROOT

PASSWORD = "three green acorns"
# CI points this at a Rulewood that was installed from a wheel.
COMMAND = (
    [os.environ["TEST_RULEWOOD"]]
    if "TEST_RULEWOOD" in os.environ
    else [sys.executable, str(ROOT / "manage.py")]
)


def wait_for(look, seconds=240):
    """Poll until `look` gives something true. The limit allows for compiling on a busy machine."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return found


def environment(home, **more):
    """None of the developer's own settings, so none of their data or accounts."""
    theirs = ("RULEWOOD_", "AWS_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL", "DJANGO_")
    own = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
    return own | {"RULEWOOD_HOME": str(home)} | more


def rulewood(variables, *arguments):
    """Run a command to its end."""
    return subprocess.run([*COMMAND, *map(str, arguments)], env=variables, capture_output=True, text=True)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Server:
    def __init__(self, folder, workers=2, **variables):
        self.command = COMMAND
        self.options = ["--no-browser", "--workers", str(workers)]
        self.has_workers = workers > 0
        self.folder, self.home, self.log = folder, folder / "home", folder / "serve.log"
        self.environment, self.port = environment(self.home, **variables), 0

    def __enter__(self):
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--port", str(self.port), *self.options],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        try:
            self.url = wait_for(lambda: self._said(r"http://127\.0\.0\.1:\d+"))
            self.port = int(self.url.rsplit(":", 1)[1])
            wait_for(lambda: self.healthy() or not self.has_workers)
        except BaseException:
            self.__exit__()
            raise
        self.setup_url = self._said(r"http://\S+/setup/\S+")
        return self

    def __exit__(self, *failure):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)

    def healthy(self):
        assert self.process.poll() is None, self.log.read_text("utf-8")
        try:
            return urllib.request.urlopen(f"{self.url}/healthz", timeout=30).status == 200
        except urllib.error.HTTPError:
            return False

    def workers(self):
        return self.children("worker")

    def children(self, argument):
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                found += [child] if argument in child.cmdline() else []
        return found

    def _said(self, pattern):
        assert self.process.poll() is None, self.log.read_text("utf-8")
        found = re.search(pattern, self.log.read_text("utf-8"))
        return found and found[0]
