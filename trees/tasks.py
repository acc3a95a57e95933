"""The one Celery task, and the worker process that runs it."""

import logging
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil
from django import db
from django.conf import settings
from django.utils.module_loading import import_string

from dtsite.celery import app
from trees.core.warm import warm_up
from trees.services import jobs

log = logging.getLogger(__name__)

_BEATS = 15  # in the time after which a silent worker is given up
_GRACE_BEATS = 5  # how long work may go on after its job was cancelled
_LOOK_EVERY = 0.25  # seconds


@dataclass
class _ThisWorker:
    name: str = ""
    job: str | None = None


_this = _ThisWorker()


@app.task(name="trees.run_job")
def run_job(job_id: str) -> None:
    _this.job = job_id
    try:
        jobs.run(job_id, _this.name)
    finally:
        _this.job = None


def work(name: str, queues: str, supervisor: int) -> None:
    """Be a worker that does one job at a time, for as long as the supervisor's process lives."""
    _this.name = name
    threading.Thread(target=_exit_with, args=[supervisor], daemon=True).start()
    warm_up()
    for handler in jobs.HANDLERS.values():
        import_string(handler)
    threading.Thread(target=_keep_beating, args=[queues], daemon=True).start()
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=solo", f"--queues={queues}", *quiet])


def _exit_with(pid: int) -> None:
    """It looks now and then: on Windows, a thread that waits on standard input keeps SciPy from loading."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        while process.is_running() and (psutil.WINDOWS or process.status() != psutil.STATUS_ZOMBIE):
            time.sleep(_LOOK_EVERY)
    os._exit(0)


def _keep_beating(queues: str) -> None:
    unowned = 0
    while True:
        try:
            db.close_old_connections()
            job = _this.job
            owned = jobs.beat(_this.name, queues, job)
            unowned = unowned + 1 if job and job == _this.job and not owned else 0
        except db.Error as error:
            log.warning("The worker cannot reach the database: %s", error)
        if unowned > _GRACE_BEATS:
            # Stuck in a step that reports no progress. The supervisor starts a fresh worker.
            os._exit(0)
        time.sleep(settings.STALE_SECONDS / _BEATS)
