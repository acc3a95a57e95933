"""Simplifying, mining and building within a budget."""

import pytest
from django.urls import reverse

from tests import datasets
from trees import storage
from trees.services.accounts import users

BUDGET = {"share": 10, "most": 8, "outcome": "decline", "default": "accept"}


@pytest.fixture
def mine(editor, work):
    def mine(table, target, **fields):
        columns = storage.table_of(table.current).names
        answer = editor.post(
            reverse("mine", args=[table.pk]), {"target": target, "columns": columns, **fields}
        )
        return work() if answer.status_code == 302 else answer

    return mine


def declined(client, model):
    return dict(client.get(model.get_absolute_url()).context["by_outcome"])["decline"]


def test_simplifying_makes_a_shorter_rule_set(editor, add_table, fit_tree, work):
    tree = fit_tree(add_table("credit-g"), algorithm="c45")
    editor.post(reverse("simplify", args=[tree.pk]))
    model = work().model
    rules = storage.content_of(model.current)
    assert (model.kind, model.snapshot, {*rules.outcomes}) == ("rules", tree.snapshot, {"good", "bad"})
    assert 0 < len(rules.rules) < storage.content_of(tree.current).n_leaves / 2
    assert "Accuracy (validation) is" in editor.get(model.get_absolute_url()).text


def test_mined_rules_are_listed_and_picked(editor, viewer, add_table, mine):
    table = add_table("credit-g")
    job = mine(table, "class", min_lift=1.8)
    lines = viewer.get(job.result_url).context["lines"]
    assert lines
    assert all(line["outcome"] == "bad" and line["samples"][0]["lift"] >= 1.8 for line in lines)
    shown = [viewer.get(url).context["listing"]["pages"].paginator.count for url in lines[1]["rows_urls"]]
    assert shown == [figures["rows"] for figures in lines[1]["samples"]]
    assert job.result_url in editor.get(reverse("mine", args=[table.pk])).text
    fields = {"keys": [1, 0], "into": "new", "outcome": "review"}
    picked = editor.post(reverse("pick_mined", args=[job.pk]), fields, follow=True).context["lines"]
    assert [line["conditions"] for line in picked[:2]] == [lines[1]["conditions"], lines[0]["conditions"]]
    assert picked[1]["samples"][1]["hits"] == lines[0]["samples"][1]


def test_a_run_that_finds_nothing_says_what_to_do(editor, add_table, mine):
    assert "Lower either" in editor.get(mine(add_table("credit-g"), "class", min_lift=9).result_url).text


@pytest.mark.parametrize("fields", [{"min_coverage": 51}, {"trees": 10**6}, {"validation": "kfold"}])
def test_bad_settings_stay_in_the_form(add_table, mine, fields):
    assert mine(add_table("credit-g"), "class", **fields).context["form"].errors.keys() == fields.keys()


def test_a_tenth_of_the_applicants_hold_two_fifths_of_the_defaults(editor, add_table, fit_tree, mine, work):
    """A fifth of hmeq's loans default, so a perfect tenth would catch half, and a random one a tenth."""
    table = add_table(datasets.path_of("hmeq.csv").read_text())
    tree = fit_tree(table, {"target": "BAD"})
    for name, origin in (("budget_rules", tree), ("budget_mined", mine(table, "BAD"))):
        editor.post(reverse(name, args=[origin.pk]), BUDGET)
        training, validation = declined(editor, work().model)
        assert all(0.08 < figures["coverage"] <= 0.1 for figures in (training, validation))
        assert training["caught"] > 0.4
        assert validation["caught"] > 0.4 - (0.4 * 0.6 / 357) ** 0.5  # the standard error, with 357 defaults


