"""Editing and making models by the API and by the commands: the same model, with pandas' counts."""

import json
from importlib import import_module

import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.core.management.base import CommandError
from django.test import Client
from django.urls import reverse

from tests import datasets
from tests.web.test_api import Program
from trees.core.edits import ACTIONS

LOANS = datasets.frame("applications").iloc[::8].drop(columns="application_id").reset_index(drop=True)
LOANS["sample"] = ["test" if row % 4 == 0 else "train" for row in LOANS.index]
TRAINING = LOANS[LOANS["sample"] == "train"]
ROUTES = {"tree": "fit", "rules": "policy", "bins": "bin", "scorecard": "scorecard"}
EDITS = {
    "tree": [
        {"action": "split", "node": 1, "column": "income", "cuts": [30000, 60000]},
        {"action": "split", "node": 2, "column": "purpose", "groups": [["car", "study"]], "blanks": 1},
        {"action": "regrow", "node": 2, "depth": 1},
        {"action": "split", "node": 1, "column": "debt_to_income"},
        {"action": "split", "node": 3, "column": "amount", "cuts": [10010.5]},
        {"action": "round"},
        {"action": "name", "rule": 1, "name": "First"},
        {"action": "prune", "node": 2},
        {"action": "prune", "alpha": 0.0005},
        {"action": "prune", "leaves": 1},
    ],
    "rules": [
        {"action": "add_rule", "when": "income <= 30010.5 and channel = 'web'", "outcome": "review"},
        {"action": "round"},
        {"action": "move_rule", "rule": 2, "to": 1},
        {"action": "change_rule", "rule": 1, "when": "inquiries >= 4"},
        {"action": "change_rule", "rule": 1, "outcome": "refer"},
        {"action": "remove_rule", "rule": 2},
    ],
    "bins": [
        {"action": "cuts", "term": "income", "cuts": [30010, 50000, 70000]},
        {"action": "snap", "term": "income"},
        {"action": "merge", "term": "income", "bins": [1, 2]},
        {"action": "move", "term": "card_use", "blanks": True, "to": 1},
        {"action": "move", "term": "purpose", "values": ["car"]},
        {"action": "rename", "term": "income", "bin": 1, "name": "Low"},
        {"action": "bin_again", "term": "amount", "params": {"method": "quantile", "max_bins": 3}},
        {"action": "cross", "first": "grade", "second": "card_use", "params": {"max_bins": 3}},
        {
            "action": "cross",
            "first": "card_use",
            "second": "grade",
            "params": {"max_bins": 6, "min_share": 0.2},
        },
        {"action": "rule_term", "when": "inquiries > 2 and card_use > 70", "name": "Stretched"},
        {"action": "rule_term", "when": "inquiries > 1 and card_use > 70", "name": "Stretched"},
        {"action": "drop", "term": "region"},
        {"action": "keep", "terms": ["grade", "card_use", "open_accounts"]},
        {"action": "choose"},
    ],
    "scorecard": [
        {"action": "points", "term": "card_use", "bin": 1, "points": 7},
        {"action": "scale", "pdo": 40},
        {"action": "fit_points", "term": "card_use"},
        {"action": "reason", "term": "card_use", "text": "Cards near their limit"},
        {"action": "cuts", "term": "card_use", "cuts": [40.2, 70]},
        {"action": "round", "share": 0.2},
        {"action": "drop", "term": "card_use"},
        {"action": "add", "term": "card_use"},
    ],
}


class Both:
    """One table, in the app and as a file."""

    def __init__(self, api, work, table, folder, capture):
        self.api, self.work, self.table, self.folder, self.capture = api, work, table, folder, capture

    def post(self, route, **body):
        """With the finished job in place of one that was started."""
        answer = self.api.send(f"/api{route}", **body)
        assert answer.status_code < 300, answer.text
        if answer.status_code == 202:
            job = self.work()
            assert job.state == "done", job.error
            return self.api.get(f"/api/jobs/{answer.json()['id']}").json()
        return answer.json()

    def command(self, name, *words):
        command = import_module(f"trees.management.commands.{name}").Command()
        self.capture.readouterr()
        command.handle(**vars(command.create_parser("rulewood", name).parse_args([*map(str, words)])))
        return self.capture.readouterr().out

    def on_file(self, name, *words, out):
        self.command(name, *words, "--split-by", "sample", "--out", out)
        return json.loads((self.folder / out).read_text("utf-8"))

    def build(self, kind):
        """The revision's route. The file is KIND.json."""
        how = ROUTES[kind]
        route = latest(self.post(f"{self.table}/{how}", recommended=True)["model"])
        made = self.on_file(how, "loans.csv", "--target", "bad", "--recommended", out=f"{kind}.json")
        assert made == self.stored(route)
        return route

    def stored(self, route):
        return json.loads(self.api.get(f"/api{route}/export/json").getvalue())

    def items(self, route):
        return self.api.get(f"/api{route}").json()["items"]


