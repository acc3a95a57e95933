import json
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path
from typing import Any, get_args, get_origin

from django.core.management.base import CommandParser, DjangoHelpFormatter

from trees.core.base.errors import RulewoodError, unknown
from trees.core.edits import ACTIONS, Action
from trees.management.files import FileCommand, model_at
from trees.management.flags import Options, intermix, pairs_in
from trees.management.model_rows import add_own_rows_flags, as_fitted


class _Help(RawDescriptionHelpFormatter, DjangoHelpFormatter):
    """It keeps the lines of the list of actions."""


class Command(FileCommand):
    help = "Change a model by hand, count it again on the rows that it was fitted on, and print it."

    def create_parser(self, prog_name: str, subcommand: str, **more: Any) -> CommandParser:
        return super().create_parser(prog_name, subcommand, epilog=_actions(), formatter_class=_Help, **more)

    def add_arguments(self, parser: ArgumentParser) -> None:
        intermix(parser)
        add_own_rows_flags(parser)
        add = parser.add_argument
        add("action", metavar="ACTION", help="One of those below.")
        about = "The action's fields. A list is written as a,b,c or as JSON."
        add("fields", nargs="*", default=[], metavar="NAME=VALUE", help=about)
        add("--out", type=Path, metavar="NEW.json", help="Save the changed model here.")

    def run(self, options: Options) -> None:
        action, model = _action(options["action"], pairs_in(options["fields"])), model_at(options["model"])
        action.check_suits(model.kind)
        self.give(action.applied(as_fitted(self, model, options)), options)


def _action(name: str, fields: dict[str, str]) -> Action:
    if (kind := ACTIONS.get(name := name.replace("-", "_"))) is None:
        raise unknown("action", name, ACTIONS)
    known = _fields(kind)
    if strangers := [field for field in fields if field not in known]:
        raise unknown("field", strangers[0], known)
    if lacking := [
        field for field in known if kind.model_fields[field].is_required() and field not in fields
    ]:
        raise RulewoodError(f"{name} needs {' '.join(f'{field}=…' for field in lacking)}")
    return kind.of(
        **{field: _value(text, kind.model_fields[field].annotation) for field, text in fields.items()}
    )


def _value(text: str, annotation: Any) -> Any:
    is_list = any(get_origin(kind) is tuple for kind in (annotation, *get_args(annotation)))
    if not (is_list or hasattr(annotation, "model_fields")):
        return text
    if is_list and not text.startswith("["):
        return [word.strip() for word in text.split(",") if word.strip()]
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise RulewoodError(f"“{text}” is not JSON: {error.msg}.") from None


def _fields(kind: type[Action]) -> list[str]:
    return [name for name in kind.model_fields if name != "action"]


def _actions() -> str:
    lines = ["actions (rules, bins and branches count from 1, and nodes from 0, as `rules` lists them):"]
    for name, kind in ACTIONS.items():
        fields = (f"{f}=" if kind.model_fields[f].is_required() else f"[{f}=]" for f in _fields(kind))
        lines += f"  {name} {' '.join(fields)}", f"      {' / '.join(kind.kinds)}: {kind.__doc__}"
    return "\n".join(lines)