def test_a_policy_stands_between_one_cut_off_and_its_guide(editor, add_table, work):
    table = add_table(datasets.path_of("hmeq.csv").read_text())
    url = reverse("policy", args=[table.pk])
    editor.post(reverse("choose_target", args=[table.pk]), {"target": "BAD"})
    assert url in editor.get(table.get_absolute_url()).text
    editor.post(url, {"target": "BAD", "columns": storage.table_of(table.current).names})
    model = work().model
    page = editor.get(model.get_absolute_url())
    assert "The best single cut-off" in editor.get(reverse("rules_quality", args=[model.pk])).text
    policy, single, guide = (
        [[one["coverage"], one["caught"]] for one in model.current.report["yardsticks"][line]]
        for line in ("policy", "single", "guide")
    )
    plotted = [one["marks"][-1]["at"] for one in page.context["gains"]["series"]]
    assert plotted == [pytest.approx(samples[-1]) for samples in (policy, single, guide)]
    assert policy == [[one["coverage"], one["caught"]] for one in declined(editor, model)]
    assert policy[0][0] <= 0.1
    assert single[1][1] < policy[1][1]
    assert min(policy[1][1], guide[1][1]) > 0.38  # of at most a half
    assert model.current.provenance.untouched


def test_a_table_with_a_target_gets_a_policy_in_one_click(editor, add_table, work):
    editor.post(reverse("start_goal", args=[add_table("credit-g").pk]), {"goal": "policy"})
    model = work().model
    assert model.name == "Policy for class within 10%"
    assert 0.05 < declined(editor, model)[0]["coverage"] <= 0.1


def test_a_policy_is_built_again_from_its_own_settings(editor, add_table, work):
    table = add_table("wine")
    url, fields = reverse("policy", args=[table.pk]), {"columns": storage.table_of(table.current).names}
    fields |= {"target": "类别", "budget": 30}
    assert [*editor.post(url, fields).context["form"].errors] == ["event"]
    editor.post(url, fields | {"event": "琴酒"})
    model = work().model
    again = f"{url}?model={model.pk}"
    assert again in editor.get(model.get_absolute_url()).text
    form = editor.get(again).context["form"]
    assert (form["budget"].value(), form["event"].value()) == ("30", "琴酒")


def test_a_policy_through_the_api(editor, add_table, work):
    table, token = add_table("credit-g"), users.create_token(user=editor.user, name="test", can_write=True)
    asked = {"roles": {"target": "class"}, "params": {"budget": 0.2, "max_rules": 2}, "name": "Cut-offs"}
    answer = editor.post(
        f"/api/tables/{table.pk}/policy",
        asked,
        "application/json",
        headers={"Authorization": f"Bearer {token}"},
    )
    model = work().model
    assert (answer.status_code, model.name) == (202, "Cut-offs")
    assert 1 <= len(storage.content_of(model.current).rules) <= 2
    assert 0.1 < declined(editor, model)[0]["coverage"] <= 0.2


def test_a_numeric_target(editor, add_table, fit_tree, mine, work):
    table = add_table(datasets.path_of("cpu.csv").read_text())
    tree, job = fit_tree(table, {"target": "class"}), mine(table, "class")
    assert editor.post(reverse("simplify", args=[tree.pk])).status_code == 400
    editor.post(reverse("budget_rules", args=[tree.pk]), BUDGET | {"share": 20})
    assert all(one["coverage"] <= 0.2 < one["caught"] for one in declined(editor, work().model))
    mean = editor.get(job.result_url).context["lines"][0]["outcome"]
    page = editor.post(reverse("pick_mined", args=[job.pk]), {"keys": [0], "into": "new"}, follow=True)
    assert page.context["page"].content.outcomes[0] == mean


def test_many_classes_have_no_budget_until_one_is_the_event(editor, add_table, mine):
    job = mine(add_table("wine"), "类别")
    assert len({line["outcome"] for line in editor.get(job.result_url).context["lines"]}) == 3
    assert "choose an event" in editor.post(reverse("budget_mined", args=[job.pk]), BUDGET).text


def test_rules_carry_the_notes_of_their_rows(owner, add_table, fit_tree, work):
    tree = fit_tree(add_table("x,y\n" + "1,a\n9,b\n" * 20 + "5,\n"), {"target": "y"})
    owner.post(reverse("simplify", args=[tree.pk]))
    rules, note = work().model, "Left out 1 row with a blank “y”."
    assert owner.get(rules.get_absolute_url()).text.count(note) == 1
    owner.post(reverse("change_rule", args=[rules.pk]), {"number": 1, "outcome": "review", "rev": 1})
    page = owner.get(rules.get_absolute_url())
    assert (page.context["revision"].number, page.text.count(note)) == (2, 1)
