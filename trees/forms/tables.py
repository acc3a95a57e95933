"""How a table's file is read, and what its columns are for."""

import re
from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from trees.core.cuts import typed_cuts
from trees.core.errors import RulewoodError
from trees.core.explore.roles import in_order, moved_first
from trees.core.ingest import ReadOptions, Report
from trees.core.ingest.options import SEPARATORS
from trees.core.table import Kind, number_text
from trees.forms.settings import SettingsForm
from trees.forms.source import SourceForm

_PER_COLUMN = ("types", "case", "unreadable")
_LAYOUT = ("encoding", "separator", "header_row", "sheet")  # these decide which columns there are
_SEPARATOR_NAMES = {mark: name for name, mark in SEPARATORS.items()}
_LIST_MARKS = r"[,;，；、]"


class ReadingForm(SettingsForm):
    """An empty field is told from the file. Fields such as `types:age` hold one column's option."""

    options: ReadOptions

    def __init__(self, data: Any, *, earlier: ReadOptions, report: Report | None, is_text: bool) -> None:
        self.earlier = earlier
        self.separator_name = report and _SEPARATOR_NAMES.get(report.separator or "", report.separator)
        initial = earlier.model_dump() | {
            "separator": _SEPARATOR_NAMES.get(earlier.separator or "", earlier.separator),
            "blanks": ", ".join(earlier.blanks),
            "skip_lines": ", ".join(map(str, earlier.skip_lines)),
        }
        super().__init__(data, initial=initial)
        if report and report.sheets:
            self.add_choice(
                ReadOptions, "sheet", report.sheets, _("Automatic: {name}").format(name=report.sheet)
            )
        format = report.format if report else "text" if is_text else "workbook"
        unused = {
            "text": ["sheet"],
            "workbook": ["encoding", "separator"],
            "parquet": [*_LAYOUT, "long_rows"],
        }
        self.add_settings(ReadOptions, leave_out=[*_PER_COLUMN, *unused[format]])
        self._explain(report)

    def _explain(self, report: Report | None) -> None:
        choices = {
            "decimal": [(".", _("Point: 1,234.5")), (",", _("Comma: 1.234,5"))],
            "date_order": [("dmy", _("Day first")), ("mdy", _("Month first")), ("ymd", _("Year first"))],
        }
        for name, own in choices.items():
            self.fields[name].choices = [("", _("Automatic")), *own]  # type: ignore[attr-defined]
        for name in {"encoding", "separator", "header_row"} & {*self.fields}:
            found = getattr(report, name, None)
            hint = _("Automatic: {name}").format(name=_SEPARATOR_NAMES.get(str(found), found))
            attrs = self.fields[name].widget.attrs
            attrs["placeholder"] = _("Automatic") if found is None else hint
            if name != "header_row":
                attrs["list"] = f"{name}-choices"

    def clean_blanks(self) -> list[str]:
        return _items(self.cleaned_data["blanks"])

    def clean_skip_lines(self) -> list[str]:
        return _items(self.cleaned_data["skip_lines"].replace(" ", ","))

    def clean(self) -> None:
        per_column = {name: dict(getattr(self.earlier, name)) for name in _PER_COLUMN}
        for key, value in self.data.items():
            option, _colon, column = key.partition(":")
            if option in per_column and column:
                per_column[option][column] = value
        chosen = {name: {c: v for c, v in values.items() if v} for name, values in per_column.items()}
        if options := self.settings(ReadOptions, **chosen):
            same = all(getattr(options, name) == getattr(self.earlier, name) for name in _LAYOUT)
            self.options = options if same else options.replace(**{name: {} for name in _PER_COLUMN})


class RolesForm(SourceForm):
    """Adds each column's special codes, in fields such as `special:age`, and its `place` in the order."""

    def __init__(self, data: Any, **more: Any) -> None:
        super().__init__(data, setup={}, **more)
        self.fields["place"] = forms.Field(
            required=False, widget=forms.MultipleHiddenInput, initial=self.roles.get("order", ())
        )
        self.fields["everywhere"] = forms.CharField(
            required=False,
            label=_("Special codes for all columns"),
            help_text=_(
                "Numbers such as -999 that are codes, not amounts. Each column that has one gets it."
            ),
        )

    def rows(self) -> list[dict[str, Any]]:
        """The columns as the page lists them."""
        ticked = set(self["columns"].value())
        return [
            {
                "name": name,
                "kind": self.table[name].kind,
                "used": name in ticked,
                "codes": self._codes_text(name),
            }
            for name in in_order(self["place"].value(), self.table)
        ]

    def _codes_text(self, name: str) -> str:
        stored = ", ".join(map(number_text, self.roles.get("special", {}).get(name, ())))
        return self.data.get(f"special:{name}", stored)

    def clean(self) -> None:
        try:
            special = dict(self._special())
        except RulewoodError as error:
            raise forms.ValidationError(str(error)) from None
        order = moved_first([row["name"] for row in self.rows()], self.table)
        self.roles = self.roles | {"special": special, "order": order}
        super().clean()

    def _special(self) -> Iterable[tuple[str, list[float]]]:
        common = typed_cuts(self.cleaned_data.get("everywhere", ""))
        with_roles = {self.cleaned_data.get(role) for role in ("target", "weight", "split_by")}
        for column in self.table:
            if column.kind is Kind.NUMBER:
                held = [c for c in common if column.name not in with_roles and (column.values == c).any()]
                if codes := {*typed_cuts(self._codes_text(column.name)), *held}:
                    yield column.name, sorted(codes)


def _items(text: str) -> list[str]:
    return [item for item in map(str.strip, re.split(_LIST_MARKS, text)) if item]