def latest(model):
    return f"/models/{model}/revisions/latest"


@pytest.fixture
def both(editor, work, add_table, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    LOANS.to_csv("loans.csv", index=False)
    table = add_table(LOANS.to_csv(index=False))
    both = Both(Program(editor), work, f"/tables/{table.pk}", tmp_path, capsys)
    both.post(f"{both.table}/roles", target="bad", split_by="sample")
    return both


def words_of(action):
    fields = {name: value for name, value in action.items() if name != "action"}
    return action["action"], *(f"{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in fields.items())


def test_every_action_is_tried():
    assert {edit["action"] for edits in EDITS.values() for edit in edits} == ACTIONS.keys()


@pytest.mark.parametrize("kind", EDITS)
def test_each_edit_changes_the_model_in_the_same_way(both, kind):
    route, file = both.build(kind), f"{kind}.json"
    for step, action in enumerate(EDITS[kind]):
        before = both.stored(route)
        both.post(f"{route}/edits", **action)
        edited = both.on_file("edit", file, "loans.csv", *words_of(action), out=(file := f"{step}.json"))
        assert edited == both.stored(route), action
        assert edited != before, action


def test_edits_count_what_pandas_counts(both):
    tree, bins = both.build("tree"), both.build("bins")
    both.post(f"{tree}/edits", action="split", node=0, column="purpose", groups=[["car"], ["study"]])
    named = [(TRAINING.purpose == name).sum() for name in ("car", "study")]
    assert [rule["rows"] for rule in both.items(f"{tree}/rules")] == [*named, len(TRAINING) - sum(named)]
    both.post(f"{bins}/edits", action="cuts", term="income", cuts=[30000, 50000, 70000])
    both.post(f"{bins}/edits", action="merge", term="income", bins=[2, 3])
    middle = [one for one in both.items(f"{bins}/rules") if one["term"] == "income"][1]
    inside = LOANS[LOANS.income.between(30000, 70000, inclusive="right")].groupby("sample").bad
    assert [middle["validation_rows"], middle["rows"]] == inside.size().tolist()
    assert [middle["validation_rates"]["1"], middle["rates"]["1"]] == pytest.approx(inside.mean().tolist())


def test_a_written_rule_is_exported_as_it_is_counted(both):
    route = latest(both.post(f"{both.table}/rules")["id"])
    both.post(f"{route}/edits", action="add_rule", when="inquiries >= 3 and income < 50000")
    rows = ((TRAINING.inquiries >= 3) & (TRAINING.income < 50000)).sum()
    assert both.items(f"{route}/rules")[0]["rows"] == rows
    assert both.post(f"{route}/verify")["result"]["ok"]
    both.on_file("mine", "loans.csv", "--target", "bad", "--by-hand", out="empty.json")
    when = "when=inquiries >= 3 and income < 50000"
    assert both.on_file("edit", "empty.json", "loans.csv", "add_rule", when, out="a.json") == both.stored(
        route
    )


def test_what_is_made_from_a_tree_is_the_same(both):
    tree, source = both.build("tree"), ("tree.json", "loans.csv")
    picked = both.post(f"{tree}/pick", ids=[4, 1], outcome="decline")["id"]
    assert both.on_file("rules", *source, "--pick", 4, 1, out="a.json") == both.stored(latest(picked))
    chosen = both.post(f"{tree}/budget", budget=0.2)["model"]
    assert both.on_file("rules", *source, "--budget", 0.2, out="b.json") == both.stored(latest(chosen))
    simple = both.post(f"{tree}/simplify")["model"]
    assert both.on_file("rules", *source, "--simplify", out="c.json") == both.stored(latest(simple))
    cuts = both.on_file("bin", "loans.csv", "--target", "bad", "--tree", "tree.json", out="d.json")
    assert cuts == both.stored(latest(both.post(f"{tree}/bins")["model"]))
    root = both.command("rules", *source, "--split-by", "sample").splitlines()[1].split()
    assert root[:4] == [
        "0",
        f"{len(TRAINING):,}",
        f"{TRAINING.bad.mean():.1%}",
        f"{len(LOANS) - len(TRAINING)}",
    ]
    assert len(pd.read_csv(ContentFile(both.api.get(f"/api{tree}/rows?node=0").getvalue()))) == len(TRAINING)


def test_mined_rules_and_a_cut_off_make_the_same_set(both):
    job = f"/jobs/{both.post(f'{both.table}/mine')['id']}"
    both.on_file("mine", "loans.csv", "--target", "bad", out="mined.json")
    rules = both.post(f"{job}/pick", ids=[2, 1], outcome="decline")["id"]
    assert both.on_file("rules", "mined.json", "loans.csv", "--pick", 2, 1, out="a.json") == both.stored(
        latest(rules)
    )
    both.post(f"{both.build('scorecard')}/cut-off", cut_off=540, outcome="review", into=rules)
    flags = "--cut-off", 540, "--outcome", "review", "--into", "a.json"
    made = both.on_file("rules", "scorecard.json", "loans.csv", *flags, out="b.json")
    assert made["rules"] == both.stored(latest(rules))["rules"]


def test_a_policy_on_top_is_the_same(both):
    both.post(f"{both.table}/in-force", policy={"formula": "late_payments > 0"})
    route = latest(both.post(f"{both.table}/policy", on_top=True)["model"])
    flags = "--target", "bad", "--on-top", "--champion-formula", "late_payments > 0"
    assert both.on_file("policy", "loans.csv", *flags, out="a.json") == both.stored(route)
    assert sum(rule["rows"] for rule in both.items(f"{route}/rules")) == (TRAINING.late_payments == 0).sum()


def test_a_contact_list_holds_the_riskier_rows(both):
    tree = both.build("tree")
    both.post(f"{tree}/edits", action="split", node=0, column="late_payments", cuts=[0])
    both.on_file(
        "edit", "tree.json", "loans.csv", "split", "node=0", "column=late_payments", "cuts=0", out="a.json"
    )
    assert [one["above_average"] for one in both.items(f"{tree}/segments")] == [True, False]
    assert both.api.post(f"/api{tree}/list").status_code == 202
    by_api = both.api.get(f"/api/jobs/{both.work().pk}/file").getvalue().decode("utf-8-sig")
    for text in (by_api, both.command("segments", "a.json", "loans.csv")):
        assert (
            pd.read_csv(ContentFile(text)).income.tolist() == LOANS[LOANS.late_payments > 0].income.tolist()
        )
    assert "takes no JSON" in both.api.send(f"/api{tree}/list", max_rows=7).json()["error"]
    assert both.api.post(f"/api{tree}/list", {"max_rows": 7}).status_code == 202
    by_api = both.api.get(f"/api/jobs/{both.work().pk}/file").getvalue().decode("utf-8-sig")
    for text in (by_api, both.command("segments", "a.json", "loans.csv", "--max-rows", 7)):
        assert (pd.read_csv(ContentFile(text)).late_payments > 0).tolist() == [True] * 7


@pytest.mark.parametrize(
    ("goal", "how"), [("tree", "fit"), ("bins", "bin"), ("policy", "policy"), ("scorecard", "scorecard")]
)
def test_a_pages_one_click_gives_the_recommended_model(both, editor, add_table, goal, how):
    offers = LOANS.drop(columns="sample").rename(columns={"bad": "responded"})
    offers.to_csv("offers.csv", index=False)
    table = add_table(offers.to_csv(index=False))
    both.post(f"/tables/{table.pk}/roles", target="responded")
    editor.post(reverse("start_goal", args=[table.pk]), {"goal": goal})
    on_page = both.stored(latest(both.work().model_id))
    assert both.stored(latest(both.post(f"/tables/{table.pk}/{how}", recommended=True)["model"])) == on_page
    both.command(how, "offers.csv", "--target", "responded", "--recommended", "--out", "a.json")
    assert json.loads((both.folder / "a.json").read_text("utf-8")) == on_page


def test_an_edit_finds_a_plain_holdout_again(both):
    both.command("fit", "loans.csv", "--target", "bad", "--holdout", 0.2, "--out", "a.json")
    assert "(2,000 rows" in both.command("edit", "a.json", "loans.csv", "prune", "leaves=1")  # of 2,500


def test_a_tree_that_dropped_rows_is_edited_on_the_rest(both):
    both.on_file("fit", "loans.csv", "--target", "bad", "--missing", "drop", out="a.json")
    flags = "--split-by", "sample", "--set", "missing=drop"
    printed = both.command("edit", "a.json", "loans.csv", "prune", "leaves=1", *flags)
    assert f"({len(TRAINING.dropna()):,} rows" in printed


@pytest.mark.parametrize("flags", [(), ("--split-by", "sample")])
def test_a_policy_on_top_of_a_champion_is_edited_on_the_rows_let_through(both, flags):
    flags = *flags, "--champion-formula", "late_payments > 0"
    both.command("policy", "loans.csv", "--target", "bad", "--on-top", *flags, "--out", "a.json")
    printed = both.command("edit", "a.json", "loans.csv", "add_rule", "when=late_payments > 0", *flags)
    assert "(0 rows" in printed


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ({"action": "merge", "term": "card_us", "bins": [1, 2]}, "Did you mean “card_use”"),
        ({"action": "merge", "term": "card_use", "bins": [0, 1]}, "numbered from 1 to"),
        ({"action": "points", "term": "card_use", "bin": 99, "points": 1}, "There is no bin 99"),
        ({"action": "prune", "node": 1}, "of the kind tree"),
        ({"action": "cuts", "term": "card_use", "cuts": ["many"]}, "“many” is not a number"),
        ({"action": "scale", "pdo": 0}, "pdo cannot be"),
        ({"action": "add", "term": "card_use"}, "on the card already"),
    ],
)
def test_a_mistake_gets_the_same_words(both, action, cause):
    answer = both.api.send(f"/api{both.build('scorecard')}/edits", **action)
    assert (answer.status_code, cause in answer.json()["error"]) == (400, True), answer.text
    with pytest.raises(CommandError, match=cause):
        both.on_file("edit", "scorecard.json", "loans.csv", *words_of(action), out="a.json")


