"""The `rulewood` command."""

import io
import os
import sys

from dtsite import home

# These need no server, account or database, and leave nothing behind.
FILE_COMMANDS = (
    "sample",
    "describe",
    "fit",
    "extract",
    "policy",
    "unusual",
    "bin",
    "scorecard",
    "money",
    "outcomes",
    "export",
    "score",
    "compare",
    "append",
    "refit",
    "verify",
    "report",
    "monitor",
)

_USAGE = """\
usage: rulewood COMMAND [options]

  serve     start the web app and its workers
  worker    start one more worker
  backup    write the database and the files to one archive
  restore   fill an empty installation from a backup
  sample    write a bundled table to a file
  describe  list a file's columns
  fit       fit a tree to a file and print its rules
  extract   draw a tree from a LightGBM or XGBoost file
  policy    find a few rules that catch the most within a budget
  unusual   describe the rows that stand apart, without a target
  bin       bin a file's columns and print the bin tables
  scorecard build a scorecard and print its points
  money     sum amounts and profit in a model's rules or bins
  outcomes  give a tree's leaves outcomes, which makes a rule set
  export    write a model as SQL, Python, a picture and more
  score     apply a model to a file
  compare   show the rows that one policy swaps in and out of another
  append    put later files' rows below a table's
  refit     fit a model again on other rows, keeping or searching its cuts
  verify    run a model's exports and compare every row
  report    write a report on a model for a committee, as a page or a workbook
  monitor   watch a model on dated rows, and trace what has changed

`rulewood COMMAND --help` lists a command's options, and `rulewood help` all commands.\
"""


def main() -> None:
    # Into a file or a pipe, Windows would use a code page that lacks most of the world's names.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(_USAGE)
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
