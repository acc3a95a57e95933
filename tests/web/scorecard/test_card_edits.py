"""Changing a card: on its own page, in the binning workbench, and when its rows are gone."""

import pytest
from django.urls import reverse

from tests.web.scorecard.loans import LOANS, change, held_out, held_out_auc, points_of, stored
from trees import storage
from trees.core.binning import cuts_of
from trees.services.library import trash
from trees.services.library.source import Source


def term(model, title):
    return next(one for one in stored(model).terms if one.title == title)


def test_typed_points_change_the_figures_outlast_a_refit_and_can_be_fitted_again(owner, either):
    before, auc = stored(either), held_out_auc(either)
    assert change(owner, either, "points", term="job", bin=0, points=-300) is None
    typed = (-300, *before.points["job"][1:])
    assert stored(either).points == before.points | {"job": typed}
    assert held_out_auc(either) != auc
    assert either.current.headline.endswith(f"AUC {held_out_auc(either):.3f} (validation, seen)")
    assert ("editing", "validation") in either.current.provenance.touches
    change(owner, either, "cuts", "debt", cuts="20, 40")
    assert stored(either).points["job"] == typed
    change(owner, either, "untype", term="job")
    assert not stored(either).typed
    assert stored(either).points["job"] == pytest.approx(before.points["job"], abs=5)


def test_a_dragged_cut_previews_the_points_and_figures_that_it_then_saves(owner, either):
    preview = owner.get(reverse("bin_preview", args=[either.pk]), {"column": "debt", "cuts": "30"}).text
    before = held_out_auc(either)
    assert either.current.number == 1
    assert change(owner, either, "cuts", "debt", cuts="30") is None
    low, high, *_special_and_blank = points = stored(either).points["debt"]
    assert (len(points), low > high + 20) == (4, True)
    page = owner.get(reverse("bin_column", args=[either.pk]), {"column": "debt"}).text
    for text in (preview, page):
        assert all(f'<td class="points">{one}</td>' in text for one in points)
        assert f"<strong>{held_out_auc(either):.4f}</strong>" in text
    assert f"{before:.4f} →" in preview
    assert ("editing", "validation") in either.current.provenance.touches
    owner.post(reverse("undo", args=[either.pk]), {"rev": 2})
    assert held_out_auc(either) == before


def test_every_tool_of_the_workbench_serves_a_card(owner, either):
    size = len(stored(either).points["years"])
    assert change(owner, either, "merge", "years", bins=[0, 1]) is None
    assert len(stored(either).points["years"]) == size - 1
    assert change(owner, either, "move", "job", values=[0, 1], to="") is None
    assert change(owner, either, "again", "debt", max_bins=2, special="-999, 0") is None
    assert (len(cuts_of(term(either, "debt"))), term(either, "debt").feature.special) == (1, (-999, 0))
    assert f"AUC {held_out_auc(either):.3f}" in either.current.headline
    assert (
        owner.get(reverse("bin_stability", args=[either.pk]), {"column": "job"}).context["shift"]["total"]
        == 600
    )


def test_words_and_the_scale_leave_the_validation_untouched(owner, card):
    before = stored(card)
    change(owner, card, "reason", term="debt", text="Owes <i>too much</i>")
    change(owner, card, "rename", "debt", bin=0, name="Little")
    assert (stored(card).points, term(card, "debt").labels[0]) == (before.points, "Little")
    assert 'value="Owes &lt;i&gt;too much' in owner.get(card.get_absolute_url()).text
    totals = held_out(card).points.to_numpy()
    change(owner, card, "scale", base_points=1000, base_odds=50, pdo=40)
    assert held_out(card).points.to_numpy() == pytest.approx(
        1000 + 2 * (totals - 600), abs=2 * len(before.terms)
    )
    assert (stored(card).reason("debt"), card.current.provenance.untouched) == ("Owes <i>too much</i>", True)


def test_a_column_is_dropped_and_added(owner, either):
    auc = held_out_auc(either)
    change(owner, either, "drop", term="debt")
    assert ("debt" in stored(either).points, held_out_auc(either) < auc - 0.03) == (False, True)
    assert {*owner.get(either.get_absolute_url()).context["absent"]} == {"debt", "noise"}
    assert change(owner, either, "add", term="debt") is None
    assert held_out_auc(either) == pytest.approx(auc, abs=0.02)
    assert "special -999" in term(either, "debt").labels
    assert either.current.provenance.touches == [("choosing", "validation")]


def test_a_classic_card_adds_its_binnings_bins_and_shows_the_new_regression(owner, binning, classic):
    change(owner, classic, "add", term="noise")
    own = next(one for one in storage.content_of(binning.current).binnings if one.title == "noise")
    assert term(classic, "noise").conditions == own.conditions
    assert "noise" in stored(classic).regression.coefficients


