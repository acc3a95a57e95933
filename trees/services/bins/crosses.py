"""Adding, changing and removing the crosses and rules of a binning or a scorecard."""

from dataclasses import replace

from trees import storage
from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.binning.chance import cross_floor
from trees.core.binning.cross import CrossParams, cross_bins, features_for, rule_bins
from trees.core.binning.cross_pairs import Pair, promising_pairs
from trees.core.binning.judged import Judged
from trees.core.data.conditions import Conjunction
from trees.core.data.features import Feature
from trees.core.data.provenance import Act
from trees.core.models.bins.apply import count_bins
from trees.core.models.bins.cross import Cross
from trees.models import Revision, User
from trees.services.bins.bin_edits import TermEditor, bins_of, revise
from trees.services.bins.bin_reports import BinReport
from trees.services.library.source import Source


class CrossEditor(TermEditor[Cross]):
    @classmethod
    def of(cls, revision: Revision, title: str) -> "CrossEditor | None":
        bins = bins_of(revision)
        return next((cls(revision, bins, one) for one in bins.crosses if one.title == title), None)

    @property
    def params(self) -> CrossParams:
        return _params_of(self.binning, self.report)


def searches_of(revision: Revision) -> list[tuple[str, str, CrossParams]]:
    """What would find its crosses afresh."""
    report, crosses = BinReport.of(revision), (one for one in bins_of(revision).crosses if one.is_pair)
    return [(one.features[0].name, one.features[1].name, _params_of(one, report)) for one in crosses]


def _params_of(cross: Cross, report: BinReport) -> CrossParams:
    return CrossParams.of(**report.params.get(cross.title, {}))


def features_of(revision: Revision) -> tuple[Feature, ...]:
    """The columns that a cross or a rule may test, whether or not the model has them yet."""
    return features_for(Source.of(revision).parts().training.table, bins_of(revision))


def suggested(revision: Revision) -> list[Pair]:
    training = Source.of(revision).parts().training
    key = "pairs", revision.model_id, revision.file.name
    return storage.kept(key, lambda: promising_pairs(training, bins_of(revision)), lambda pairs: 2_000)


def add(revision: Revision, first: str, second: str, params: CrossParams, *, user: User) -> Revision:
    """The new cross is the last of the new revision's terms."""
    bins, training = bins_of(revision), Source.of(revision).parts().training
    if twins := [one for one in bins.crosses if one.is_pair and {*one.by_name} == {first, second}]:
        message = _("These columns are already crossed, as “{name}”. Open it to search again.")
        raise RulewoodError(message.format(name=twins[0].title))
    cross = cross_bins(training, first, second, params, bins)
    summary = _("Crossed “{first}” and “{second}”").format(first=first, second=second)
    return _save(revision, cross, "choosing", user, summary, params)


def search_again(editor: CrossEditor, params: CrossParams, *, user: User) -> Revision:
    old = editor.binning
    if not old.is_pair:
        raise RulewoodError(_("Only a cross of two columns can be searched for again."))
    first, second = old.by_name
    cross = cross_bins(editor.source.parts().training, first, second, params, editor.bins)
    cross = replace(cross, name=old.name)
    summary = _("Binned “{column}” again").format(column=old.name)
    return _save(editor.revision, cross, "editing", user, summary, params)


def remove(editor: CrossEditor, *, user: User) -> Revision:
    title = editor.binning.title
    if not (kept := {one.title for one in editor.bins.decisions()} - {title}):
        raise RulewoodError(_("“{name}” is all that is left, so it cannot be removed.").format(name=title))
    report = replace(editor.report.only(kept), provenance=editor.report.provenance.by_hand("choosing"))
    return revise(
        editor.revision, editor.bins.only(kept), report, user, _("Removed “{name}”").format(name=title)
    )


def rule_of(revision: Revision, rule: Conjunction, name: str = "", replacing: str = "") -> Cross:
    """A rule as a term that is not saved yet. One that replaces another keeps that one's name."""
    cross = rule_bins(Source.of(revision).parts().training, rule, bins_of(revision), name)
    return replace(cross, name=replacing) if replacing else cross


def save_rule(revision: Revision, rule: Cross, *, user: User) -> Revision:
    return _save(revision, rule, "editing", user, _("Wrote the rule “{name}”").format(name=rule.title))


def judge(revision: Revision, cross: Cross) -> Judged:
    """The figures of a cross that is not saved yet."""
    return _report_with(revision, cross).judge(cross, bins_of(revision).target)


def _report_with(revision: Revision, cross: Cross) -> BinReport:
    report, parts = BinReport.of(revision), Source.of(revision).parts()
    report = replace(report, floors=report.floors | {cross.title: cross_floor(cross, parts.training)})
    if parts.validation is None:
        return report.unvalidated()
    return report.with_counts({cross.title: count_bins(cross, parts.validation)})


def _save(
    revision: Revision, cross: Cross, act: Act, user: User, summary: str, params: CrossParams | None = None
) -> Revision:
    report = _report_with(revision, cross)
    report = replace(report, provenance=report.provenance.by_hand(act)).found_by(cross.title, params)
    return revise(revision, bins_of(revision).with_term(cross), report, user, summary)
