"""Keeping workers alive, and jobs moving."""

import logging
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from django.db import close_old_connections

import dtsite
from dtsite.celery import prepare_broker, tidy_broker
from trees.services import jobs
from trees.tasks import worker_name

log = logging.getLogger(__name__)

_TICK = 0.25  # seconds
_RECOVER_EVERY = 5
_RESTART_AFTER = 2  # at the soonest, so that a worker that cannot start does not spin


class Supervisor:
    """Runs a worker for each list of queues until told to stop by a signal."""

    def __init__(self, queues: Sequence[str]) -> None:
        self.queues = queues
        self.stop = threading.Event()
        self.workers: dict[int, tuple[subprocess.Popen[bytes], float]] = {}

    def run(self, once_ready: Callable[[], None] = lambda: None) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self.stop.set())
        prepare_broker()
        ready, recovered = False, 0.0
        try:
            while not self.stop.is_set():
                try:
                    close_old_connections()
                    self._restart_dead()
                    if not ready and (ready := jobs.any_worker()):
                        once_ready()
                    if time.monotonic() - recovered > _RECOVER_EVERY:
                        recovered = time.monotonic()
                        jobs.recover()
                        tidy_broker()
                except Exception:  # a database or broker that is away may come back
                    log.exception("Could not look after the workers")
                    self.stop.wait(_RECOVER_EVERY)
                self.stop.wait(_TICK)
        finally:
            self._stop_all()

    def _restart_dead(self) -> None:
        for place, queues in enumerate(self.queues):
            if place in self.workers:
                process, started = self.workers[place]
                if process.poll() is None or time.monotonic() - started < _RESTART_AFTER:
                    continue
                log.warning("A worker stopped with status %s. Starting another.", process.returncode)
                process.communicate()
                jobs.release(worker_name(process.pid))
            # In a session of its own, so that Ctrl-C reaches only the supervisor.
            process = subprocess.Popen(
                [sys.executable, "-m", "dtsite", "worker", "--queues", queues, "--child"],
                stdin=subprocess.PIPE,
                cwd=Path(dtsite.__file__).parent.parent,
                start_new_session=True,
            )
            self.workers[place] = process, time.monotonic()

    def _stop_all(self) -> None:
        for process, _ in self.workers.values():
            process.kill()
        for process, _ in self.workers.values():
            process.communicate()
            jobs.release(worker_name(process.pid), blameless=True)
