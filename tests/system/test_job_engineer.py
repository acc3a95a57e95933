"""From loans to production by the API and by the commands, as their pages say, beside pandas."""

import json
import re

import pandas as pd
import pytest

from tests import datasets, manual
from tests.databases import program
from tests.remote import Person
from tests.server import Server, environment
from tests.system.test_manual import Reader

SAMPLE = "rulewood sample applications --out loans.csv\n"
# Real loans go through the same scripts, under the sample's names for their amount and their date.
TABLES = {"applications": {}, "loans": {"loan_amount": "amount", "issue_month": "applied_on"}}
MARGINS = {"applications": 0.12, "loans": 0.02}  # so few real loans are bad that no rule would pay at 12%


def walk(page, folder, variables, name):
    text = (datasets.ROOT / "docs" / page).read_text("utf-8")
    lead = text.split("## From loans to production")[1].split("\n## ")[0]
    script = "".join(block.code for block in manual.blocks_in(lead))
    folder.mkdir()
    if TABLES[name]:
        assert SAMPLE in script
        script = script.replace(SAMPLE, "").replace("0.12 * amount", f"{MARGINS[name]} * amount")
        header, rows = datasets.path_of(f"{name}.csv").read_text("utf-8").split("\n", 1)
        header = ",".join(TABLES[name].get(column, column) for column in header.split(","))
        (folder / "loans.csv").write_text(f"{header}\n{rows}", "utf-8")
    Reader(folder, variables).sh(script)
    return folder


@pytest.fixture(scope="module", params=TABLES)
def table(request):
    datasets.path_of(f"{request.param}.csv")
    return request.param


@pytest.fixture(scope="module")
def ways(table, tmp_path_factory):
    """The folders that the two walkthroughs leave."""
    program("curl"), program("jq")
    folder = tmp_path_factory.mktemp("job")
    with Server(folder, workers=1) as server:
        token = Person(server.url).sign_up(server.setup_url).token
        variables = server.environment | {"RULEWOOD": server.url, "TOKEN": token, "no_proxy": "127.0.0.1"}
        by_api = walk("api.md", folder / "api", variables, table)
    return by_api, walk("command-line.md", folder / "commands", environment(folder / "none"), table)


def both(ways, name):
    return [json.loads((folder / name).read_text("utf-8")) for folder in ways]


def scores(folder, model):
    frame = pd.read_csv(folder / f"{model}-scores.csv", keep_default_na=False, na_values=[""])
    return frame.assign(applied_on=pd.to_datetime(frame.applied_on, format="mixed"))


def held_out(frame):
    """The days after the one that leaves closest to 30%."""
    before = frame.groupby("applied_on").size().cumsum() / len(frame)
    return frame[frame.applied_on > (before.iloc[:-1] - 0.7).abs().idxmin()]


@pytest.fixture
def profit(table):
    return lambda rows, declined: (rows.amount * rows.bad.map({0: MARGINS[table], 1: -0.6}))[~declined].sum()


def in_force(rows):
    return rows.grade.isin(["F", "G"]) | (rows.debt_to_income > 45)


@pytest.mark.parametrize("model", ["policy", "card"])
def test_both_ways_deliver_the_same_model(ways, model):
    by_api, by_commands = both(ways, f"{model}.json")
    assert by_api == by_commands
    assert len({(folder / f"{model}.sql").read_text("utf-8") for folder in ways}) == 1
    pd.testing.assert_frame_equal(*(scores(folder, model) for folder in ways))


def test_the_money_is_pandas(ways, profit):
    rows, points = (held_out(scores(ways[0], model)) for model in ("policy", "card"))
    old, new = in_force(rows), rows.prediction == "decline"
    assert 0 < new.mean() < 0.5
    for swap in both(ways, "swap.json"):
        cells = {
            (cell["a"], cell["b"]): (cell["rows"], cell["events"], cell["amount"]) for cell in swap["cells"]
        }
        sides = [flags.map({True: "decline", False: "accept"}) for flags in (old, new)]
        expected = {pair: (len(own), own.bad.sum(), own.amount.sum()) for pair, own in rows.groupby(sides)}
        assert {pair: figures for pair, figures in cells.items() if figures[0]} == expected
        assert swap["differences"]["profit"]["change"] == pytest.approx(profit(rows, new) - profit(rows, old))
    earned = [profit(rows, declined) for declined in (old, new, points.points <= 530)]
    by_api, by_commands = ([one["figures"] for one in own["models"]] for own in both(ways, "ranking.json"))
    for one in earned:
        assert pytest.approx(one) in [figures["profit"] for figures in by_api]
    assert sorted(map(json.dumps, by_api)) == sorted(map(json.dumps, by_commands))


def test_the_card_ranks_as_pandas_says(ways):
    rows = held_out(scores(ways[0], "card"))
    ranks, events = (-rows.points).rank(), rows.bad.sum()
    auc = (ranks[rows.bad == 1].sum() - events * (events + 1) / 2) / events / (len(rows) - events)
    for ranking in both(ways, "ranking.json"):
        assert pytest.approx(auc) in [one["figures"].get("auc") for one in ranking["models"]]
    for folder in ways:
        assert f"{auc:.3f}" in (folder / "card.html").read_text("utf-8")


def test_the_reports_set_the_policy_against_the_one_in_force(ways, profit):
    rows = held_out(scores(ways[0], "policy"))
    for folder in ways:
        figures = re.findall(r"\d[\d,]*\d", (folder / "policy.html").read_text("utf-8"))
        for declined in (in_force(rows), rows.prediction == "decline"):
            assert f"{profit(rows, declined):,.0f}" in figures


@pytest.mark.parametrize("model", ["policy", "card"])
def test_the_monitor_counts_each_month(ways, model):
    months = scores(ways[0], model).applied_on.dt.strftime("%Y-%m").value_counts().to_dict()
    by_api, by_commands = (one["periods"] for one in both(ways, f"{model}-monitor.json"))
    assert {one["period"]: one["rows"] for one in by_api} == months
    assert [one["psi"] for one in by_commands] == pytest.approx([one["psi"] for one in by_api])
