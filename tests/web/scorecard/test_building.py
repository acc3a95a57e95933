"""Both ways to a scorecard, on the pages and through the API."""

import numpy as np
import pytest
import statsmodels.api as sm
from django.urls import reverse

from tests.web.scorecard.loans import LOANS, change, held_out, held_out_auc, stored
from tests.web.test_api import Program
from trees import storage
from trees.core.data.roles import Roles
from trees.models import Job
from trees.services.library import sharing
from trees.services.library.source import Source
from trees.services.tables.roles import set_roles


def test_one_click_finds_the_columns_that_matter_and_tests_them_honestly(owner, card):
    assert {f.name for f in stored(card).features} == {"debt", "years", "job"}
    assert card.current.provenance.untouched
    assert card.current.headline.endswith(f"AUC {held_out_auc(card):.3f} (validation)")
    page = owner.get(card.get_absolute_url()).text
    assert all(words in page for words in ("special -999", "missing", "new category", "&lt;b&gt;sales"))
    assert "<b>sales" not in page
    assert card.name in owner.get(owner.team.get_absolute_url(), {"kind": "scorecard"}).text


def test_noise_gets_a_plain_answer(owner, add_table, work):
    cells = np.random.default_rng(0).integers(0, [50, 50, 2], (400, 3))
    noise = add_table("a,b,bad\n" + "".join(f"{a},{b},{bad}\n" for a, b, bad in cells))
    set_roles(noise, Roles.of(target="bad"))
    owner.post(reverse("start_goal", args=[noise.pk]), {"goal": "scorecard"})
    for url in (work().get_absolute_url(), reverse("jobs", args=[owner.team.pk])):
        page = owner.get(url).text
        assert all(words in page for words in ("Nothing stands out", "no column foretells"))
        assert not any(words in page for words in ("Try again", "Failed"))


def test_the_form_sets_the_size_the_scale_and_the_validation_and_offers_them_again(owner, table, build):
    fields = {"target": "bad", "columns": [*LOANS], "max_columns": 1, "pdo": 40, "validation": "none"}
    model = build("build_card", table, name="Small", **fields)
    card = stored(model)
    assert (model.name, len(card.terms), card.scale.pdo, card.terms[0].counts.rows.sum()) == (
        "Small",
        1,
        40,
        2000,
    )
    assert "No rows validate this card" in owner.get(reverse("card_quality", args=[model.pk])).text
    again = owner.get(owner.get(model.get_absolute_url()).context["again"]).context["form"]
    assert (again["pdo"].value(), again["validation"].value()) == (40, "none")


@pytest.mark.parametrize(("target", "has"), [("job", "3 classes"), ("debt", "numbers")])
def test_a_target_without_two_classes_is_refused_before_any_job(owner, table, bin_table, target, has):
    set_roles(table, Roles.of(target=target))
    url, binning = reverse("build_card", args=[table.pk]), bin_table(table, target)
    for page in (
        owner.get(url),
        owner.post(url, {"target": target, "columns": [*LOANS]}),
        owner.post(reverse("classic_card", args=[binning.pk]), {"selection": "none"}),
    ):
        assert f"two classes, and “{target}” has {has}" in page.text
        assert reverse("derive", args=[table.pk]) in page.text
    assert not Job.objects.filter(state=Job.State.QUEUED)


def test_a_table_with_nothing_to_find_says_what_to_try_and_keeps_the_form(owner, table, work):
    owner.post(reverse("build_card", args=[table.pk]), {"target": "bad", "columns": "noise", "pdo": 30})
    job = work()
    assert "better than chance" in job.error
    assert "Try more rows or other columns" in job.error
    assert owner.get(job.back_url).context["form"]["pdo"].value() == 30


def test_the_classic_way_is_statsmodels_regression_on_the_binnings_own_rows(owner, binning, classic):
    card, parts = stored(classic), Source.of(binning).parts()
    own = {one.title: one for one in storage.content_of(binning.current).binnings}
    assert [term.title for term in card.terms] == ["debt", "years", "job"]
    woe = np.column_stack([own[t.title].woe[own[t.title].assign(parts.training.table)] for t in card.terms])
    fit = sm.Logit(LOANS.bad.to_numpy()[parts.training_rows], sm.add_constant(woe)).fit(disp=0)
    page = owner.get(classic.get_absolute_url()).text
    assert all(f">{figure:.4f}<" in page for figure in (*fit.params, *fit.bse))
    assert (page.count("As expected"), page.count("Entered."), page.count("Barred.")) == (3, 3, 1)
    assert [*held_out(classic).index] == [*parts.validation_rows]


