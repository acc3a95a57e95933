import csv
import io

import pytest

from trees.core.ingest import Limits, ReadOptions, read_for_scoring, read_table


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


@pytest.fixture
def score_as(read, write):
    """Read a file as a model of the training file would."""

    def score_as(training, data, scoring=None, **options):
        features = [column.feature for column in read(training, **options).table]
        return read_for_scoring(write(data), features, ReadOptions.of(**scoring or {}))

    return score_as