def test_all_cuts_are_rounded_without_looking_at_answers(owner, binning, build):
    model = build("classic_card", binning, pdo=20)
    url, before = reverse("round_cuts", args=[model.pk]), cuts_of(term(model, "debt"))
    preview = owner.get(url).text
    owner.post(url, {"rev": 1})
    after = cuts_of(term(model, "debt"))
    assert after != before
    assert after == pytest.approx(before, abs=1)
    assert all(cut == round(cut, 1) for cut in after)
    assert f"</span> {held_out_auc(model):.4f}" in preview
    assert model.current.provenance.untouched


def test_a_bad_edit_names_its_cause_and_stores_nothing(owner, card):
    for action, fields, cause in [
        ("points", {"term": "job", "bin": 0, "points": "1.5"}, "Points: Enter a whole number"),
        ("points", {"term": "job", "bin": 99, "points": 1}, "There is no bin 99"),
        ("points", {"term": "job", "bin": 0, "points": 900_000}, "far off the scale"),
        ("drop", {"term": "jobs"}, "Did you mean “job”"),
        ("add", {"term": "bad"}, "“bad” cannot be added"),
        ("add", {"term": "job"}, "“job” cannot be added"),
        ("reason", {"term": "job", "text": "debt"}, "the same reason"),
        ("reason", {"term": "job", "text": "x" * 201}, "at most 200"),
        ("scale", {"pdo": 0}, "Points to double the odds (PDO): Input should be greater"),
    ]:
        assert cause in change(owner, card, action, **fields)
    assert card.current.number == 1
    *others, last = stored(card).points
    for title in others:
        change(owner, card, "drop", term=title)
    assert "at least one" in change(owner, card, "drop", term=last)
    assert "changed this model" in change(owner, card, "reason", term=last, text="Late", rev=1)


def test_a_card_without_rows_takes_typed_points_and_words_only(owner, team, table, card):
    trash.put(table, user=owner.user)
    trash.empty(team, [table.pk], user=owner.user)
    assert "Score bands" in owner.get(reverse("card_quality", args=[card.pk])).text
    assert "no rows" in change(owner, card, "drop", term="job")
    change(owner, card, "reason", term="job", text="Your work")
    change(owner, card, "rename", "job", bin=0, name="First")
    assert "Score bands" in owner.get(reverse("card_quality", args=[card.pk])).text
    change(owner, card, "points", term="job", bin=0, points=7)
    assert (stored(card).points["job"][0], card.current.number) == (7, 4)
    assert "AUC" not in card.current.headline
    assert "nothing to measure" in owner.get(reverse("card_quality", args=[card.pk])).text


def test_the_pages_and_new_wording_read_no_rows(owner, viewer, card, monkeypatch):
    monkeypatch.delattr(Source, "parts")
    monkeypatch.delattr(storage, "table_of")
    assert change(owner, card, "reason", term="job", text="Your work") is None
    assert "data-saves" not in viewer.get(card.get_absolute_url()).text
    page = viewer.get(reverse("card_quality", args=[card.pk]))
    monkeypatch.undo()
    rows = held_out(card)
    for _training, tested in page.context["cut_offs"]:
        caught = rows.bad[rows.points <= tested["cut_off"]].sum() / rows.bad.sum()
        assert tested["declined"]["caught"] == pytest.approx(caught)
    assert sum(tested["rows"] for _label, (_training, tested) in page.context["bands"]) == 600


def test_a_case_is_typed_or_taken_from_a_row(viewer, card):
    url, content = reverse("card_case", args=[card.pk]), stored(card)

    def ask(**case):
        return viewer.get(url, {f"value-{i}": case.get(f.name, "") for i, f in enumerate(content.features)})

    case = {"debt": 59, "job": "<b>sales</b>", "years": None}
    points = points_of(content, case)
    lost = {title: max(content.points[title]) - own for title, own in points.items()}
    answer = ask(debt="59", job="<b>sales</b>").context["answer"]
    assert answer.total == sum(points.values())
    assert answer.reasons == sorted(lost, key=lambda title: -lost[title])[:3]
    assert f"{sum(points_of(content, LOANS.iloc[4]).values())} points" in viewer.get(url, {"row": 5}).text
    assert "Did you mean “clerk”" in ask(job="clerc").text
    refused = ask(debt="lots").text
    assert 'role="alert">debt: ' in refused
    assert 'value="lots"' in refused
    assert "from 1 to 2,000" in viewer.get(url, {"row": 2001}).text


def test_a_card_that_loses_its_second_table_stops_claiming_a_test(owner, team, table, add_table, build):
    second = add_table(LOANS[:500].to_csv(index=False), "later.csv")
    model = build("build_card", table, target="bad", columns=[*LOANS], second=second.pk)
    assert "Measured on 500 rows" in owner.get(model.get_absolute_url()).text
    trash.put(second, user=owner.user)
    trash.empty(team, [second.pk], user=owner.user)
    preview = owner.get(reverse("bin_preview", args=[model.pk]), {"column": "debt", "cuts": "30"})
    assert "The whole card · Training" in preview.text
    assert change(owner, model, "cuts", "debt", cuts="30") is None
    assert (model.current.headline[-10:], model.current.provenance.tested) == ("(training)", False)
    assert "that it was made from, which flatter it" in owner.get(model.get_absolute_url()).text
