from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from dtsite.celery import BOTH, QUICK, SLOW
from trees import storage, tasks
from trees.core.base.processes import give_way
from trees.management.supervisor import Supervisor, weight_of
from trees.storage import memory_shares


class Command(BaseCommand):
    help = "Start one more worker. It needs the server's database, broker and file storage."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queues", default=BOTH, choices=[BOTH, QUICK, SLOW], help="Which jobs to take.")
        parser.add_argument("--child", help=SUPPRESS)  # the name that a supervisor gave it
        parser.add_argument("--supervisor", type=int, help=SUPPRESS)  # its process id

    def handle(self, *args: Any, queues: str, child: str | None, supervisor: int, **options: Any) -> None:
        if child:
            give_way()  # to pages, which people are waiting for
            tasks.work(child, queues, supervisor)
        else:
            storage.check()
            Supervisor([queues], [memory_shares.limit_of(weight_of(queues))]).run()
