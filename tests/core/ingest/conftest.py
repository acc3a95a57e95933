import csv
import io

import pytest

from trees.core.ingest import Limits, ReadOptions, read_table


@pytest.fixture
def write(tmp_path):
    def write(data):
        path = tmp_path / "upload"
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return path

    return write


@pytest.fixture
def read(write):
    def read(data, limits=None, **options):
        return read_table(write(data), ReadOptions.of(**options), limits=Limits(**limits or {}))

    return read


@pytest.fixture
def read_cells(read):
    """Read a file whose column x holds the cells."""

    def read_cells(cells, mark=",", name="x", **options):
        text = io.StringIO()
        csv.writer(text, delimiter=mark).writerows([[name, "y"], *([cell, "k"] for cell in cells)])
        return read(text.getvalue(), **options)

    return read_cells
