from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from dtsite.celery import QUICK, SLOW
from trees import tasks
from trees.management.supervisor import Supervisor


class Command(BaseCommand):
    help = "Start one more worker. It needs the server's database, broker and file storage."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        both = f"{QUICK},{SLOW}"
        parser.add_argument("--queues", default=both, choices=[both, QUICK, SLOW], help="Which jobs to take.")
        parser.add_argument("--child", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, queues: str, child: bool, **options: Any) -> None:
        if child:
            tasks.work(queues)
        else:
            Supervisor([queues]).run()
