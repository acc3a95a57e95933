"""Forms that make a binning, and that apply one."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from trees.core.base.errors import RulewoodError
from trees.core.binning import BinParams, ChoiceParams
from trees.core.binning.limits import check_target
from trees.core.data.features import Feature, Kind
from trees.core.data.role_choices import PER_COLUMN
from trees.core.data.roles import Roles, feature_names
from trees.core.data.sample import Target
from trees.forms.settings import SettingsForm
from trees.forms.tables.choice import TableChoice
from trees.forms.tables.source import VALIDATION, SourceForm
from trees.models import SavedModel
from trees.models.library import NAME_LENGTH

METHODS = {
    "tree": (_("Tree-guided"), _("A tree on the one column, best cut first. A good first choice.")),
    "optimal": (_("Optimal"), _("The highest IV that the limits allow.")),
    "mdl": (_("MDL"), _("Fayyad and Irani’s rule: cut only while a cut pays for itself.")),
    "chimerge": (_("ChiMerge"), _("Merge the most alike neighbours until all differ, by chi-square.")),
    "quantile": (_("Equal frequency"), _("The same number of rows in each bin. A baseline.")),
    "width": (_("Equal width"), _("Intervals of the same width. A baseline.")),
}
_FOLDED = (
    (
        _("More settings"),
        "significance min_events enough_events criterion many_values min_category_rows woe_sign weight",
    ),
    VALIDATION,
)


class BinSettingsForm(SettingsForm):
    """When valid, it has `params`. Cuts are typed on a column's own page."""

    params: BinParams
    sections = _FOLDED
    methods = METHODS

    def add_bin_settings(self) -> None:
        self.fields["method"] = forms.ChoiceField(
            label=_("Method"),
            choices=[(name, title) for name, (title, about) in METHODS.items()],
            initial="tree",
            required=False,
        )
        self.add_settings(BinParams, leave_out=["cuts"])

    def clean_params(self, target: Target | None) -> None:
        if (params := self.settings(BinParams)) and target:
            self.params = params
            try:
                check_target(target, params)
            except RulewoodError as error:
                self.add_error(None, str(error))


class BinForm(SourceForm, BinSettingsForm):
    name = forms.CharField(label=_("Name"), required=False, max_length=NAME_LENGTH)

    def __init__(
        self, *args: Any, columns: Sequence[str] = (), features: Sequence[Feature] = (), **kwargs: Any
    ) -> None:
        """`columns` start ticked, in place of all that may be used. `features` are an earlier binning's."""
        super().__init__(*args, **kwargs)
        self._keep_codes(kwargs["setup"].get("roles", {}).get("special", {}), features)
        self.add_bin_settings()
        if not kwargs["setup"].get("params"):
            self.initial.update(
                BinParams.recommended(kwargs["snapshot"].rows).model_dump(exclude_defaults=True)
            )
        self.fields["columns"].label = _("Columns to bin")
        if columns:
            self.initial["columns"] = columns
        self.without_folds()

    def clean(self) -> None:
        super().clean()
        self.clean_params(self.outcome)
        if not self.errors and not feature_names(self.table, self.source.roles):
            self.add_error("columns", _("Tick at least one column besides the target."))

    def table_roles(self) -> Roles:
        """What is ticked here says nothing about the table's other models."""
        return self.source.roles.replace(**self.table_choices(*PER_COLUMN))

    def _keep_codes(self, at_first: dict[str, list[float]], features: Sequence[Feature]) -> None:
        """A binning's columns keep their own special codes, and get those that the table has gained since."""
        special = dict(self.roles["special"])
        for name, codes in (at_first | {feature.name: [*feature.special] for feature in features}).items():
            if name in self.table and self.table[name].kind is Kind.NUMBER:
                gained = {*special.get(name, ())} - {*at_first.get(name, ())}
                special[name] = sorted({*codes, *gained})
        self.roles["special"] = {name: codes for name, codes in special.items() if codes}


class ChoiceForm(SettingsForm):
    """When valid, it has `params`."""

    params: ChoiceParams

    def __init__(self, data: Any, *, target: Target, has_dates: bool = True) -> None:
        super().__init__(data)
        unused = {"min_iv": not target.is_binary, "keep_dates": not has_dates}
        self.add_settings(ChoiceParams, leave_out=[name for name in unused if unused[name]])

    def clean(self) -> None:
        if params := self.settings(ChoiceParams):
            self.params = params


class TreeBinsForm(forms.Form):
    columns = forms.MultipleChoiceField(error_messages={"required": _("Tick at least one column.")})
    name = forms.CharField(label=_("Name"), required=False, max_length=NAME_LENGTH)

    def __init__(self, data: Any, *, columns: Sequence[str]) -> None:
        super().__init__(data)
        field: Any = self.fields["columns"]
        field.choices = [(name, name) for name in columns]


class ApplyForm(forms.Form):
    def __init__(self, data: Any, *, model: SavedModel, target: Target) -> None:
        super().__init__(data)
        self.outputs = {
            "label": (_("Labels"), _("The bin’s name, such as (30, 45]. For reading, and for ID3.")),
            "index": (_("Indexes"), _("The bin’s position in its table, from 0.")),
        }
        if target.is_binary:
            self.outputs["woe"] = (
                _("WoE"),
                _("The bin’s weight of evidence. For a scorecard or a regression."),
            )
        elif target.is_numeric:
            self.outputs["woe"] = _("Means"), _("The target’s mean over the bin’s training rows.")
        self.fields["output"] = forms.ChoiceField(
            label=_("What each row gets"), choices=[(name, name) for name in self.outputs], initial="label"
        )
        self.fields["table"] = TableChoice(
            model.team,
            initial=model.snapshot and model.snapshot.dataset_id,
            empty_label=None,
            label=_("Table"),
            help_text=_("Any of the team’s tables that has the binned columns. It needs no target."),
        )
