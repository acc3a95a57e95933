"""Keeping workers alive and within their memory, and jobs moving."""

import logging
import os
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil
from django.conf import settings
from django.db import close_old_connections

import dtsite
from dtsite.celery import QUICK, prepare_broker, tidy_broker
from trees.services import jobs
from trees.storage import memory_shares, s3_cache

log = logging.getLogger(__name__)

_TICK = 0.25  # seconds
_RESTART_AFTER = 2  # at the soonest, so that a worker that cannot start does not spin


def weight_of(queues: str) -> int:
    """A worker's claim on the memory."""
    return memory_shares.QUICK_WORKER if queues == QUICK else memory_shares.WORKER


class _Worker:
    def __init__(self, queues: str, limit: int) -> None:
        # Process ids come round again, in a container at every start, so they cannot name a worker.
        self.name = f"{socket.gethostname()}:{secrets.token_hex(6)}"
        self.queues, self.limit, self.started = queues, limit, time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "dtsite", "worker", "--queues", queues, "--child", self.name],
            stdin=subprocess.PIPE,
            cwd=Path(dtsite.__file__).parent.parent,
            env=os.environ | {"RULEWOOD_JOB_MEMORY_MB": str(limit >> 20)},  # which sizes its cache
            # So that Ctrl-C reaches only the supervisor. In a session of its own, Linux ignores its priority.
            process_group=0,
        )

    def memory(self) -> int:
        with suppress(psutil.Error):
            return psutil.Process(self.process.pid).memory_info().rss
        return 0

    def end(self) -> None:
        """With whatever it started, such as a picture's layout."""
        if self.process.poll() is None:
            with suppress(psutil.Error):
                for child in psutil.Process(self.process.pid).children(recursive=True):
                    child.kill()
            self.process.kill()
        self.process.communicate()


class Supervisor:
    """Runs a worker for each list of queues until told to stop by a signal."""

    def __init__(self, queues: Sequence[str], limits: Sequence[int]) -> None:
        self.queues, self.limits = queues, limits
        self.stop = threading.Event()
        self.workers: list[_Worker] = []

    def run(self, once_ready: Callable[[], None] = lambda: None) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self.stop.set())
        prepare_broker()
        self.workers = [*map(_Worker, self.queues, self.limits)]
        try:
            self._watch(once_ready)
        finally:
            self._stop_all()

    def _watch(self, once_ready: Callable[[], None]) -> None:
        ready, recovered, recover_every = False, 0.0, settings.STALE_SECONDS / 6
        while not self.stop.wait(_TICK):
            try:
                close_old_connections()
                for place, worker in enumerate(self.workers):
                    self.workers[place] = self._kept_well(worker)
                if not ready and (ready := jobs.any_worker()):
                    once_ready()
                if time.monotonic() - recovered > recover_every:
                    recovered = time.monotonic()
                    jobs.recover()
                    tidy_broker()
                    s3_cache.tidy()
            except Exception as error:  # a database or broker that is away may come back
                log.warning("Could not look after the workers: %r", error)
                self.stop.wait(recover_every)

    def _kept_well(self, worker: _Worker) -> _Worker:
        """The worker, or the one that takes its place."""
        if worker.process.poll() is None:
            if worker.memory() <= worker.limit or not jobs.stop_for_memory(worker.name, worker.limit):
                return worker
        elif time.monotonic() - worker.started < _RESTART_AFTER:
            return worker
        worker.end()
        jobs.release(worker.name)
        log.warning("A worker stopped with status %s. Starting another.", worker.process.returncode)
        return _Worker(worker.queues, worker.limit)

    def _stop_all(self) -> None:
        for worker in self.workers:
            worker.end()
        for worker in self.workers:
            jobs.release(worker.name, blameless=True)
