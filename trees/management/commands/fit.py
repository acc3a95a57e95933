from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from trees.core.base.formatting import aligned
from trees.core.evaluation.metrics import FIGURES, Quality
from trees.core.export import export
from trees.core.tree.params import TreeParams
from trees.core.tree.plan import recommended_for
from trees.core.tree.readability import compare
from trees.core.tree.report import TreeReport, fit_and_report
from trees.management.flags import Options, add_learning_flags, chosen
from trees.management.guides import GuidedCommand, add_guide_flags


class Command(GuidedCommand):
    help = "Fit a decision tree to a file and print its rules."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_learning_flags(parser, "tree", TreeParams)
        add_guide_flags(parser)
        about = "Instead, compare every algorithm, a forest and boosting on these rows."
        parser.add_argument("--learners", action="store_true", help=about)

    def run(self, options: Options) -> None:
        parts = self.read_parts(options)
        if options.get("learners"):
            self.emit(_learners(compare(parts)))
            return
        found = fit_and_report(parts, self._params(options))
        self.save(found.tree, options)
        self.note([*found.notes, *_summary(found)])
        self.note_fidelity(found.tree, parts)
        self.emit(export(found.tree, "text"))

    def _params(self, options: Options) -> TreeParams:
        is_guided = any(map(options.get, ("guide", "guide_column", "guide_c50")))
        params = chosen(TreeParams, {"algorithm": "guided", **options} if is_guided else options)
        params = params.over(recommended_for(self.table.n_rows)) if options["recommended"] else params
        params.check_used()
        return params


def _learners(found: dict[str, Any]) -> str:
    names = [name for name in FIGURES if found["models"][0]["figures"].get(name) is not None]
    rows = [["", "Leaves", *(FIGURES[name][0] for name in names)]]
    for one in found["models"]:
        figures = ("–" if (value := one["figures"][name]) is None else f"{value:.4f}" for name in names)
        rows.append([one["name"], str(one["leaves"] or "–"), *figures])
    return f"On {found['validated_on']}:\n\n{aligned(rows)}"


def _summary(found: TreeReport) -> Iterator[str]:
    target = found.tree.target
    if target.is_numeric:
        yield f"“{target.name}” is taken as a number (see --task)."
    else:
        event = f"; the event is “{target.followed_class}”" if target.followed_class else ""
        yield f"“{target.name}” is taken as {len(target.classes)} classes{event} (see --task and --event)."
    yield f"Training: {_figures(found.training)}."
    if found.validation:
        yield f"Validation, on {found.validated_on}: {_figures(found.validation)}."
    if warning := found.provenance.warning:
        yield warning


def _figures(quality: Quality) -> str:
    figures = (
        f"{FIGURES[name][0]} {value:.4f}" for name, value in quality.figures.items() if value is not None
    )
    return ", ".join([f"{quality.rows:,} rows", *figures])
