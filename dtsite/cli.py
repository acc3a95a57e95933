"""The `rulewood` command."""

import io
import os
import sys

from dtsite import home

_SERVER_COMMANDS = {
    "serve": "start the web app and its workers",
    "worker": "start one more worker",
    "backup": "write the database and the files to one archive",
    "restore": "fill an empty installation from a backup",
}
# These need no server, account or database, and leave nothing behind.
_FILE_COMMANDS = {
    "Tables": {
        "sample": "write a bundled table as CSV",
        "describe": "list a file's columns",
        "append": "put later files' rows below a table's",
    },
    "Build": {
        "fit": "grow a tree",
        "bin": "bin columns",
        "policy": "find a few rules that catch or earn the most",
        "scorecard": "build a scorecard",
        "mine": "list single strong rules",
        "extract": "draw a tree from a LightGBM or XGBoost file",
        "unusual": "describe the rows that stand apart, without a target",
    },
    "Change": {
        "edit": "change a model by hand",
        "rules": "make a rule set of a tree, mined rules or a scorecard's cut-off",
        "outcomes": "give a tree's leaves outcomes, which makes a rule set",
        "refit": "fit a model again on other rows",
    },
    "Compare": {
        "rank": "set models side by side on the same held-out rows",
        "compare": "show the rows that one policy swaps in and out of another",
        "money": "sum amounts and profit in a model's rules or bins",
    },
    "Deliver": {
        "report": "write a report for a committee",
        "export": "write a model as SQL, Python, a picture and more",
        "verify": "run a model's exports and compare every row",
        "score": "apply a model to a file",
        "segments": "list the rows in a model's best segments",
        "monitor": "watch a model on dated rows",
    },
}
FILE_COMMANDS = tuple(name for group in _FILE_COMMANDS.values() for name in group)


def _usage() -> str:
    lines = ["usage: rulewood COMMAND [options]"]
    for title, group in {"The app": _SERVER_COMMANDS, **_FILE_COMMANDS}.items():
        lines += "", title, *(f"  {name:<10} {about}" for name, about in group.items())
    ending = "`rulewood COMMAND --help` lists a command's options, and `rulewood help` all commands."
    return "\n".join([*lines, "", ending])


def main() -> None:
    # Into a file or a pipe, Windows would use a code page that lacks most of the world's names.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(_usage())
        return
    # Assigned, so that another Django project's settings in the shell cannot be picked up.
    os.environ["DJANGO_SETTINGS_MODULE"] = "dtsite.settings"
    if sys.argv[1] in (*FILE_COMMANDS, "help"):
        os.environ.pop("DATABASE_URL", None)  # it may be another project's, with a driver that is not here
    else:
        try:
            home.prepare()
        except OSError as error:
            sys.exit(
                f"Cannot use {home.folder()} for data: {error.strerror}. Set RULEWOOD_HOME to another folder."
            )
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured

    try:
        settings.INSTALLED_APPS  # noqa: B018  Django would hide a bad setting behind “Unknown command”
        _run(["rulewood", *sys.argv[1:]])
    except ImproperlyConfigured as error:
        sys.exit(f"Rulewood cannot start with these settings. {error}")


def _run(arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line, load_command_class

    from trees.core.base.loading import spare_pandas, uncollected
    from trees.core.engine.jit import allow_plain_python

    spare_pandas()
    allow_plain_python()
    if arguments[1] in FILE_COMMANDS:  # they need none of the apps that Django would load first
        with uncollected():
            command = load_command_class("trees", arguments[1])
        command.run_from_argv(arguments)
    else:
        execute_from_command_line(arguments)
