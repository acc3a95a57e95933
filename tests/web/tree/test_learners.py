"""Comparing learners by the API and by the command, on a table whose answer is known."""

import re

import numpy as np
import pandas as pd
from django.core.management import call_command

from tests.web.test_api import Program

# The answer is whether the two columns differ, with the first leaning enough to be split on.
FRAME = pd.DataFrame(np.random.default_rng(0).choice(["p", "q"], (600, 2), p=[0.7, 0.3]), columns=["a", "b"])
FRAME["y"] = np.where(FRAME.a == FRAME.b, "same", "other")
ENSEMBLES = {"Boosted C5.0", "Random forest", "Gradient boosting"}


def test_the_api_gives_each_learners_leaves_and_figures(editor, add_table, fit_tree, work):
    model, api = fit_tree(add_table(FRAME.to_csv(index=False)), {"target": "y"}), Program(editor)
    started = api.send(f"/api/models/{model.pk}/revisions/latest/learners")
    work()
    found = {
        one["name"]: one for one in api.get(f"/api/jobs/{started.json()['id']}").json()["result"]["models"]
    }
    assert {name for name, one in found.items() if one["leaves"] is None} == ENSEMBLES
    assert [found[name]["leaves"] for name in ("ID3", "C4.5", "CART")] == [4, 4, 4]
    assert {one["figures"]["auc"] for one in found.values()} == {1}


def test_the_command_prints_them_as_a_table(tmp_path, capsys):
    FRAME.to_csv(tmp_path / "t.csv", index=False)
    call_command("fit", str(tmp_path / "t.csv"), "--target", "y", "--holdout", "0.25", "--learners")
    basis, _blank, head, *lines = capsys.readouterr().out.splitlines()
    titles = re.split(r"\s{2,}", head.strip())
    found = {
        name: dict(zip(titles, cells, strict=True))
        for name, *cells in (re.split(r"\s{2,}", one) for one in lines)
    }
    assert "25%" in basis
    assert {name for name, one in found.items() if one["Leaves"] == "–"} == ENSEMBLES
    assert [found[name]["Leaves"] for name in ("ID3", "C4.5", "CART")] == ["4", "4", "4"]
    assert {one["AUC"] for one in found.values()} == {"1.0000"}
