from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.management.base import BaseCommand, CommandError
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from trees.core.base.errors import unknown
from trees.models import User


class Command(BaseCommand):
    help = "Print a link with which one person can set a new password. It works once, within a day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        if (user := User.objects.filter(username=username).first()) is None:
            raise CommandError(unknown("account", username, User.objects.values_list("username", flat=True)))
        parts = [urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
        self.stdout.write(
            (settings.SITE_URL or "http://127.0.0.1:8000") + reverse("reset_password", args=parts)
        )
