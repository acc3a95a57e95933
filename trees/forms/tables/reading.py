"""How a table's file is read."""

import re
from typing import Any

from django.utils.translation import gettext as _

from trees.core.ingest import ReadOptions, Report
from trees.core.ingest.options import SEPARATORS
from trees.forms.settings import SettingsForm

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


def _items(text: str) -> list[str]:
    return [item for item in map(str.strip, re.split(_LIST_MARKS, text)) if item]
