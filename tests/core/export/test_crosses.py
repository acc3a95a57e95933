"""Crosses in files, code and reports."""

import json

import numpy as np
import pytest

from tests.core.binning.test_cross import messy, with_crosses
from tests.core.export.test_agreement import check
from trees.core.base.errors import RulewoodError
from trees.core.export import export, formats_for, load_model
from trees.core.verify import made_up_rows, verify


@pytest.fixture(scope="module")
def stored():
    bins = with_crosses(messy(0)[1], ("age", "town"), ("debt", "grade")).bins
    return export(bins.only(["age", "age × town", "debt × grade"]), "json")


def test_the_exports_agree_even_where_a_files_bins_overlap(stored, run):
    file = json.loads(stored)
    file["crosses"][0]["bins"][1]["conditions"] = [{"column": "age", "span": [30, 60], "blank": True}]
    file["crosses"][1]["bins"][1]["conditions"] = file["crosses"][1]["bins"][0]["conditions"]
    for model in map(load_model, (stored, json.dumps(file))):
        check(run, model, messy(1)[1].take(np.arange(150)).table)


def test_it_is_in_every_report_and_passes_verify(stored):
    model = load_model(stored)
    assert export(model, "json") == stored
    assert verify(model, made_up_rows(model)).ok
    for name, format in formats_for("bins").items():
        text = export(model, name)
        assert format.binary or "debt × grade" in text


@pytest.mark.parametrize(
    "damage",
    [
        lambda cross: cross.update(name="age"),
        lambda cross: cross.update(name=""),
        lambda cross: cross.update(columns=["age"]),
        lambda cross: cross.update(columns=["age", "town", "age"]),
        lambda cross: cross.update(columns=["age", "town", "other"]),
        lambda cross: cross.update(bins=cross["bins"][:1]),
        lambda cross: cross.update(bins=[]),
        lambda cross: cross["bins"][0].update(conditions=[]),
        lambda cross: cross["bins"][0].update(woe=None),
        lambda cross: cross["bins"][0].update(sums=[1]),
        lambda cross: cross["bins"][0].update(label=cross["bins"][1]["label"]),
        lambda cross: cross["bins"][0]["conditions"][0].update(include=["a town"]),
    ],
)
def test_a_damaged_cross_is_refused(stored, damage):
    file = json.loads(stored)
    damage(file["crosses"][0])
    with pytest.raises(RulewoodError, match="damaged"):
        load_model(json.dumps(file))
