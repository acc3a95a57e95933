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
from datetime import timedelta
from math import inf
from pathlib import Path

import psutil
from django.conf import settings
from django.db import close_old_connections
from django.utils import timezone

import dtsite
from dtsite.celery import QUICK, prepare_broker, tidy_broker
from trees.core.base.processes import OWN_GROUP
from trees.services import jobs
from trees.storage import memory_shares, s3_cache

log = logging.getLogger(__name__)

_TICK = 0.25  # seconds
_RESTART_AFTER = 2  # at the soonest, so that a worker that cannot start does not spin
_FIND_FAMILY_EVERY = 1  # not at every tick, since it goes through all the machine's processes


def weight_of(queues: str) -> int:
    """A worker's claim on the memory."""
    return memory_shares.QUICK_WORKER if queues == QUICK else memory_shares.WORKER


def _stop_signals() -> list[int]:
    """Those of Ctrl-C and `kill`, and that of closing the terminal unless `nohup` says to go on."""
    closing = signal.Signals["SIGBREAK" if psutil.WINDOWS else "SIGHUP"]
    heeded = [] if signal.getsignal(closing) == signal.SIG_IGN else [closing]
    return [signal.SIGINT, signal.SIGTERM, *heeded]


class _Worker:
    def __init__(self, queues: str, limit: int) -> None:
        # Process ids come round again, in a container at every start, so they cannot name a worker.
        self.name = f"{socket.gethostname()}:{secrets.token_hex(6)}"
        self.queues, self.limit, self.started = queues, limit, time.monotonic()
        options = ["--queues", queues, "--child", self.name, "--supervisor", str(os.getpid())]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "dtsite", "worker", *options],
            stdin=subprocess.DEVNULL,
            cwd=Path(dtsite.__file__).parent.parent,
            env=os.environ | {"RULEWOOD_JOB_MEMORY_MB": str(limit >> 20)},  # which sizes its cache
            **OWN_GROUP,
        )
        self.family: list[psutil.Process] = []
        self.family_found = -inf

    def memory(self) -> int:
        """With whatever it started. On Windows, the process itself may be only Python's launcher."""
        if time.monotonic() - self.family_found > _FIND_FAMILY_EVERY:
            self._find_family()
        held = 0
        for process in self.family:
            with suppress(psutil.Error):
                held += process.memory_info().rss
        return held

    def end(self) -> None:
        """With whatever it started, such as a picture's layout."""
        if self.process.poll() is None:
            self._find_family()
            for process in self.family:
                with suppress(psutil.Error):
                    process.kill()
        self.process.kill()
        self.process.wait()

    def _find_family(self) -> None:
        self.family_found = time.monotonic()
        with suppress(psutil.Error):
            own = psutil.Process(self.process.pid)
            self.family = [own, *own.children(recursive=True)]


class Supervisor:
    """Runs a worker for each list of queues until told to stop by a signal."""

    def __init__(self, queues: Sequence[str], limits: Sequence[int]) -> None:
        self.queues, self.limits = queues, limits
        self.stop = threading.Event()
        self.workers: list[_Worker] = []
        self.awake_at = timezone.now()

    def run(self, once_ready: Callable[[], None] = lambda: None) -> None:
        for number in _stop_signals():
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
                if self._has_slept():
                    recovered = time.monotonic()  # so that every worker has time to be heard from
                for place, worker in enumerate(self.workers):
                    self.workers[place] = self._kept_well(worker)
                if not ready and (ready := jobs.any_worker()):
                    once_ready()
                if time.monotonic() - recovered > recover_every:
                    recovered = time.monotonic()
                    jobs.recover(self.awake_at)
                    tidy_broker()
                    s3_cache.tidy()
            except Exception as error:  # a database or broker that is away may come back
                log.warning("Could not look after the workers: %r", error)
                self.stop.wait(recover_every)

    def _has_slept(self) -> bool:
        """Whether the machine stood still since the last tick. That time is not held against its jobs."""
        now = timezone.now()
        if slept := now - self.awake_at > timedelta(seconds=settings.STALE_SECONDS / 3):
            jobs.excuse([worker.name for worker in self.workers], self.awake_at, now)
        self.awake_at = now
        return slept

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
