"""Crosses and rules, on a binning and on a scorecard."""

import csv
import io

import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.urls import reverse
from django.utils.http import urlencode

from tests.core.binning.test_cross import chequered
from trees import storage
from trees.core.export import export
from trees.core.scorecard.params import ClassicParams
from trees.models import SavedModel
from trees.services.accounts import users
from trees.services.bins.bin_edits import bins_of
from trees.services.library import sharing
from trees.services.scorecard import building

NAME = "age × debt"
FRAME, Y = chequered()
OLD_AND_INDEBTED = {"columns": [0, 1], "c0-test": "range", "c0-low": 50, "c1-test": "range", "c1-low": 5}


@pytest.fixture
def table(add_table):
    return add_table(FRAME.assign(y=Y).to_csv(index=False))


@pytest.fixture
def bins(table, bin_table):
    return bin_table(table, "y")


@pytest.fixture
def crossed(owner, bins):
    assert post(owner, bins, "new_cross", first="age", second="debt").url == url(bins, "bin_cross")
    return bins


@pytest.fixture
def card(owner, bins, work):
    building.start_classic(bins.current, ClassicParams.of(selection="none"), user=owner.user)
    return work().model


def url(model, route, column=NAME):
    return f"{reverse(route, args=[model.pk])}?{urlencode({'column': column})}"


def post(person, model, route, column=NAME, **fields):
    answer = person.post(url(model, route, column), {"rev": model.current.number, **fields})
    model.refresh_from_db()
    return answer


def titles(model):
    return [cross.title for cross in bins_of(model.current).crosses]


def test_a_pair_is_suggested_until_it_is_crossed(owner, bins):
    def suggested():
        return [(pair.first, pair.second) for pair in owner.get(url(bins, "new_cross")).context["pairs"]]

    assert suggested() == [("age", "debt")]
    post(owner, bins, "new_cross", first="age", second="debt")
    assert suggested() == []
    assert "already crossed" in post(owner, bins, "new_cross", first="debt", second="age").text


def test_noise_is_refused_and_the_form_is_kept(owner, bins):
    answer = post(owner, bins, "new_cross", first="town", second="grade", max_bins=4)
    assert "make no cross" in answer.text
    assert (answer.context["form"]["max_bins"].value(), bins.current.number) == ("4", 1)


def test_its_page_has_the_map_and_the_validation_figures(viewer, crossed):
    first = viewer.get(crossed.get_absolute_url()).context["columns"][0]
    assert (first["name"], first["kind"], first["verdict"]) == (NAME, "Cross", "holds")
    page = viewer.get(first["url"], follow=True)
    heat = page.context["map"]
    assert heat["headings"] == ["≤ 5", "> 5", "missing"]
    assert [heading for heading, cells in heat["lines"]] == ["≤ 50", "> 50", "missing"]
    shades = [[cell["bin"]["shade"] > 30 for cell in cells[:2]] for heading, cells in heat["lines"][:2]]
    assert shades == [[False, True], [True, False]]
    rows = sum(table.counts.rows for title, table in page.context["judged"].samples)
    assert rows.tolist() == FRAME.groupby([FRAME.age > 50, FRAME.debt > 5]).size().tolist()
    assert "Search again" not in page.text
    validation = page.context["judged"].samples[1][1].counts.rows.sum()
    assert viewer.get(url(crossed, "bin_stability")).context["shift"]["total"] == validation


def test_it_is_searched_again_removed_and_brought_back(owner, crossed):
    post(owner, crossed, "cross_edit", max_bins=3)
    page = owner.get(url(crossed, "bin_cross"))
    assert (len(page.context["table"]["rows"]), page.context["again"]["max_bins"].value()) == (3, 3)
    assert post(owner, crossed, "cross_edit", max_bins=2).status_code == 400
    post(owner, crossed, "cross_edit", remove="")
    assert titles(crossed) == []
    assert owner.get(url(crossed, "bin_cross")).url == crossed.get_absolute_url()
    post(owner, crossed, "undo")
    assert titles(crossed) == [NAME]


def test_it_outlasts_its_columns(owner, crossed):
    post(owner, crossed, "choose_columns")
    assert [one.title for one in bins_of(crossed.current).decisions()] == [NAME]
    assert owner.get(crossed.get_absolute_url()).status_code == 200
    assert "all that is left" in post(owner, crossed, "cross_edit", remove="").text


def test_it_follows_its_columns_special_codes(owner, crossed):
    again = reverse("bin_edit", args=[crossed.pk, "again"]) + "?column=debt"
    owner.post(again, {"rev": crossed.current.number, "special": "-1"})
    crossed.refresh_from_db()
    assert owner.get(url(crossed, "bin_cross")).context["map"]["headings"][2] == "special -1"


def test_binning_again_crosses_again_while_both_columns_are_ticked(owner, table, crossed, work):
    post(owner, crossed, "cross_edit", max_bins=3)
    for columns, sizes in ([["age", "debt"], [3]], [["age", "town"], []]):
        owner.post(
            f"{reverse('bin', args=[table.pk])}?model={crossed.pk}", {"target": "y", "columns": columns}
        )
        assert [len(cross.rules) for cross in bins_of(work().model.current).crosses] == sizes


