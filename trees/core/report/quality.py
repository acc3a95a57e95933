"""How well a model ranks, classifies or predicts: for trees and scorecards alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from trees.core.base.errors import paragraph, titled
from trees.core.base.formatting import amount_text, clipped
from trees.core.base.i18n import _
from trees.core.data.population import class_text
from trees.core.data.sample import Target
from trees.core.evaluation.metrics import FIGURES, Quality
from trees.core.export.palette import EVENT
from trees.core.export.reports.document import Block, Chart, Field, Grid, Style
from trees.core.export.reports.groups import withheld
from trees.core.report.words import highlight, share_text

Titled = Sequence[tuple[str, Quality]]

_STYLES: dict[str, Style] = {"accuracy": "share", "rmse": "amount", "mae": "amount"}
_TOP = 0.1
_TOPS = (0.05, 0.1, 0.2, 0.3, 0.5)
_STEPS = np.linspace(0, 1, 51)
_MOST_CLASSES, _MOST_CONFUSED = 20, 6
_FADED = 0.05  # of AUC, accuracy or R²


def _figures(quality: Quality, target: Target) -> dict[str, Any]:
    """With a rare event, accuracy would only tell how rare it is."""
    own = quality.figures
    if not target.is_binary:
        return {name: own.get(name) for name in FIGURES if own.get(name) is not None}
    return {
        "auc": own["auc"],
        "gini": None if own["auc"] is None else 2 * own["auc"] - 1,
        "ks": own.get("ks"),
    }


def _about(name: str) -> tuple[str, str]:
    if name == "gini":
        return _("Gini coefficient"), _("Twice the AUC, less 1.")
    return _(FIGURES[name][0]), _(FIGURES[name][1])


def _caught(quality: Quality, shares: Any) -> Any:
    """The share of the events among these shares of the rows, from the highest score down."""
    rows, events, _others = np.transpose(quality.curve)
    return np.interp(shares, rows, events).tolist()


def highlights(quality: Quality, target: Target) -> list[Field]:
    figures = _figures(quality, target).items()
    found = [
        one
        for name, value in figures
        for one in highlight(_about(name)[0], _STYLES.get(name, "score"), value)
    ]
    top = _("Events in the top 10%")
    return found + highlight(top, "share", _caught(quality, _TOP) if quality.curve else None)


def findings(samples: Titled, target: Target) -> list[str]:
    quality = samples[-1][1]
    figures = quality.figures
    if target.is_numeric:
        if figures["r2"] is None:
            return []
        said = _(
            "On those rows, it explains {share} of the variance, and its typical error (RMSE) is {error}."
        )
        return [said.format(share=share_text(figures["r2"]), error=amount_text(figures["rmse"] or 0))]
    if not target.is_binary:
        said = _(
            "On those rows, it gives the right class to {share} of the rows. Always naming the commonest "
            "would give {usual}."
        )
        usual = max(map(sum, quality.confusion)) / quality.weight
        return [said.format(share=share_text(figures["accuracy"]), usual=share_text(usual))]
    if figures["auc"] is None:
        return [_("Those rows are all of one class, so they cannot show how well it ranks.")]
    said = _(
        "On those rows, its AUC is {auc:.3f}, where 0.5 is guessing and 1 is perfect, and the 10% of rows "
        "that it finds likeliest hold {caught} of the events."
    )
    return [said.format(auc=figures["auc"], caught=share_text(_caught(quality, _TOP)))]


def cautions(samples: Titled, target: Target) -> list[str]:
    name = "r2" if target.is_numeric else "auc" if target.is_binary else "accuracy"
    before, after = (samples[i][1].figures[name] for i in (0, -1))
    if before is None or after is None or before - after <= _FADED:
        return []
    shown = Field("", _STYLES.get(name, "score"), ()).text
    said = _("{figure} falls from {before} in training to {after}. Expect the lower figure on new rows.")
    return [said.format(figure=_about(name)[0], before=shown(before), after=shown(after))]


def blocks(samples: Titled, target: Target, least: int) -> list[Block]:
    figures = [_figures(quality, target) for _title, quality in samples]
    names = [*dict.fromkeys(name for own in figures for name in own)]
    fields = [
        Field(_("Sample"), "text", [title for title, _quality in samples]),
        Field(_("Rows"), "count", [quality.rows for _title, quality in samples]),
        *(
            Field(_about(name)[0], _STYLES.get(name, "score"), [own.get(name) for own in figures])
            for name in names
        ),
    ]
    meanings = [titled(_about(n)[0], _about(n)[1]) for n in names]
    meanings += (
        [_("Each class is taken as the event in turn, and the AUCs are averaged.")]
        if len(target.classes) > 2
        else []
    )
    found: list[Block] = [Grid(_("Overall"), fields, paragraph(*meanings))]
    if ranked := [(title, quality) for title, quality in samples if quality.curve and quality.rows >= least]:
        found += _gains(ranked)
    if len(target.classes) > 2:
        found.append(_by_class(*samples[-1], target, least))
    return found


def _gains(samples: Titled) -> list[Block]:
    steps, top = _STEPS.tolist(), _("Share of rows, the likeliest first")
    lines = [Field(title, "share", _caught(quality, _STEPS)) for title, quality in samples]
    chart = Chart(
        _("Events caught"),
        Field(top, "share", steps),
        lines=[Field(_("By chance"), "share", steps), *lines],
        axes=[_("Caught")],
        colour=EVENT,
    )
    fields = [Field(_("The likeliest rows"), "text", [f"{share:.0%}" for share in _TOPS])]
    for title, quality in samples:
        caught = _caught(quality, _TOPS)
        lift = np.divide(caught, _TOPS).tolist()
        fields += [
            Field(_("Caught"), "share", caught, group=title),
            Field(_("Lift"), "ratio", lift, group=title),
        ]
    return [chart, Grid("", fields)]


def _by_class(title: str, quality: Quality, target: Target, least: int) -> Grid:
    confusion = np.array(quality.confusion)
    actual = confusion.sum(axis=1)
    shown = np.sort(np.argsort(-actual, kind="stable")[:_MOST_CLASSES])
    rows = np.ceil(actual[shown] * quality.rows / quality.weight - 1e-9)
    fields = [Field(_("Actual class"), "text", [class_text(target.classes[k]) for k in shown])]
    fields.append(
        Field(_("Rows") if quality.rows == quality.weight else _("Weight"), "count", actual[shown].tolist())
    )
    for name, heading in (("precision", _("Precision")), ("recall", _("Recall"))):
        fields.append(
            Field(heading, "share", withheld((quality.by_class[k][name] for k in shown), rows, least))
        )
    for k, name in enumerate(target.classes) if len(actual) <= _MOST_CONFUSED else ():
        cells = withheld(confusion[:, k].tolist(), rows, least)
        fields.append(Field(clipped(name, 24), "count", cells, group=_("Class given")))
    note = _(
        "Precision is the share of the rows given a class that have it. Recall is the share of a class that "
        "gets it."
    )
    more = (
        _("These are the {count} commonest classes.").format(count=len(shown))
        if len(shown) < len(actual)
        else ""
    )
    return Grid(_("By class: {sample}").format(sample=title), fields, paragraph(note, more))
