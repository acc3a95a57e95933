"""Formulas and the population, through the pages and the API."""

import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from tests.core.data.test_population import accounts, inside
from tests.web.tables.test_table_pages import cells, get, post
from tests.web.test_api import Program
from trees import storage
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.ingest import ReadOptions
from trees.core.models.bins.apply import transform
from trees.models import SavedModel
from trees.services.bins import bin_applying
from trees.services.deliver import scoring
from trees.services.library.source import Source
from trees.services.tables import deriving, uploads
from trees.services.tables.roles import set_roles

POPULATION = {
    "name-0": "Staff",
    "formula-0": "STAFF",
    "name-1": "<b>Young</b>",
    "formula-1": "age < 21",
    "event_when": "dpd > 30",
    "non_event_when": "dpd = 0",
}
INSIDE = inside(accounts())


@pytest.fixture
def dataset(add_table):
    dataset = add_table(accounts().to_csv(index=False))
    set_roles(dataset, Roles.of(target="dpd"))
    return dataset


@pytest.fixture
def defined(dataset, owner):
    assert post(owner, dataset, "population", **POPULATION).status_code == 302
    return dataset


def titles(dataset):
    return [one.title for one in Roles.of(**dataset.roles).exclusions]


def test_the_editor_is_told_of_names_results_and_mistakes(dataset, viewer):
    offers = get(viewer, dataset, "formula").json()["offers"]
    assert {"age", "COALESCE", "BETWEEN"} <= {offer["name"] for offer in offers}
    categories = get(viewer, dataset, "formula", column="status").json()["offers"]
    assert {offer["text"] for offer in categories} == {"'paid'", "'late'", "'lost'"}
    young, blank = (accounts().age < 21).sum(), accounts().age.isna().sum()
    summary = post(viewer, dataset, "formula", text="age < 21").json()["summary"]
    assert summary == f"True in {young} rows ({young / 400:.1%}). Blank in {blank} rows."
    for text, expected in {"1 + aeg": ("error", 4, 7), "status = 'Lost'": ("doubt", 9, 15)}.items():
        (mistake,) = post(viewer, dataset, "formula", text=text).json()["mistakes"]
        assert (mistake["level"], mistake["start"], mistake["end"]) == expected


def test_the_editor_reads_no_other_tables_snapshot(dataset, add_table, stranger, owner):
    other = add_table("a,b\n1,2\n", by=stranger)
    assert get(owner, dataset, "formula", snapshot=other.current_id).status_code == 404
    assert get(owner, dataset, "formula", snapshot="nonsense").status_code == 404


def test_a_formula_derives_a_column_and_a_wrong_one_is_kept_on_the_page(dataset, owner):
    assert "loan * 12 / agee" in post(owner, dataset, "derive", formula="loan * 12 / agee").text
    assert "at least one column" in post(owner, dataset, "derive", formula="1 + 1").text
    post(owner, dataset, "derive", formula="LOAN * 12 / age", name="ratio")
    made = storage.table_of(dataset.current)["ratio"].values
    assert made == pytest.approx((accounts().loan * 12 / accounts().age).to_numpy(), nan_ok=True)


def test_the_pages_count_the_population(defined, viewer):
    page = get(viewer, defined, "population")
    last = page.context["waterfall"].lines[-1]
    assert (last.rows, last.events) == (len(INSIDE), (INSIDE.dpd > 30).sum())
    assert "<b>" not in page.text
    rate = pytest.approx((INSIDE.dpd > 30).mean())
    assert get(viewer, defined, "table").context["screening"]["rate"] == rate
    assert f"{(INSIDE.dpd > 30).mean():.1%}" in get(viewer, defined, "column", name="status").text


def test_moving_removing_and_previewing_save_nothing(defined, owner):
    moved = post(owner, defined, "population", **POPULATION, **{"raise": "1"}).context["waterfall"]
    assert (moved.lines[1].rows, moved.lines[2].name) == ((accounts().age < 21).sum(), "Staff")
    removed = post(owner, defined, "preview_population", **POPULATION, remove="0").context["waterfall"]
    assert [line.cause for line in removed.lines].count("exclusion") == 1
    refused = post(owner, defined, "population", **POPULATION | {"formula-1": "loan > 0"})
    assert "leave no row" in refused.text
    assert titles(defined) == ["Staff", "<b>Young</b>"]