def test_a_classic_card_inherits_what_its_binning_saw(owner, binning, build):
    assert build("classic_card", binning, selection="stepwise").current.provenance.untouched
    forced = build("classic_card", binning, forced="noise")
    assert "noise" in stored(forced).points
    assert forced.current.provenance.touches == [("choosing", "validation")]
    change(owner, binning, "cuts", "debt", cuts="20, 40")
    assert build("classic_card", binning, pdo=20).current.provenance.touches == [("editing", "validation")]
    assert build("classic_card", binning, rev=1).current.provenance.untouched


def test_a_mistake_in_the_classic_form_keeps_its_ticks(owner, binning, work):
    url = reverse("classic_card", args=[binning.pk])
    page = owner.post(url, {"forced": "job", "barred": "job"})
    assert "both forced and barred" in page.text
    assert page.text.count('value="job" checked') == 2
    owner.post(url, {"barred": ["job", "debt", "years"], "enter": 1e-9})
    job = work()
    assert "force one" in job.error
    assert 'name="barred" value="debt" checked' in owner.get(job.back_url).text


def test_a_leak_a_copy_dates_and_weights_give_finite_points_on_every_page(owner, add_table, bin_table, build):
    days = np.datetime64("2024-01-01") + LOANS.debt.clip(0).astype(int).to_numpy()
    rows = LOANS.assign(
        泄漏=LOANS.bad.map({0: "否", 1: "是"}), twin=LOANS.years, day=days, w=LOANS.noise + 0.5
    )
    table, fields = add_table(rows.to_csv(index=False)), {"columns": [*rows], "weight": "w"}
    one_click = build("build_card", table, target="bad", **fields)
    assert change(owner, one_click, "add", term="day") is None
    classic = build("classic_card", bin_table(table, "bad", **fields), selection="none")
    assert len({"twin", "years"} & {*stored(classic).points}) == 1
    for model in (one_click, classic):
        assert "may leak the outcome: “泄漏”" in owner.get(model.get_absolute_url()).text
        assert "AUC 1.000" in model.current.headline
        assert owner.get(reverse("card_quality", args=[model.pk])).context["cut_offs"]
        case = owner.get(reverse("card_case", args=[model.pk]), {"row": int(LOANS.bad.argmax()) + 1}).context
        assert (case["answer"].reasons[0], 0.9 < case["answer"].chance < 1) == ("泄漏", True)
        assert owner.get(reverse("round_cuts", args=[model.pk])).status_code == 200


def test_a_link_and_a_copy_show_the_points(owner, stranger, client, card):
    link = sharing.create_link(card.current, user=owner.user, title="Card", days=None)
    page = client.get(link.get_absolute_url()).text
    assert all(f">{points}<" in page for points in stored(card).points["job"])
    assert "noise" not in page
    copy = sharing.copy(card.current, stranger.team, user=stranger.user)
    for tab in ("scorecard", "card_quality"):
        assert "came without its rows" in stranger.get(reverse(tab, args=[copy.pk])).text


def test_the_api_builds_a_card_and_gives_its_points_and_quality(editor, table, work):
    api = Program(editor)
    assert api.send(f"/api/tables/{table.pk}/scorecard", params={"base_points": 700}).status_code == 202
    model = work().model
    url, rows = f"/api/models/{model.pk}/revisions/latest", held_out(model)
    card = api.get(f"{url}/card").json()
    assert (card["event"], card["scale"]["base_points"], card["intercept"]) == ("1", 700, None)
    assert {t["name"]: tuple(b["points"] for b in t["bins"]) for t in card["terms"]} == stored(model).points
    quality = api.get(f"{url}/quality").json()
    tested = quality["validation"]
    assert (quality["training"]["rows"], tested["rows"], quality["provenance"]["untouched"]) == (
        1400,
        600,
        True,
    )
    assert tested["auc"] == pytest.approx(held_out_auc(model))
    assert len(tested["cut_offs"]) > 10
    for row in tested["cut_offs"]:
        assert row["approved"]["coverage"] == pytest.approx((rows.points > row["cut_off"]).mean())
    assert api.send(f"{url}/scorecard").status_code == 404
    assert (
        "folds"
        in api.send(f"/api/tables/{table.pk}/scorecard", validation={"validation": "kfold"}).json()["error"]
    )


def test_the_api_builds_a_card_from_a_binning(editor, binning, work):
    api, url = Program(editor), f"/api/models/{binning.pk}/revisions/1"
    assert api.get(f"{url}/card").status_code == 404
    assert "Did you mean “job”" in api.send(f"{url}/scorecard", params={"forced": ["jobs"]}).json()["error"]
    api.send(f"{url}/scorecard", name="Classic", params={"forced": ["noise"], "max_columns": 2})
    card = api.get(f"/api/models/{work().model.pk}/revisions/1/card").json()
    assert [(step["term"], step["action"]) for step in card["selection"][:2]] == [
        ("noise", "forced"),
        ("debt", "entered"),
    ]
    assert [term["name"] for term in card["terms"]] == ["debt", "noise"]
    assert card["terms"][0]["coefficient"]["p_value"] < 1e-6
