"""The flags that give a command an outside guide, and what is then said of fidelity."""

import shlex
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

from trees.core.base.errors import RulewoodError
from trees.core.base.formatting import amount_text, number_text, percent_text
from trees.core.data.roles import Roles
from trees.core.data.table import Table
from trees.core.fidelity.guiding import AnyGuide, with_guide
from trees.core.fidelity.report import BesideGuide
from trees.core.guide.outside.ensemble import Ensemble
from trees.core.guide.outside.files import MOST_MEGABYTES, read_ensemble
from trees.core.guide.outside.inputs import Match, codes_in
from trees.core.guide.outside.matching import Proposal, Unmatched, proposed, settled
from trees.core.guide.outside.model import OutsideModel
from trees.core.models.protocol import Model
from trees.core.models.tree.model import Tree
from trees.core.tree.boosted_guide import BoostedGuide
from trees.core.validation import Parts, Validation, divide
from trees.management.files import FileCommand
from trees.management.flags import Options
from trees.management.roles import spelt_as

_MOST_QUESTIONS = 30


def add_guide_flags(parser: ArgumentParser, *, with_source: bool = True) -> None:
    group = parser.add_argument_group("a guide from elsewhere")
    if with_source:
        either = group.add_mutually_exclusive_group()
        either.add_argument(
            "--guide", type=Path, metavar="MODELFILE", help="A LightGBM or XGBoost file to follow."
        )
        either.add_argument(
            "--guide-column", metavar="COL", help="A column of scores to follow, on any scale."
        )
        either.add_argument(
            "--guide-c50", action="store_true", help="Follow C5.0's boosting, fitted on the training rows."
        )
    several = {"action": "extend", "nargs": "+", "default": []}
    about = "A feature's column. FEATURE=COLUMN=CATEGORY is 1 for that category, and FEATURE= is blank."
    group.add_argument("--match", metavar="FEATURE=COLUMN", help=about, **several)  # type: ignore[arg-type]
    about = (
        "A feature's categories from code 0, as in 'JOB=Mgr,Office', or each with its code: 'JOB=Mgr=3,=-1'."
    )
    group.add_argument("--codes", metavar="FEATURE=A,B", help=about, **several)  # type: ignore[arg-type]
    about = "The class of each of the model's outputs. By default the training rows decide."
    group.add_argument("--guide-classes", metavar="CLASS", help=about, **several)  # type: ignore[arg-type]
    group.add_argument(
        "--accept-guesses", action="store_true", help="Take the guesses about unmatched features."
    )
    about = "The guide did not learn from the validation rows, so they are an untouched test."
    group.add_argument("--guide-unseen", action="store_true", help=about)


class GuidedCommand(FileCommand):
    """Its parts have the guide that the flags name, if any."""

    ensemble: Ensemble
    matches: dict[str, Match]

    def divided(self, table: Table, roles: Roles, how: Validation, options: Options) -> Parts:
        guide = self._guide(table, roles, options)
        second = self.read_second(table, roles, options, also=guide.reads if guide else ())
        parts = divide(table, roles, how, second)
        return (
            with_guide(parts, guide, roles, table, second if how.takes_second else None) if guide else parts
        )

    def note_fidelity(self, model: Model, parts: Parts) -> None:
        if parts.training.outside:
            self.note([*parts.training.outside.notes(), *_fidelity(model, parts)])
            self.note([] if isinstance(model, Tree) else filter(None, [parts.provenance.warning]))

    def _guide(self, table: Table, roles: Roles, options: Options) -> AnyGuide | None:
        path, unseen = options["guide"], options["guide_unseen"]
        if not path:
            if options["match"] or options["codes"] or options["guide_classes"]:
                raise RulewoodError(
                    "--match, --codes and --guide-classes are about a model file: give --guide too."
                )
            if options.get("guide_c50"):
                return BoostedGuide()
            column = options.get("guide_column")
            return OutsideModel.of_column(spelt_as(table.names, column), unseen=unseen) if column else None
        with path.open("rb") as file:
            self.ensemble = read_ensemble(file.read((MOST_MEGABYTES << 20) + 1))
        given = dict(_match(typed, table) for typed in options["match"])
        first = proposed(self.ensemble, table, roles, given)
        given |= dict(_coded(typed, first) for typed in options["codes"])
        proposals = proposed(self.ensemble, table, roles, given)
        try:
            self.matches = settled(proposals, accept_guesses=options["accept_guesses"])
        except Unmatched as error:
            raise RulewoodError("\n".join(_questions(error))) from None
        return OutsideModel.of_ensemble(
            path.name, self.ensemble, self.matches, options["guide_classes"], unseen=unseen
        )


def _match(typed: str, table: Table) -> tuple[str, Match]:
    name, *rest = typed.split("=", 2)
    if not rest:
        raise RulewoodError(f"Write --match “{typed}” as FEATURE=COLUMN.")
    column = table[spelt_as(table.names, rest[0])].name if rest[0] else None
    return name, Match.of(column=column, category=next(iter(rest[1:]), None))


def _coded(typed: str, proposals: dict[str, Proposal]) -> tuple[str, Match]:
    name, _sign, listed = typed.partition("=")
    if not (listed and (match := proposals.get(name, Proposal(None)).match)):
        raise RulewoodError(f"Write --codes “{typed}” as FEATURE=A,B,C, for a feature that has its column.")
    return name, Match.of(column=match.column, codes=codes_in(listed.split(",")))


def _questions(error: Unmatched) -> Iterator[str]:
    yield "Some of the model’s features need an answer."
    for name, one in [*error.questions.items()][:_MOST_QUESTIONS]:
        match = one.match or Match(column="COLUMN")
        flags = ["--match", "=".join([name, str(match.column), *filter(None, [match.category])])]
        if match.codes:
            flags += "--codes", f"{name}=" + ",".join(f"{k}={number_text(v)}" for k, v in match.codes.items())
        yield f"  {name}: {one.question}\n    {shlex.join(flags)}"
    if (more := len(error.questions) - _MOST_QUESTIONS) > 0:
        yield f"  and {more:,} more."
    if any(one.match for one in error.questions.values()):
        yield "If these guesses are right, add --accept-guesses."


def _fidelity(model: Model, parts: Parts) -> Iterator[str]:
    found = BesideGuide(model, parts.training, parts.validation).fidelity()
    own, sample = found.own, parts.provenance.sample if parts.validation else "training"

    def text(value: float | None) -> str:
        return "none" if value is None else percent_text(value) if found.followed else amount_text(value)

    top = "the class" if found.top_share is None else f"the highest {found.top_share:.0%} of the rows"
    yield (
        f"Fidelity ({sample}): {own.explained[-1] or 0:.1%} of the variance of the guide’s scores, "
        f"and {own.agreement[-1] or 0:.1%} agreement on {top}."
    )
    shown = found.curve[-1 :: -max(1, len(found.curve) // 6)][::-1]
    yield "By size: " + ", ".join(f"{one.size}: {one.explained[-1] or 0:.0%}" for one in shown) + "."
    if own.score[-1] is not None:
        both = f"the guide {found.guide_score[-1]:.4f}, this model {own.score[-1]:.4f}"
        yield f"{found.score_name} ({sample}): {both}."
    for one in found.disagreements[:3]:
        yield (
            f"They disagree where {one.rule} ({one.rows[-1]:,} rows): the guide {text(one.guide[-1])}, "
            f"this model {text(one.model[-1])}, observed {text(one.observed[-1])}."
        )
