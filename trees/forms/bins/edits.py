"""The edits of one column's bins. Each form gives the changed bins."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.binning.edit import merge_bins, move_values, rename_bin, set_cuts, snap_cuts
from trees.core.binning.values import movable
from trees.core.data.cuts import typed_cuts
from trees.core.data.features import Kind
from trees.core.models.bins.model import Binning
from trees.forms.bins.start import BinSettingsForm
from trees.forms.checked import checked
from trees.forms.settings import initial_from
from trees.services.bins.bin_edits import BinEditor


class ValuesField(forms.CharField):
    """Numbers or dates, with commas, semicolons or spaces between them."""

    def __init__(self, kind: Kind, **more: Any) -> None:
        super().__init__(required=False, **more)
        self.kind = kind

    def clean(self, value: Any) -> list[float]:
        try:
            return typed_cuts(super().clean(value), self.kind)
        except RulewoodError as error:
            raise forms.ValidationError(str(error)) from None


class PositionsField(forms.TypedMultipleChoiceField):
    def __init__(self, count: int, missing: str) -> None:
        super().__init__(coerce=int, error_messages={"required": missing})
        self.count = count

    def valid_value(self, value: str) -> bool:
        return value.isdecimal() and len(value) < 9 and int(value) < self.count


class EditForm(forms.Form):
    def __init__(self, data: Any, editor: BinEditor) -> None:
        super().__init__(data)
        self.editor = editor
        self.add_fields()

    def add_fields(self) -> None:
        """Add the fields that depend on the column."""

    def change(self, **values: Any) -> Binning:
        raise NotImplementedError

    def result(self) -> Binning:
        return self.change(**checked(self))


class CutsForm(EditForm):
    def add_fields(self) -> None:
        self.fields["cuts"] = ValuesField(self.editor.feature.kind)

    def change(self, **values: Any) -> Binning:
        return set_cuts(self.editor.binning, self.editor.tally, values["cuts"])


class SnapForm(EditForm):
    def change(self, **values: Any) -> Binning:
        return snap_cuts(self.editor.binning, self.editor.tally)


class MergeForm(EditForm):
    def add_fields(self) -> None:
        self.fields["bins"] = PositionsField(len(self.editor.binning.labels), _("Tick the bins to merge."))

    def change(self, **values: Any) -> Binning:
        return merge_bins(self.editor.binning, self.editor.tally, *values["bins"])


class MoveForm(EditForm):
    to = forms.IntegerField(required=False)  # without one, a bin of their own

    def add_fields(self) -> None:
        count = len(movable(self.editor.feature))
        self.fields["values"] = PositionsField(count, _("Tick the values to move."))

    def change(self, **values: Any) -> Binning:
        editor, known = self.editor, movable(self.editor.feature)
        return move_values(editor.binning, editor.tally, [known[i] for i in values["values"]], values["to"])


class RenameForm(EditForm):
    bin = forms.IntegerField()
    name = forms.CharField(required=False, max_length=200)

    def change(self, **values: Any) -> Binning:
        return rename_bin(self.editor.binning, values["bin"], values["name"])


EDITS: dict[str, type[EditForm]] = {
    "cuts": CutsForm,
    "snap": SnapForm,
    "merge": MergeForm,
    "move": MoveForm,
    "rename": RenameForm,
}


class BinAgainForm(BinSettingsForm):
    """Starts from the settings that last found the column's bins."""

    def __init__(self, data: Any, editor: BinEditor) -> None:
        feature, stored = editor.feature, editor.limits.model_dump() if editor.limits else {}
        special = ", ".join(map(feature.show, feature.special))
        super().__init__(data, initial=initial_from(stored) | {"special": special})
        self.target = editor.bins.target
        self.add_bin_settings()
        for name in ("min_category_rows", "many_values") if feature.has_order else ("monotonic",):
            del self.fields[name]
        if len(self.target.classes) != 2:
            del self.fields["woe_sign"]
        if feature.kind is Kind.NUMBER:
            about = gettext_lazy("Numbers such as -999 that are codes, not amounts.")
            self.fields["special"] = ValuesField(feature.kind, label=_("Special codes"), help_text=about)

    def clean(self) -> None:
        self.clean_params(self.target)