def test_it_is_applied_and_derived(owner, table, crossed, work):
    expected = (2 * (FRAME.age > 50) + (FRAME.debt > 5)).tolist()
    post(owner, crossed, "apply_bins", table=table.pk, output="index")
    rows = csv.DictReader(io.StringIO(work().file.read().decode("utf-8-sig")))
    assert [int(row[f"{NAME}_index"]) for row in rows] == expected
    post(owner, crossed, "apply_bins", table=table.pk, output="index", as_table="")
    assert storage.table_of(work().dataset.current)[NAME].values.tolist() == expected
    fields = {"kind": "binned", "model": crossed.pk, "column": NAME, "output": "index", "name": "both"}
    owner.post(reverse("derive", args=[table.pk]) + "?kind=binned", fields)
    work()
    table.refresh_from_db()
    assert storage.table_of(table.current)["both"].values.tolist() == expected


def test_it_is_scored_and_shared(owner, table, crossed, client, work):
    post(owner, crossed, "score", table=table.pk)
    assert NAME in owner.get(work().result_url).text
    link = sharing.create_link(crossed.current, user=owner.user, title="Shared", days=None)
    assert "age &gt; 50 and debt ≤ 5" in client.get(link.get_absolute_url()).text
    assert (
        "age &gt; 50 且 debt ≤ 5"
        in owner.get(url(crossed, "bin_cross"), headers={"Accept-Language": "zh"}).text
    )


@pytest.mark.parametrize(
    ("y", "corner"),
    [(10.5 + 5 * Y + FRAME.age / 1e4, "12."), (np.where(Y, "c", np.resize([*"ab"], len(Y))), "c ")],
)
def test_other_targets_have_a_map_too(owner, add_table, bin_table, y, corner):
    bins = bin_table(add_table(FRAME.assign(y=y).to_csv(index=False)), "y")
    page = owner.get(post(owner, bins, "new_cross", first="age", second="debt").url)
    assert page.context["map"]["lines"][0][1][1]["bin"]["rate"].startswith(corner)


def test_an_imported_cross_has_its_map_without_rows(owner, team, crossed, work):
    file = ContentFile(export(bins_of(crossed.current), "json").encode(), "bins.json")
    owner.post(reverse("import_model", args=[team.pk]), {"model_file": file})
    work()
    imported = SavedModel.objects.get(snapshot=None)
    page = owner.get(url(imported, "bin_cross"))
    assert not page.context["map"]["has_cells"]
    assert "Search again" not in page.text
    assert "no table here" in owner.get(url(imported, "new_cross")).text


def test_a_cross_gives_a_card_its_points(owner, card):
    post(owner, card, "new_cross", first="age", second="debt")
    page = owner.get(url(card, "bin_cross"))
    (a, b), (c, d) = (
        [cell["bin"]["points"] for cell in line[1][:2]] for line in page.context["map"]["lines"][:2]
    )
    assert min(a, d) - max(b, c) > 35  # the odds differ sixfold, which is 52 points
    assert page.context["samples"][-1][1].figures["auc"] > 0.65
    assert page.context["card"].regression.coefficients[NAME].p_value < 1e-9


def test_a_rule_is_written_previewed_and_edited_as_a_term(owner, card):
    preview = post(owner, card, "term_rule", **OLD_AND_INDEBTED)
    hit = int(((FRAME.age > 50) & (FRAME.debt > 5)).sum())
    assert sum(table.counts.rows[0] for title, table in preview.context["judged"].samples) == hit
    assert titles(card) == []
    page = owner.get(post(owner, card, "term_rule", save="", name="<b>Old</b>", **OLD_AND_INDEBTED).url)
    passed, others = page.context["card"].points["<b>Old</b>"]
    assert passed > others
    assert page.context["map"]
    assert "<b>Old" not in page.text
    young = {"columns": 0, "c0-test": "range", "c0-high": 30}
    page = owner.get(post(owner, card, "term_rule", save="", term="<b>Old</b>", **young).url)
    assert (titles(card), page.context["map"]) == (["<b>Old</b>"], None)
    assert [row["label"] for row in page.context["table"]["rows"]] == ["age ≤ 30", "otherwise"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "at least one condition"),
        ({"columns": 0, "c0-test": "range", "c0-low": 100}, "No training row"),
        ({"columns": 0, "c0-test": "range", "c0-high": 100}, "Every training row"),
    ],
)
def test_a_rule_that_tells_no_rows_apart_is_refused(owner, bins, fields, cause):
    assert cause in post(owner, bins, "term_rule", save="", **fields).text
    assert titles(bins) == []


def test_the_api_suggests_and_makes_crosses(owner, table, bins, client, work):
    headers = {"Authorization": f"Bearer {users.create_token(user=owner.user, name='t', can_write=True)}"}
    sent, latest = {"headers": headers, "content_type": "application/json"}, [bins.pk, "latest"]
    (pair,) = client.get(reverse("api:suggest_crosses", args=latest), headers=headers).json()
    asked = {"first": pair["first"], "second": pair["second"], "params": {"max_bins": 3}}
    assert (
        client.post(reverse("api:edit", args=latest), asked | {"action": "cross"}, **sent).json()["number"]
        == 2
    )
    listed = client.get(reverse("api:list_rules", args=latest), headers=headers).json()["items"]
    assert [rule["id"] for rule in listed if rule["term"] == NAME] == [1, 2, 3]
    body = {"roles": {"target": "y"}, "crosses": [asked, {"first": "town", "second": "grade"}]}
    client.post(reverse("api:bin_columns", args=[table.pk]), body, **sent)
    made = work().model
    assert titles(made) == [NAME]
    assert "make no cross" in made.current.report["notes"][-1]
