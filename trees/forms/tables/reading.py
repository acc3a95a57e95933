"""How a table's file is read."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from trees.core.base.i18n import _
from trees.core.ingest import ReadOptions, Report
from trees.core.ingest.options import ANSWERS, PER_COLUMN, SEPARATORS
from trees.core.ingest.report import Format
from trees.forms.settings import SettingsForm

_LAYOUT = ("encoding", "separator", "header_row")  # these decide which columns there are
_LINES = ("separator", "header_row", "long_rows", "skip_lines", "keep_lines")
_UNUSED = {
    "text": ["sheet"],
    "workbook": ["encoding", "separator"],
    "parquet": ["encoding", "sheet", *_LINES],
}
_SEPARATOR_NAMES = {mark: name for name, mark in SEPARATORS.items()}
_LIST_MARKS = r"[,;，；、]"


def _in_words(separator: str) -> str:
    names = {",": _("comma"), ";": _("semicolon"), "\t": _("tab"), "|": _("pipe"), " ": _("space")}
    return str(names.get(separator, separator))


class ReadingForm(SettingsForm):
    """An empty field is told from the file. Fields such as `types:age` hold one column's option."""

    options: ReadOptions

    def __init__(self, data: Any, *, earlier: ReadOptions, report: Report | None, format: Format) -> None:
        self.earlier = earlier
        self.sheet_read = earlier.sheet or (report and report.sheet)
        self.separator_name = report and _in_words(report.separator or "")
        initial = earlier.model_dump() | {
            "separator": _SEPARATOR_NAMES.get(earlier.separator or "", earlier.separator),
            "blanks": ", ".join(earlier.blanks),
            "skip_lines": _as_ranges(earlier.skip_lines),
            "keep_lines": _as_ranges(earlier.keep_lines),
        }
        super().__init__(data, initial=initial)
        if report and report.sheets:
            hint = _("Automatic") if earlier.sheet else _("Automatic: {name}").format(name=report.sheet)
            self.add_choice(ReadOptions, "sheet", report.sheets, hint)
        self.add_settings(ReadOptions, leave_out=[*PER_COLUMN, *_UNUSED.get(format, ["sheet", *_LINES])])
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
        return [self.cleaned_data["skip_lines"]]

    def clean_keep_lines(self) -> list[str]:
        return [self.cleaned_data["keep_lines"]]

    def clean(self) -> None:
        per_column = {name: dict(getattr(self.earlier, name)) for name in PER_COLUMN}
        for key, value in self.data.items():
            option, _colon, column = key.partition(":")
            if option in per_column and column:
                per_column[option][column] = value
        for name in ANSWERS:
            per_column[name].pop(self.data.get("forget"), None)
        chosen = {name: {c: v for c, v in values.items() if v} for name, values in per_column.items()}
        if options := self.settings(ReadOptions, **chosen):
            self.options = self._without_stale(options)

    def _without_stale(self, options: ReadOptions) -> ReadOptions:
        """What was said of one sheet, or of columns that are now cut otherwise, no longer holds."""
        changed = {name: value for name, value in options if value != getattr(self.earlier, name)}
        if "sheet" in changed and options.sheet != self.sheet_read:
            return ReadOptions.of(
                **{name: value for name, value in changed.items() if name not in PER_COLUMN}
            )
        if changed.keys().isdisjoint(_LAYOUT):
            return options
        return options.replace(**{name: {} for name in PER_COLUMN})


def _items(text: str) -> list[str]:
    return [item for item in map(str.strip, re.split(_LIST_MARKS, text)) if item]


def _as_ranges(lines: Iterable[int]) -> str:
    """Such as "2-5, 9"."""
    runs = groupby(enumerate(sorted({*lines})), lambda pair: pair[1] - pair[0])
    ends = ([line for _place, line in run] for _offset, run in runs)
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in ends)
