"""The form's first answer, the verdicts beside it, and choosing columns in one step."""

import numpy as np
import pandas as pd
from django.urls import reverse

from trees import storage
from trees.models import Revision


def applicants(*, flipped=False):
    """`fickle` turns round in the test rows. With `flipped`, so do those rows' answers."""
    random, n = np.random.default_rng(0), 2000
    table = pd.DataFrame(random.normal(size=(n, 3)).round(2), columns=["score", "fickle", "noise"])
    test = table.index >= 1400
    odds = np.exp(table.score + np.where(test, -0.7, 0.7) * table.fickle - 1)
    bad = random.random(n) < odds / (1 + odds)
    more = {"copy": (table.score + random.normal(0, 0.4, n)).round(2), "y": 1 * (bad ^ (test & flipped))}
    return table.assign(**more, part=np.where(test, "test", "train")).to_csv(index=False)


def columns_of(model):
    model.refresh_from_db()
    return {feature.name for feature in storage.content_of(model.current).features}


def test_the_form_starts_from_careful_bins_unless_the_table_is_a_teaching_one(owner, add_table, bin_table):
    def start(dataset, **query):
        form = owner.get(reverse("bin", args=[dataset.pk]), query).context["form"]
        return [form[name].value() for name in ("method", "monotonic", "enough_events", "significance")]

    dataset = add_table("credit-g")
    assert start(dataset) == ["tree", "auto_turn", True, 0.05]
    assert start(add_table("age_sex")) == ["tree", "none", False, None]
    assert start(dataset, model=bin_table(dataset, "class").pk) == ["tree", "none", False, None]


def test_stable_never_stands_beside_a_collapsed_iv(owner, add_table, bin_table):
    model = bin_table(add_table(applicants()), "y", event="1", split_by="part")
    listed = owner.get(model.get_absolute_url()).context["columns"]
    verdicts = {column["name"]: column["verdict"] for column in listed}
    assert verdicts == {"score": "holds", "copy": "holds", "fickle": "reversed", "noise": "noise"}
    for name, verdict in verdicts.items():
        pages = (reverse(view, args=[model.pk]) for view in ("bin_column", "bin_stability"))
        text = "".join(owner.get(page, {"column": name}).text for page in pages)
        assert (">Stable<" in text) == (verdict == "holds")


def test_choosing_gives_reasons_and_leaves_the_validation_untouched(owner, add_table, bin_table):
    for flipped in (False, True):
        model = bin_table(add_table(applicants(flipped=flipped)), "y", event="1", split_by="part")
        text = owner.post(reverse("choose_columns", args=[model.pk]), follow=True).text
        assert columns_of(model) == {"score", "fickle"}
        assert "Says much the same as “score”" in text
        assert "No stronger than chance" in text
        assert model.current.provenance.untouched


def test_choosing_twice_makes_one_revision(owner, add_table, bin_table):
    model = bin_table(add_table(applicants()), "y")
    for _time in range(2):
        owner.post(reverse("choose_columns", args=[model.pk]), {"rev": 1})
    assert model.revisions.count() == 2


def test_choosing_among_noise_changes_nothing_and_says_why(owner, viewer, stranger, add_table, bin_table):
    model = bin_table(add_table(applicants()), "y", columns=["noise"])
    url = reverse("choose_columns", args=[model.pk])
    text = owner.post(url).text
    assert "No column passes" in text
    assert "No stronger than chance" in text
    assert "less than or equal to 1" in owner.post(url, {"max_correlation": 2}).text
    assert (viewer.post(url).status_code, stranger.post(url).status_code) == (403, 404)
    assert model.revisions.count() == 1


def test_a_binning_that_was_stored_without_floors_is_shown_and_chosen_from(owner, add_table, bin_table):
    model = bin_table(add_table(applicants()), "y", columns=["score", "noise"])
    report = {name: part for name, part in model.current.report.items() if name not in ("floors", "dropped")}
    Revision.objects.filter(pk=model.current.pk).update(report=report)
    assert owner.get(model.get_absolute_url()).status_code == 200
    assert "Dropped columns" in owner.post(reverse("choose_columns", args=[model.pk]), follow=True).text
    assert columns_of(model) == {"score"}


def test_many_cuts_by_hand_do_not_lift_noise_over_its_floor(owner, add_table, bin_table):
    model = bin_table(add_table(applicants()), "y", columns=["noise"], monotonic="auto")
    cuts = " ".join(f"{cut / 20}" for cut in range(-40, 40))
    url = reverse("bin_edit", args=[model.pk, "cuts"]) + "?column=noise"
    column = owner.post(url, {"cuts": cuts}, follow=True).context["column"]
    assert column["strengths"][0] > 0.15
    assert column["verdict"] == "noise"
