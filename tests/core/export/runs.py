"""Running exports the way their users would."""

import json
import shutil
from datetime import datetime

import pyarrow as pa
import pytest

from trees.core.export import export


def module_of(model):
    module = {}
    exec(export(model, "python"), module)
    return module


def in_python(model, rows):
    score = module_of(model)["score"]
    return columns([score(row) for row in records(rows)])


def in_pmml(model, rows):
    if not shutil.which("java"):
        pytest.skip("pypmml needs Java")
    scorer = pytest.importorskip("pypmml").Model.fromString(export(model, "pmml"))
    # Blanks are left out, since pypmml's JSON reader takes a null boolean for false.
    given = [{name: cell for name, cell in row.items() if cell is not None} for row in records(rows)]
    found = columns(json.loads(scorer.predict(json.dumps(given, default=datetime.isoformat))))
    # A node's id is text in PMML.
    return {
        name: [*map(int, cells)] if name.startswith("rule_id") else cells for name, cells in found.items()
    }


def records(rows):
    return rows.to_pylist() if rows.num_columns else [{}] * len(rows)


def columns(results):
    return {name: [row[name] for row in results] for name in results[0]}


@pytest.fixture(params=["python", "pmml", "sqlite", "duckdb", "postgresql", "mysql"])
def run(request):
    """A function from a model and rows (an Arrow table, or a dict of lists) to the result columns."""
    if request.param in ("python", "pmml"):
        runner = {"python": in_python, "pmml": in_pmml}[request.param]
        return lambda model, rows: runner(model, pa.table(rows))
    database = request.getfixturevalue(request.param)
    return lambda model, rows: database.run(export(model, "sql", dialect=database.dialect), pa.table(rows))