def test_a_command_refuses_rows_that_did_not_train_the_model(both):
    both.build("rules")
    with pytest.raises(CommandError, match="not the rows that the model was fitted on"):
        both.command("edit", "rules.json", "loans.csv", "remove_rule", "rule=1")


def test_another_algorithms_setting_is_refused(both):
    answer = both.api.send(f"/api{both.table}/fit", params={"alpha_split": 0.01})
    assert "alpha_split is a setting of the algorithm chaid" in answer.json()["error"]
    with pytest.raises(CommandError, match="winnow is a setting of the algorithm c50"):
        both.command("fit", "loans.csv", "--target", "bad", "--winnow")


def test_history_publishing_and_links(both, team):
    route = both.build("rules")
    model, first = route.removesuffix("/revisions/latest"), both.stored(route)
    both.post(f"{route}/publish")
    both.post(f"{route}/edits", action="remove_rule", rule=1)
    second = both.stored(route)
    assert both.api.send(f"/api{model}/revisions/1/edits", action="remove_rule", rule=1).status_code == 409
    for step, expected in (("latest/undo", first), ("latest/redo", second), ("1/restore", first)):
        both.post(f"{model}/revisions/{step}")
        assert both.stored(route) == expected
    assert both.post(f"{model}/withdraw")["published"] is None
    link = both.post(f"{route}/link", title="For the committee")
    assert "For the committee" in Client().get(link["path"]).text
    assert both.api.send(f"/api{model}/links/{link['id']}/revoke").status_code == 204
    assert (Client().get(link["path"]).status_code, both.items(f"{model}/links")) == (404, [])
    file = ContentFile((both.folder / "rules.json").read_bytes(), "mine.json")
    imported = both.api.post(f"/api/teams/{team.pk}/models", {"file": file}).json()["id"]
    assert both.post(f"/models/{imported}/describe", description="From a file")["name"] == "mine"
    measured = both.post(f"{latest(imported)}/measure", table=both.table.split("/")[-1])["id"]
    assert both.stored(latest(measured))["rules"] == first["rules"]


def test_steps_derive_columns_and_bins_are_applied(both):
    bins = both.build("bins")
    both.post(f"{bins}/edits", action="cuts", term="income", cuts=[50000])
    steps = {
        "band": {"kind": "binned", "column": "income", "model": bins.split("/")[2]},
        "way": {"kind": "group", "column": "channel", "groups": {"web": "online"}, "others": "in person"},
    }
    for name, step in steps.items():
        made = both.post(f"{both.table}/derive", name=name, step=step)["columns"][-1]
        assert (made["name"], made["distinct"]) == (name, 2)
    file = both.api.get(both.post(f"{bins}/apply", output="index")["file"]).getvalue()
    assert pd.read_csv(ContentFile(file)).income_index.tolist() == (LOANS.income > 50000).astype(int).tolist()
