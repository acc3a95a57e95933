"""Writing the files that the tests read, and looking at what came of them."""

import io

import pytest
import xlsxwriter

from trees.core.ingest import Question


def values(column):
    return column.to_arrow().to_pylist()


def contents(table):
    return {column.name: (column.kind, values(column)) for column in table}


def workbook(**sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True, "default_date_format": "dd/mm/yy hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for position, row in enumerate(rows):
                sheet.write_row(position, 0, row)
    return data.getvalue()


def asked(read, *arguments, **options):
    with pytest.raises(Question) as raised:
        read(*arguments, **options)
    return raised.value


def parquet_of(frame):
    frame.to_parquet(data := io.BytesIO())
    return data.getvalue()