@pytest.mark.parametrize("route", ["fit", "policy", "build_card", "bin"])
def test_every_form_fits_on_it_and_the_model_keeps_it(defined, owner, work, route):
    fields = {"target": "dpd", "columns": ["age", "status", "loan"], "keep_roles": "on", "algorithm": "cart"}
    frame = accounts()
    post(owner, defined, "derive", formula="COALESCE(dpd, 0) + loan / 30", name="hint")
    fields["columns"].append("hint")
    assert post(owner, defined, route, **fields).status_code == 302
    job = work()
    assert job.error == ""
    assert (titles(defined), defined.roles["event_when"]) == (["Staff", "<b>Young</b>"], "dpd > 30")
    post(owner, defined, "population", **{"formula-0": "loan > 1000"})
    model = SavedModel.objects.get()
    parts = Source.of(model).parts()
    assert sorted([*parts.training_rows, *parts.validation_rows]) == inside(frame).index.tolist()
    assert get(owner, model, "about").context["waterfall"].lines[-1].rows == len(INSIDE)
    assert owner.get(model.get_absolute_url(), follow=True).status_code == 200


def test_it_outlasts_a_reading_and_its_mapping_goes_with_its_target(defined, owner):
    before = defined.roles
    uploads.read(defined, user=owner.user, options=ReadOptions.of(types={"w": "category"}))
    defined.refresh_from_db()
    assert defined.roles == before
    post(owner, defined, "choose_target", target="status")
    assert (len(titles(defined)), defined.roles["event_when"]) == (2, None)


def test_all_rows_are_scored_and_the_report_is_on_the_population(defined, owner, fit_tree, work):
    model, later = fit_tree(defined), accounts(1)
    scoring.score_file(
        model.current, ContentFile(later.to_csv(index=False).encode(), "new.csv"), user=owner.user
    )
    job = work()
    with job.file.open("rb") as file:
        scored = pd.read_csv(file)
    assert (len(scored), scored.probability_event.notna().all()) == (400, True)
    assert scored.dpd.equals(later.dpd)
    page = owner.get(reverse("scored", args=[job.pk]))
    assert page.context["entries"][0].count.known == len(inside(later))
    assert f"take {((later.staff == 'Y') | (later.age < 21)).sum()} rows" in page.text


def test_the_api_derives_and_defines(dataset, editor, work):
    api, url = Program(editor), f"/api/tables/{dataset.pk}"
    assert api.send(f"{url}/derive", name="young", formula="AGE < 21").status_code == 201
    dataset.refresh_from_db()
    assert cells(dataset, "young").count("yes") == (accounts().age < 21).sum()
    assert "Did you mean" in api.send(f"{url}/derive", name="x", formula="agee").text
    population = {
        "exclusions": [{"formula": "staff"}, {"name": "Young", "formula": "Young"}],
        "event_when": "dpd > 30",
        "non_event_when": "dpd = 0",
    }
    api.send(f"{url}/fit", roles={"target": "dpd", **population})
    assert len(Source.of(work().model).parts().training) == pytest.approx(0.7 * len(INSIDE), abs=1)
    assert api.send(f"{url}/population", **population).json()["lines"][-1]["rows"] == len(INSIDE)
    assert "An exclusion tests" in api.send(f"{url}/derive/remove", name="young").text
    assert api.send(f"{url}/population").json()["lines"][-1]["rows"] == accounts().dpd.notna().sum()
    assert api.send(f"{url}/derive/remove", name="young").status_code == 200


def test_a_formula_follows_a_new_order(dataset, owner):
    for order in (["paid", "late", "lost"], ["lost", "late", "paid"]):
        set_roles(dataset, Roles.of(target="dpd", ordered={"status": order}))
        deriving.follow_codes(dataset, user=owner.user)
        post(owner, dataset, "derive", formula="status > 'late'", name="beyond")
        assert cells(dataset, "beyond").count("yes") == (accounts().status == order[-1]).sum()


def test_a_table_of_bins_keeps_an_exclusion_whose_column_was_binned(defined, owner, work):
    post(owner, defined, "bin", target="dpd", columns=["age", "loan"])
    model = work().model
    table, roles = bin_applying._with_bins(
        model,
        model.snapshot,
        transform(storage.content_of(model.current), storage.table_of(model.snapshot), "label"),
    )
    assert select(table, roles).rows.tolist() == INSIDE.index.tolist()
