from random import Random

import pytest
from django.urls import reverse

from trees import storage
from trees.core.data.roles import Roles
from trees.core.tree.params import TreeParams
from trees.core.validation import Validation
from trees.models import Job, SavedModel
from trees.services.tables.roles import set_roles


def submit(client, dataset, **fields):
    usual = {"target": dataset.roles.get("target"), "columns": storage.table_of(dataset.current).names}
    return client.post(reverse("fit", args=[dataset.pk]), usual | fields)


def test_every_setting_is_on_the_form(owner, add_table):
    html = owner.get(reverse("fit", args=[add_table("play_ball").pk])).text
    assert [
        name for name in (*TreeParams.model_fields, *Validation.model_fields) if f'name="{name}"' not in html
    ] == []


def test_the_forms_settings_reach_the_tree_and_come_back_to_fit_again(editor, add_table, work):
    dataset = add_table("credit-g")
    settings = {"algorithm": "c45", "max_depth": 2, "class_weight": "bad=3", "event": "good"}
    submit(editor, dataset, columns=["duration", "purpose"], **settings)
    model = work().model
    tree = storage.content_of(model.current)
    assert (tree.depth, [feature.name for feature in tree.features]) == (2, ["duration", "purpose"])
    assert tree.target.classes[tree.target.event] == "good"
    form = editor.get(reverse("fit", args=[dataset.pk]), {"model": model.pk}).context["form"]
    assert {name: form[name].value() for name in settings} == settings


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"max_depth": 0}, "greater than or equal to 1"),
        ({"target": "age", "algorithm": "c45"}, "C4.5 needs classes"),
        ({"task": "regression"}, "Regression needs a number"),
        ({"class_weight": "heavy"}, "NAME=VALUE"),
    ],
)
def test_a_mistake_is_shown_on_the_form(owner, add_table, fields, cause):
    assert cause in submit(owner, add_table("credit-g"), **fields).text
    assert not Job.objects.exists()


def test_a_failed_fit_shows_its_cause_and_keeps_nothing(owner, add_table, work, stored_files):
    dataset = add_table("x,w,y\n1,-1,a\n2,1,b\n")
    before = stored_files()
    submit(owner, dataset, target="y", weight="w")
    job = work()
    assert "blank or negative in 1 row" in owner.get(job.get_absolute_url()).text
    assert owner.get(job.back_url).context["form"]["weight"].value() == "w"
    assert (SavedModel.objects.count(), stored_files()) == (0, before)


def test_another_teams_table_cannot_validate(owner, stranger, add_table):
    theirs = add_table("play_ball", by=stranger)
    assert submit(owner, add_table("play_ball"), second=theirs.pk).status_code in (200, 404)
    assert not Job.objects.exists()


@pytest.mark.parametrize("target", ["class", "purpose", "age"])
@pytest.mark.parametrize("validation", ["holdout", "kfold", "none"])
def test_quality_for_every_kind_of_target_and_validation(viewer, add_table, fit_tree, target, validation):
    model = fit_tree(add_table("credit-g"), {"target": target}, {"validation": validation}, max_depth=3)
    page = viewer.get(reverse("quality", args=[model.pk]))
    assert ("RMSE" in page.text) == (target == "age")
    assert [s["rows"] for s in page.context["samples"]] == {
        "holdout": [700, 300],
        "kfold": [1000] * 2,
        "none": [1000],
    }[validation]


def test_quality_opens_with_what_the_top_tenth_holds(viewer, add_table, fit_tree):
    rows = "x,y\n" + "a,1\n" * 200 + "b,0\n" * 800  # a tenth of the rows is half of the events
    page = viewer.get(reverse("quality", args=[fit_tree(add_table(rows), {"target": "y"}).pk]))
    assert "the highest-scoring 10% hold 50% of the events, against 50% in training" in page.text


def test_c45_offers_cart_when_it_returns_a_root(owner, add_table, fit_tree):
    assert "Try CART" in owner.get(fit_tree(add_table("age_sex"), algorithm="c45").get_absolute_url()).text


def test_fitting_again_keeps_the_special_codes_that_the_table_gained_since(owner, add_table, fit_tree, work):
    dataset = add_table("age_sex")
    model = fit_tree(dataset)
    set_roles(dataset, Roles(target="性别", special={"年龄": [23]}))
    fields = {"target": "性别", "columns": ["年龄"]}
    owner.post(f"{reverse('fit', args=[dataset.pk])}?model={model.pk}", fields)
    assert storage.content_of(work().model.current).features[0].special == (23,)


@pytest.mark.parametrize("typed", ["0=1, 1=5", "0=1,1=5", "0 = 1  1 = 5", "0=1；1＝5", "0=1，1=5.0;"])
def test_class_weights_are_read_as_people_type_them(owner, add_table, typed):
    submit(owner, add_table("x,y\n1,0\n2,1\n"), target="y", class_weight=typed)
    assert Job.objects.get().arguments["params"]["class_weight"] == {"0": 1, "1": 5}


def test_a_weighted_class_may_have_a_comma_and_must_exist(owner, add_table):
    dataset = add_table('x,y\n1,"late, paid"\n2,on time\n')
    assert "Did you mean “on time”" in submit(owner, dataset, target="y", class_weight="ontime=2").text
    submit(owner, dataset, target="y", class_weight="on time=2, late, paid=3")
    assert Job.objects.get().arguments["params"]["class_weight"] == {"on time": 2, "late, paid": 3}


def as_opened(client, url):
    """Send the form as it comes."""
    form = client.get(url).context["form"]
    client.post(url, {field.name: field.value() for field in form if field.value() not in (None, False)})


@pytest.mark.parametrize(("sample", "algorithm"), [("credit-g", "guided"), ("age_sex", "cart")])
def test_the_form_and_the_first_tree_start_from_the_recommended_one(owner, add_table, sample, algorithm):
    table = add_table(sample)
    as_opened(owner, reverse("fit", args=[table.pk]))
    owner.post(reverse("start_goal", args=[table.pk]), {"goal": "tree"})
    assert [job.arguments["params"]["algorithm"] for job in Job.objects.all()] == [algorithm] * 2
    assert TreeParams.of().algorithm == "cart"


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart&prune=none"])
@pytest.mark.parametrize("rows", [45, 600])
def test_the_textbooks_trees_leave_out_idle_values_except_in_a_teaching_table(
    owner, add_table, work, algorithm, rows
):
    random = Random(0)
    text = "shop,x,y\n" + "".join(f"s{i % 15},{i},{random.choice('pq')}\n" for i in range(rows))
    dataset = add_table(text)
    set_roles(dataset, Roles(target="y", include=["shop"]))
    as_opened(owner, f"{reverse('fit', args=[dataset.pk])}?algorithm={algorithm}")
    assert ("than chance would: “shop”" in owner.get(work().model.get_absolute_url()).text) == (rows == 600)


def test_a_tree_with_no_split_offers_steps_that_lead_to_one(owner, viewer, add_table, fit_tree, work):
    model = fit_tree(add_table("credit-g"), min_gain=0.9)
    steps = {words: url for url, words, _why in owner.get(model.get_absolute_url()).context["next_steps"]}
    assert {owner.get(url).status_code for url in steps.values()} == {200}
    for words in ("Fit again without your limits", "Try Guided", "Grow two levels without pruning"):
        as_opened(owner, steps[words])
        assert owner.get(work().model.get_absolute_url()).context["next_steps"] == []
    assert len(viewer.get(model.get_absolute_url()).context["next_steps"]) == 1
