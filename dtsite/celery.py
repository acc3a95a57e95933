"""The Celery app. A message holds only a job's id; the Job row is the truth about it."""

import os
import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings

# A worker that takes only quick jobs keeps them from waiting behind a big fit.
QUICK, SLOW = "quick", "slow"
BOTH = f"{QUICK},{SLOW}"


def _open_broker() -> sqlite3.Connection:
    return sqlite3.connect(settings.BROKER_FILE, timeout=30, check_same_thread=False)


# These are another project's, and Celery would let them overrule what follows.
for name in [name for name in os.environ if name.startswith("CELERY_")]:
    del os.environ[name]

app = Celery("rulewood", include=["trees.tasks"])
app.conf.update(
    broker_url=settings.REDIS_URL or "sqla+sqlite:///embedded",
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_publish_retry=False,  # a page must not hang on a broker that is down; the job is sent again later
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)

if settings.REDIS_URL:
    app.conf.broker_transport_options = {
        "global_keyprefix": "rulewood:",
        "socket_connect_timeout": 3,
        "socket_timeout": 10,
        "max_retries": 0,  # for sending; a worker connects again for ever
    }
else:
    from kombu.transport.sqlalchemy import Transport

    # The path stays out of the address, where characters such as ; % and ? have a meaning.
    app.conf.broker_transport_options = {"creator": _open_broker}
    Transport.polling_interval = 0.03  # seconds; it cannot be given as an option


def prepare_broker() -> None:
    """Create the embedded broker's tables and queues once, before processes could race to."""
    if settings.REDIS_URL:
        return
    with closing(_open_broker()) as database:
        database.execute("PRAGMA journal_mode=WAL")
    with app.connection_for_write() as connection:
        for queue in (QUICK, SLOW):
            connection.default_channel.queue_declare(queue)


def tidy_broker() -> None:
    """The embedded broker only hides the messages that it has delivered."""
    if not settings.REDIS_URL:
        with closing(_open_broker()) as database, database:
            database.execute("DELETE FROM kombu_message WHERE NOT visible")
