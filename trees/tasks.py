"""The one Celery task, and the worker process that runs it."""

import logging
import os
import socket
import sys
import threading
import time

from django.db import DatabaseError, close_old_connections
from django.utils.module_loading import import_string

from dtsite.celery import app
from trees.core.warm import warm_up
from trees.services import jobs

log = logging.getLogger(__name__)

_BEAT = 2  # seconds
_GRACE_BEATS = 5  # how long work may go on after its job was cancelled
_busy = threading.Event()


def worker_name(process: int) -> str:
    return f"{socket.gethostname()}:{process}"


@app.task(name="trees.run_job")
def run_job(job_id: str) -> None:
    _busy.set()
    try:
        jobs.run(job_id, worker_name(os.getpid()))
    finally:
        _busy.clear()


def work(queues: str) -> None:
    """Be a worker that does one job at a time, until standard input closes."""
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    warm_up()
    for handler in jobs.HANDLERS.values():
        import_string(handler)
    threading.Thread(target=_keep_beating, daemon=True).start()
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=solo", f"--queues={queues}", *quiet])


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _keep_beating() -> None:
    unowned = 0
    while True:
        try:
            close_old_connections()
            unowned = unowned + 1 if not jobs.beat(worker_name(os.getpid())) and _busy.is_set() else 0
        except DatabaseError as error:
            log.warning("The worker cannot reach the database: %s", error)
        if unowned > _GRACE_BEATS:
            # Stuck in a step that reports no progress. The supervisor starts a fresh worker.
            os._exit(0)
        time.sleep(_BEAT)
