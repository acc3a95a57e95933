"""Swap sets and the policy in force, through pages and the API."""

import io

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from tests.core.swap.test_swap import applications, figures, recount
from tests.web.swap.conftest import FRAME
from trees import storage
from trees.core.data.conditions import Condition
from trees.core.scorecard.params import CardParams
from trees.core.scoring import score
from trees.models import SavedModel
from trees.services.accounts import users
from trees.services.library import trash
from trees.services.library.champions import Champion
from trees.services.library.source import Source
from trees.services.rules import set_edits
from trees.services.scorecard import building
from trees.services.swap import in_force
from trees.storage import bounds

IN = FRAME[FRAME.age >= 20].astype({"bad": float})
FORMULA = {"against": "formula", "formula": "y > 0.7"}


def page(client, model, route="swap", **asked):
    answer = client.get(reverse(route, args=[model.pk]), asked)
    assert answer.status_code == 200
    return answer


def downloaded(answer):
    return pd.read_csv(io.BytesIO(answer.getvalue()))


def test_all_rows_equal_a_recount_and_come_with_a_warning(viewer, rules):
    shown = page(viewer, rules, **FORMULA, rows="all").context
    assert figures(shown["swap"].sets["swapped_in"]) == pytest.approx(
        recount(IN[(IN.y > 0.7) & (IN.x <= 0.8)])
    )
    assert "learned from" in shown["warnings"][0]
    [(retired, _words)] = shown["retired"]
    assert figures(retired) == pytest.approx(recount(IN[IN.x > 0.8]))


def test_held_out_rows_are_the_default_and_can_be_fetched(viewer, rules):
    shown = page(viewer, rules, **FORMULA).context
    assert shown["warnings"] == []
    held = FRAME.loc[Source.of(rules).parts().validation_rows]
    rows = downloaded(page(viewer, rules, "swap_rows_file", **FORMULA, cell="swapped_out"))
    assert rows.bad.notna().sum() == ((held.y <= 0.7) & (held.x > 0.8)).sum()
    assert figures(shown["swap"].sets["swapped_out"]) == pytest.approx(recount(rows))
    assert ({*rows.champion}, {*rows.challenger}) == ({"accept"}, {"decline"})
    listing = page(viewer, rules, "swap_rows", **FORMULA, cell="swapped_out").context["listing"]
    assert listing["pages"].paginator.count == len(rows)
    assert viewer.get(reverse("swap_rows", args=[rules.pk]), FORMULA | {"cell": "9"}).status_code == 400


def test_a_large_table_gives_its_rows_by_a_job(viewer, rules, work, monkeypatch):
    asked = FORMULA | {"cell": "kept"}
    at_once = page(viewer, rules, "swap_rows_file", **asked).getvalue()
    monkeypatch.setattr(bounds, "SMALL", 10)
    assert viewer.get(reverse("swap_rows_file", args=[rules.pk]), asked).status_code == 302
    assert work().file.read() == at_once


def test_a_column_is_asked_about_and_then_remembered(owner, table, rules):
    url, column = reverse("in_force", args=[table.pk]), {"against": "column", "column": "past"}
    for answer in (page(owner, rules, **column), owner.post(url, column)):
        assert "Say which of “A”, “R” mean decline." in answer.text
        assert 'name="declines" value="R"' in answer.text
    lines = owner.post(url, column | {"declines": "R"}, follow=True).context["lines"]
    assert {line["outcome"]: line["rows"] for line in lines} == IN.past.value_counts().to_dict()
    share, caught = (own[IN.past == "R"].sum() / own.sum() for own in (IN.w, IN.w * IN.bad))
    said = f"It gives “R” to {share:.1%} of the rows, which hold {caught:.1%} of the events."
    assert said in owner.get(url).text
    assert page(owner, rules).context["swap"].sets == page(owner, rules, **FORMULA).context["swap"].sets
    source = Source.of(SavedModel.objects.get())
    assert in_force.on(source).flagged[1].tolist() == (FRAME.y[source.parts().validation_rows] > 0.7).tolist()
    owner.post(url, {"clear": ""})
    assert "swap" not in page(owner, rules).context


