"""Flags made from Settings, and Settings made from flags."""

import os
import shlex
from argparse import SUPPRESS, Action, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from trees.core.base.errors import RulewoodError
from trees.core.base.options import Option, options_of
from trees.core.base.settings import Settings
from trees.core.data.roles import MAPPING, Roles
from trees.core.ingest import Question, ReadOptions
from trees.core.validation import Validation

Chosen = TypeVar("Chosen", bound=Settings)
Options = Mapping[str, Any]


def validation_in(options: Options, roles: Roles) -> Validation:
    """Without a flag or a sample column that asks for it, there is none."""
    how = chosen(Validation, options)
    if options.get("recommended") and "folds" in options and how.validation == "auto":
        return how.replace(validation="kfold")
    if options.get("validation_file") or "validation" in options or roles.split_by:
        return how
    return how.replace(
        validation="kfold" if "folds" in options else "holdout" if "holdout" in options else "none"
    )


def is_divided(options: Options) -> bool:
    """Whether a flag says which rows validate."""
    return any(name in options for name in (*Validation.model_fields, "split_by"))


def add_flags(
    parser: ArgumentParser, title: str, kind: type[Settings], leave_out: Iterable[str] = ()
) -> None:
    group = parser.add_argument_group(title)
    for option in options_of(kind):
        if option.name not in leave_out:
            shown = option.default not in (None, False, (), {}) and not option.required
            about = f"{option.title}. {option.description}"
            about += " A share is a fraction: 0.1 is 10%." if option.unit else ""
            about += f" Default: {option.default}." if shown else ""
            flag: dict[str, Any] = {
                "default": SUPPRESS,
                "required": option.required,
                "help": about.replace("%", "%%"),
            }
            group.add_argument(_flag(option.name), **flag, **_parsing(option))


def add_role_flags(parser: ArgumentParser, leave_out: Iterable[str] = ()) -> None:
    add_flags(parser, "roles", Roles, (*leave_out, "exclusions"))
    group = parser.add_argument_group("formulas (each flag may be given several times)")
    about = (
        "Add a column, as in 'dti=installment * 12 / annual_income'. The model computes it when it scores."
    )
    group.add_argument("--derive", action="append", default=[], metavar="NAME=FORMULA", help=about)
    group.add_argument(
        "--exclude",
        action="append",
        dest="exclusions",
        default=SUPPRESS,
        type=lambda formula: {"formula": formula},
        metavar="FORMULA",
        help="Leave out the rows where it is true, as in 'age < 18'.",
    )


def add_learning_flags(parser: ArgumentParser, title: str, params: type[Settings]) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="The table: text, a workbook, Parquet, SAS, SPSS or Stata."
    )
    parser.add_argument("--out", type=Path, metavar="MODEL.json", help="Save the model here.")
    parser.add_argument("--validation-file", type=Path, metavar="FILE", help="A second table to validate on.")
    add_role_flags(parser)
    add_flags(parser, title, params)
    add_validation_flags(parser, "all rows train unless one of these is given")
    add_flags(parser, "reading", ReadOptions)


class _Recommended(Action):
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option_string: Any = None
    ) -> None:
        namespace.recommended = True
        vars(namespace).setdefault("validation", "auto")


def add_validation_flags(parser: ArgumentParser, remark: str, leave_out: Iterable[str] = ()) -> None:
    about = "Start from the settings that the pages start from, which hold out 30%% of the rows."
    parser.add_argument("--recommended", action=_Recommended, nargs=0, default=False, help=about)
    add_flags(parser, f"validation ({remark})", Validation, leave_out)


def intermix(parser: ArgumentParser) -> None:
    """For a varying number of arguments, which a flag among them would otherwise cut short."""
    parser.parse_args = parser.parse_intermixed_args  # type: ignore[method-assign]


def pairs_in(words: Iterable[str]) -> dict[str, str]:
    pairs = [word.partition("=") for word in words]
    if odd := [name for name, sign, _value in pairs if not sign]:
        raise RulewoodError(f"Write “{odd[0]}” as NAME=VALUE.")
    return {name.strip().replace("-", "_"): value.strip() for name, _sign, value in pairs}


def chosen(kind: type[Chosen], options: Options) -> Chosen:
    given = [option for option in options_of(kind) if option.name in options]
    return kind.of(**{o.name: o.pairs(options[o.name]) if o.type is dict else options[o.name] for o in given})


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _parsing(option: Option) -> dict[str, Any]:
    if option.type is bool:
        return {"action": BooleanOptionalAction}
    if option.type in (tuple, dict):
        return {"action": "extend", "nargs": "+", "metavar": "NAME=VALUE" if option.type is dict else "NAME"}
    if option.choices:
        return {"choices": option.choices}
    if option.name in MAPPING:
        return {"metavar": "FORMULA"}
    return {"type": option.type, "metavar": "NAME" if option.type is str else "N"}


def with_flags(question: Question) -> str:
    """With the flags that give each answer."""
    lines = [str(question)]
    for choice in question.choices:
        words = []
        for name, value in choice.changes.items():
            values = [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else value
            words += [_flag(name), *map(str, values if isinstance(values, list) else [values])]
        lines.append(f"  {' '.join(map(_quoted, words))}    {choice.label}")
    return "\n".join(lines)


def _quoted(word: str) -> str:
    """As this system's shell reads it. To Windows' cmd, single quotes are part of the word."""
    quoted = shlex.quote(word)
    return '"' + word.replace('"', '""') + '"' if os.name == "nt" and quoted != word else quoted
