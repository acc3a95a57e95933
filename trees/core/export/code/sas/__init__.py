"""One SAS data step: the data set's variables, then the results."""

import re
from collections.abc import Iterable
from functools import partial

from trees.core.base.errors import RulewoodError, listed
from trees.core.base.formatting import one_line
from trees.core.data.features import Feature
from trees.core.export.code.inputs import Input, columns_read, engine_for, inputs_of
from trees.core.export.code.remarks import mention, recipes
from trees.core.export.code.sas import words
from trees.core.export.code.sas.reading import Reader
from trees.core.export.code.sas.results import Writer
from trees.core.export.code.sas.step import Step
from trees.core.export.code.sql_literals import CONTROL
from trees.core.models.protocol import Model, Output, named_outputs

_UNUSABLE = re.compile(f"^$|^ |[{CONTROL}]|^_(N|ERROR|ALL|CHAR|CHARACTER|NUMERIC|INFILE|IORC)_$", re.I)
_TABLE = re.compile(r"([A-Za-z_]\w{0,7}\.)?[A-Za-z_]\w{0,31}", re.ASCII)


def write(
    model: Model, table: str = "data", columns: Iterable[str] = (), derived: str = "compute", note: str = ""
) -> str:
    """`table` may name a library too. The results go to that name and `_scored`, in WORK."""
    engine = engine_for("sas", derived)
    read = columns_read(model, engine)
    _check_names(table, [*read])
    _check_codes(model.used_features)
    taken = [*columns, *read]
    outputs = result_names(model, taken)
    step = Step([*taken, *(feature.name for feature in model.features), *outputs])
    # A result's last digit matters to nobody, so there a float may stay a decimal.
    writer = Writer(Reader(step), inputs_of(model.used_features, engine), repr)
    writer.results({words.name(name): output for name, output in outputs.items()})
    lines = [*_header(model, table, engine, read, note), *options([*read, *outputs])]
    lines += [f"data {scored_name(table)};", f"  set {table};"]
    if read:
        lines += ["  /* This stops at a variable that the data set lacks, which would else be missing. */"]
        lines += words.wrapped(f"if 0 then set {table}(keep={' '.join(map(words.name, read))});", 1)
    return "\n".join([*lines, *step.declared(), *step.lines, "run;", ""])


def scored_name(table: str) -> str:
    """Never that of the table itself."""
    member = table.rpartition(".")[2]
    name = f"{member[:25]}_scored"
    return "scored" if name.lower() == member.lower() else name


def result_names(model: Model, taken: list[str]) -> dict[str, Output]:
    """Shorter still if a name that was taken has no room for its number."""
    outputs = named_outputs(model, taken, partial(words.shortened, longest=words.LONGEST_NAME))
    if all(len(name.encode()) <= words.LONGEST_NAME for name in outputs):
        return outputs
    return named_outputs(model, taken, partial(words.shortened, longest=words.LONGEST_NAME - 4))


def options(names: Iterable[str]) -> list[str]:
    return [] if all(map(words.PLAIN_NAME.fullmatch, names)) else ["options validvarname=any;"]


def _check_names(table: str, columns: list[str]) -> None:
    if not _TABLE.fullmatch(table):
        raise RulewoodError("Give the name of a SAS data set, such as “loans” or “risk.loans”.")
    if unfit := [n for n in columns if _UNUSABLE.search(n) or len(n.encode()) > words.LONGEST_NAME]:
        raise RulewoodError(
            f"SAS cannot take the name {listed([*map(one_line, unfit)])}. A name has at most 32 bytes, "
            "with three for a Chinese character, and is none of SAS’s own. Rename it."
        )
    seen: dict[str, str] = {}
    for name in columns:
        if (twin := seen.setdefault(name.rstrip(" ").lower(), name)) != name:
            raise RulewoodError(f"SAS cannot tell “{twin}” from “{name}”. Rename one of them.")


def _check_codes(features: Iterable[Feature]) -> None:
    """Its only numbers are doubles."""
    for feature in features:
        codes = feature.categories if feature.notation.literal == "number" else ()
        if len({*map(float, codes)}) < len(codes):
            raise RulewoodError(
                f"“{feature.name}” has codes with too many digits for SAS to tell apart. Read it as text."
            )


def _header(model: Model, table: str, engine: str, inputs: dict[str, Input], note: str) -> list[str]:
    lines = [f"Rulewood model of {mention(model.target.name)}, for SAS 9.4M3 or later.", one_line(note)]
    lines.append(f"It reads {table} and writes work.{scored_name(table)}. This file is UTF-8.")
    if inputs:
        lines.append("It expects these variables, and stops if one holds anything else:")
        lines += [f"  {mention(name)}: {given.expectation}" for name, given in inputs.items()]
        lines.append("Every missing value is a blank, as is empty text. Spaces at the end do not count.")
    if any(given.form == "date" for given in inputs.values()):
        lines.append("A date or a datetime needs a format that says which it is. ISO text will do too.")
    return [line for said in [*lines, *recipes(model, engine)] for line in words.comment(said)]