def test_ticks_do_not_pass_to_another_champion(viewer, rules):
    stale = {"against": "column", "column": "month", "declines": "1", "declines_of": "column:other"}
    assert page(viewer, rules, **stale).context["swap"].questions


def test_a_mistaken_formula_is_kept_and_explained(viewer, rules):
    text = page(viewer, rules, against="formula", formula="lone > 7").text
    assert "lone &gt; 7" in text
    assert "Did you mean" in text


def test_a_revision_stays_in_force_whatever_edits_follow(owner, table, rules):
    owner.post(reverse("in_force", args=[table.pk]), {"against": f"rules:{rules.pk}"})
    set_edits.add(rules.current, [((Condition.of("y", (0.9, np.inf)),), "decline")], user=owner.user)
    sets = page(owner, rules, rows="all").context["swap"].sets
    assert (sets["swapped_in"].rows, sets["swapped_out"].rows) == (0, ((IN.y > 0.9) & (IN.x <= 0.8)).sum())
    assert page(owner, rules).context["warnings"][0].startswith("Challenger: ")


def test_a_champion_that_learned_on_these_rows_is_named(viewer, rules, make_rules):
    same, other = make_rules("y", 0.7), make_rules("y", 0.7, split_seed=1)
    assert page(viewer, rules, against=f"rules:{same.pk}").context["warnings"] == []
    [warning] = page(viewer, rules, against=f"rules:{other.pk}").context["warnings"]
    assert warning.startswith("Champion: The validation rows are not an untouched test")


def test_another_teams_model_is_no_champion(stranger, add_table, rules):
    theirs = add_table("play_ball", by=stranger)
    assert (
        stranger.post(reverse("in_force", args=[theirs.pk]), {"against": f"rules:{rules.pk}"}).status_code
        == 404
    )
    with pytest.raises(ValueError, match="no longer exists"):
        in_force.put(theirs, Champion.of(model=rules.pk), user=stranger.user)


def test_a_scorecard_with_a_cut_off_on_either_side(owner, table, rules, work):
    building.start_card(Source.of(rules), CardParams.of(), user=owner.user)
    card = work().model
    points = (
        score(storage.content_of(card.current), storage.table_of(table.current)).results["points"].to_numpy()
    )
    cut = int(np.median(points))
    only_card = ((points[IN.index] <= cut) & (IN.x <= 0.8)).sum()
    swap = page(owner, card, against=f"rules:{rules.pk}", own_cut_off=cut, rows="all").context["swap"]
    assert swap.sets["swapped_out"].rows == only_card > 0
    swap = page(owner, rules, against=f"scorecard:{card.pk}", cut_off=cut, rows="all").context["swap"]
    assert swap.sets["swapped_in"].rows == only_card
    assert "cut_off" in page(owner, rules, against=f"scorecard:{card.pk}").context["form"].errors


def test_a_tree_with_one_answer_is_led_to_outcomes(owner, table, rules, fit_tree):
    tree = fit_tree(table, algorithm="cart", prune="none", max_depth=1, min_samples_leaf=800)
    assert reverse("leaf_outcomes", args=[tree.pk]) in page(owner, tree, **FORMULA).text
    assert "decides all rows alike" not in page(owner, rules, **FORMULA).text


def test_a_second_table_validates_with_its_own_rows(viewer, table, add_table, fit_tree):
    later = applications(1, 800).round(3)
    second = add_table(later.assign(past="A").astype({"bad": "Int64"}).to_csv(index=False))
    tree = fit_tree(table, second=second, algorithm="cart")
    sets = page(viewer, tree, **FORMULA).context["swap"].sets
    accepted, expected = (
        (sets["kept"], sets["swapped_out"]),
        recount(later[(later.age >= 20) & (later.y <= 0.7)]),
    )
    for name in ("rows", "unknown", "events", "amount"):
        assert sum(getattr(cell, name) for cell in accepted) == pytest.approx(expected[name])


def test_trees_without_held_out_rows_or_without_decisions(viewer, table, fit_tree):
    shown = page(
        viewer, fit_tree(table, validation={"validation": "kfold"}, algorithm="cart"), **FORMULA
    ).context
    assert (len(shown["swap"].cohort), len(shown["warnings"])) == (len(IN), 1)
    regression = fit_tree(table, {"target": "loan"}, algorithm="cart", max_depth=2)
    assert "make decisions" in page(viewer, regression, **FORMULA).context["problem"]


def test_a_formula_may_name_a_column_that_was_derived_later(owner, table, rules):
    url = reverse("derive", args=[table.pk])
    assert owner.post(f"{url}?kind=formula", {"formula": "y * 10", "name": "tenfold"}).status_code == 302
    later = page(owner, rules, against="formula", formula="tenfold > 7.0001").context["swap"]
    assert later.sets == page(owner, rules, **FORMULA).context["swap"].sets


def test_the_pages_in_chinese(owner, table, rules):
    owner.defaults["HTTP_ACCEPT_LANGUAGE"] = "zh-CN"
    swap = page(owner, rules, **FORMULA, rows="all").context["swap"]
    assert swap.cells["拒绝", "accept"].rows == ((IN.y > 0.7) & (IN.x <= 0.8)).sum()
    assert "profit" in swap.differences
    assert "哪些结果表示拒绝" in page(owner, rules, against="column", column="past").text


def test_rules_on_top_see_only_what_is_let_through(owner, table, make_rules, work):
    base = make_rules("x", 0.9)
    in_force.put(table, Champion.of(model=base.pk), user=owner.user)
    fields = {"target": "bad", "event": "1", "weight": "w", "columns": ["x", "y"], "on_top": "on"}
    assert owner.post(reverse("policy", args=[table.pk]), fields).status_code == 302
    model = work().model
    found = storage.content_of(model.current)
    trained = FRAME.loc[Source.of(base).parts().training_rows]
    assert found.counts.rows.sum() == (trained.x <= 0.9).sum()
    assert "on top of" in page(owner, model, "rules").text
    for format in ("sql", "sas", "python", "pmml", "text", "markdown", "csv"):
        own, under = (owner.get(reverse("export_file", args=[one.pk, format])) for one in (model, base))
        assert f"That policy is “{base.name}" in own.getvalue().decode().replace(" */\n/* ", " ")
        assert b"on top of" not in under.getvalue()
    hit = found.assign(storage.table_of(table.current))[IN.index] < len(found.rules)
    added = IN[hit & (IN.x <= 0.9)]
    shown = page(owner, model, rows="all").context
    assert shown["swap"].sets["swapped_in"].rows == 0
    assert figures(shown["swap"].sets["swapped_out"]) == pytest.approx(recount(added))
    assert 0 < sum(line.rows for line, _words in shown["retired"]) <= len(added)

    trash.put(base, user=owner.user)
    trash.empty(owner.team, [base.pk], user=owner.user)
    assert "no longer exists" in page(owner, model).text
    assert "no longer exists" in page(owner, table, "in_force").text
    page(owner, model, "rules")


def test_the_api(owner, table, rules):
    headers = {"Authorization": f"Bearer {users.create_token(user=owner.user, name='test', can_write=True)}"}
    at = f"/api/models/{rules.pk}/revisions/latest"

    def post(url, **body):
        return owner.post(url, body, "application/json", headers=headers)

    assert "no policy in force" in post(f"{at}/swap").json()["error"]
    put = post(f"/api/tables/{table.pk}/in-force", policy={"column": "past", "declines": ["R"]}).json()
    assert [line["means"] for line in put["outcomes"]] == ["accept", "decline"]
    report, expected = post(f"{at}/swap", rows="all").json(), recount(IN[(IN.y > 0.7) & (IN.x <= 0.8)])
    [cell] = (cell for cell in report["cells"] if (cell["a"], cell["b"]) == ("R", "accept"))
    assert {name: cell[name] for name in expected} == pytest.approx(expected)
    assert len(downloaded(post(f"{at}/swap/rows", rows="all", cell="swapped_in"))) == expected["rows"]
    [line] = owner.get(f"{at}/retiring?rows=all", headers=headers).json()["rules"]
    assert line["becomes"] == {"accept": (IN.x > 0.8).sum()}
    assert post(f"{at}/swap", champion={"formula": "y >"}).status_code == 400
