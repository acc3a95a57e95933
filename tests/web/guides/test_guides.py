"""A model file or a score column as the guide, through the pages and the API."""

import pickle

import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.urls import reverse
from sklearn.metrics import r2_score, roc_auc_score

from tests.ensembles import JOBS, answers, applicants, extreme, files_of, light
from trees import storage
from trees.core.data.conditions import Condition, hits
from trees.models import GuideFile, Job
from trees.services.accounts import users
from trees.services.library import trash
from trees.services.library.source import Source
from trees.services.rules import set_edits

X, ODDS = applicants(900)
Y = answers(ODDS)
MODEL = light(X, Y)
# It knows only one column, so whatever follows it tests no other.
NARROW = light(X[["balance"]], Y, num_leaves=4)


@pytest.fixture
def table(add_table):
    return add_table(X.assign(points=(600 - 20 * ODDS).round(), bad=Y).to_csv(index=False))


@pytest.fixture
def add_guide(owner, table, work):
    def add_guide(model=MODEL):
        owner.post(reverse("guides", args=[table.pk]), {"file": ContentFile(files_of(model)[0], "model.txt")})
        return GuideFile.objects.get(pk=work().result["guide"])

    return add_guide


@pytest.fixture
def draw(owner, table, work):
    def draw(route, guide, **more):
        fields = {"target": "bad", "columns": [*X, "points"], "algorithm": "guided", "guide": guide} | more
        answer = owner.post(reverse(route, args=[table.pk]), fields)
        assert answer.status_code == 302, answer.context["form"].errors
        job = work()
        assert job.state == Job.State.DONE, job.error
        return job.model or job

    return draw


@pytest.fixture
def api(owner):
    headers = {"Authorization": f"Bearer {users.create_token(user=owner.user, name='t', can_write=True)}"}

    def api(path, body=None, **files):
        if body is None and not files:
            return owner.get(f"/api/{path}", headers=headers)
        kind = {} if files else {"content_type": "application/json"}
        return owner.post(f"/api/{path}", files or body, headers=headers, **kind)

    return api


def used(model):
    model.refresh_from_db()
    return {feature.name for feature in storage.content_of(model.current).used_features}


@pytest.mark.parametrize(("route", "field"), [("upload", "file"), ("import_model", "model_file")])
def test_as_a_table_or_a_model_of_ours_it_leads_to_its_own_page(owner, team, table, work, route, field):
    owner.post(reverse(route, args=[team.pk]), {field: ContentFile(files_of(extreme(X, Y))[1], "m.ubj")})
    page = owner.get(work().result_url)
    assert "XGBoost, “binary:logistic”, 12 trees on 7 features" in page.text
    assert reverse("guide", args=[table.pk, GuideFile.objects.get().pk]) in page.text


def test_a_pickle_and_a_damaged_file_are_refused_and_not_kept(owner, table, work, stored_files):
    url, before = reverse("guides", args=[table.pk]), stored_files()
    assert "This is a pickle" in owner.post(url, {"file": ContentFile(pickle.dumps(MODEL), "m.pkl")}).text
    owner.post(url, {"file": ContentFile(files_of(MODEL)[0][:4000], "m.txt")})
    assert "damaged or cut short" in work().error
    assert (stored_files(), GuideFile.objects.count()) == (before, 0)


def test_the_page_of_a_file_gives_the_librarys_own_score(viewer, table, add_guide):
    page = viewer.get(reverse("guide", args=[table.pk, add_guide().pk]))
    assert page.context["trial"].score == pytest.approx(roc_auc_score(Y, MODEL.predict(X)))


def test_what_the_names_do_not_settle_is_asked(owner, table, add_guide, draw):
    coded = X[["late"]].rename(columns={"late": "arrears"}).assign(job=X.job.cat.codes)
    guide = add_guide(model := light(coded, Y))
    url, fit = (
        reverse("guide", args=[table.pk, guide.pk]),
        {"target": "bad", "columns": [*X], "algorithm": "guided"},
    )
    assert url in owner.post(reverse("fit", args=[table.pk]), fit | {"guide": f"file:{guide.pk}"}).text
    assert "2 features need your answer" in owner.get(url).text
    sent = {"column-0": "column:late", "column-1": "column:job", "way-1": "codes"}
    refused = owner.post(url, sent | {"values-1": "Pilot = 0"})
    assert "none of the categories" in refused.text
    assert "Pilot = 0" in refused.text
    page = owner.post(url, sent | {"values-1": "\r\n".join([*JOBS, " = -1"])}, follow=True)
    assert page.context["trial"].score == pytest.approx(roc_auc_score(Y, model.predict(coded)))
    assert used(draw("fit", f"file:{guide.pk}")) <= {"late", "job", "points"}


@pytest.mark.parametrize("route", ["fit", "policy", "build_card"])
def test_each_kind_follows_a_file_or_a_column_and_shows_its_fidelity(viewer, add_guide, draw, route):
    by_file = draw(route, f"file:{add_guide(NARROW).pk}", columns=[*X])
    by_column = draw(route, "column:points", guide_unseen="on")
    assert used(by_file) == {"balance"}
    assert "points" not in used(by_column)
    assert (by_file.current.provenance.untouched, by_column.current.provenance.untouched) == (False, True)
    for model, scores in ((by_file, NARROW.predict(X[["balance"]])), (by_column, -(600 - 20 * ODDS).round())):
        rows = Source.of(model.current).parts().validation_rows
        page = viewer.get(reverse("fidelity", args=[model.pk]))
        assert page.context["report"].fidelity.guide_score[1] == pytest.approx(
            roc_auc_score(Y[rows], scores[rows])
        )
        assert ("Nothing says which rows" in page.text) == (model is by_file)
        tabs = viewer.get(model.get_absolute_url()).context["tabs"]
        assert reverse("fidelity", args=[model.pk]) in [link.url for tab in tabs for link in tab.pages]


def test_fidelity_and_the_rows_of_a_disagreement(viewer, add_guide, draw, api):
    tree = draw("fit", f"file:{add_guide().pk}", columns=[*X], max_leaf_nodes=4)
    content, parts = storage.content_of(tree.current), Source.of(tree.current).parts()
    found = api(f"models/{tree.pk}/revisions/latest/fidelity").json()["fidelity"]
    ours = content.values[content.leaves_of(parts.validation.table), 1]
    assert found["curve"][-1]["explained"][1] == pytest.approx(
        r2_score(MODEL.predict(X)[parts.validation_rows], ours)
    )
    assert found["larger"][-1]["explained"][1] > found["curve"][-1]["explained"][1]
    first = found["disagreements"][0]
    rows = api(f"models/{tree.pk}/revisions/latest/fidelity/rows?validation=true&limit=1000").json()["items"]
    assert first["guide"][1] == pytest.approx(MODEL.predict(X)[np.array(rows) - 1].mean())
    page = viewer.get(reverse("fidelity_rows", args=[tree.pk]), {"segment": 1, "sample": "validation"})
    assert [number for number, _cells in page.context["listing"]["rows"]] == rows[:50]


def test_regrowing_and_fitting_again_keep_the_guide(owner, table, add_guide, draw, work):
    guide = add_guide(NARROW)
    tree = draw("fit", f"file:{guide.pk}", columns=[*X], max_leaf_nodes=2)
    owner.post(reverse("node_regrow", args=[tree.pk, 0]), {"rev": 1, "depth": 3})
    work()
    assert used(tree) == {"balance"}
    assert storage.content_of(tree.current).n_leaves > 2
    form = owner.get(reverse("fit", args=[table.pk]), {"model": tree.pk}).context["form"]
    assert form["guide"].value() == f"file:{guide.pk}"


@pytest.mark.parametrize("route", ["fit", "policy", "build_card"])
def test_a_refit_on_other_rows_keeps_the_guide(owner, add_table, add_guide, draw, work, route):
    model, (new, odds) = draw(route, f"file:{add_guide(NARROW).pk}", columns=[*X]), applicants(600, seed=4)
    later = add_table(new.assign(bad=answers(odds)).to_csv(index=False), "later.csv")
    owner.post(reverse("refit", args=[model.pk]), {"on": later.pk, "cuts": "search", "rev": 1})
    assert not work().error
    # A policy may use other columns to trim a step of the guide to its budget.
    assert "balance" in used(model) if route == "policy" else used(model) == {"balance"}
    rows = Source.of(model.current).parts().validation_rows
    found = owner.get(reverse("fidelity", args=[model.pk])).context["report"].fidelity
    theirs = NARROW.predict(new[["balance"]])[rows]
    assert found.guide_score[1] == pytest.approx(roc_auc_score(answers(odds)[rows], theirs))
    assert "the guide may have learned" in model.current.provenance.warning


def test_a_rule_on_the_score_can_still_be_added_by_hand(owner, draw):
    policy = draw("policy", "column:points")
    set_edits.add(policy.current, [((Condition.of("points", (-np.inf, 590)),), "decline")], user=owner.user)
    assert "points" in used(policy)
    assert owner.get(reverse("fidelity", args=[policy.pk])).context["report"].fidelity.own.explained[0] > 0.5


def test_a_guide_needs_a_guided_tree_and_one_score_two_classes(owner, table):
    url, fields = reverse("fit", args=[table.pk]), {"columns": [*X], "guide": "column:points"}
    assert "Only a guided tree" in owner.post(url, fields | {"target": "bad", "algorithm": "c45"}).text
    assert "One score cannot guide" in owner.post(url, fields | {"target": "job", "algorithm": "guided"}).text
    assert "its own guide" in owner.post(url, fields | {"target": "points", "algorithm": "guided"}).text


def test_paths_are_listed_and_picked_like_mined_rules(owner, add_guide, draw):
    job = draw("mine", f"file:{add_guide().pk}")
    assert "of the guide’s paths for bad" in owner.get(job.result_url).text
    picked = owner.post(reverse("pick_mined", args=[job.pk]), {"into": "new", "keys": [0, 1]}, follow=True)
    revision = picked.context["revision"]
    assert storage.content_of(revision).rules == storage.content_of(job).rules[:2]
    assert "the guide may have learned from them" in revision.provenance.warning


def test_a_file_can_be_deleted_once_no_model_follows_it(
    owner, team, add_guide, draw, stored_files, django_capture_on_commit_callbacks
):
    guide = add_guide()
    tree, url = draw("fit", f"file:{guide.pk}"), reverse("delete_guide", args=[guide.pk])
    trash.put(tree, user=owner.user)
    assert "These models follow this guide" in owner.post(url, follow=True).text
    trash.empty(team, [tree.pk], user=owner.user)
    with django_capture_on_commit_callbacks(execute=True):
        owner.post(url)
    assert not any(path.name in guide.file.name for path in stored_files())


def test_the_api_from_a_file_to_rules(api, team, table, work):
    model = light(X[["balance", "late"]].to_numpy(), Y)
    api(f"teams/{team.pk}/guides", file=ContentFile(files_of(model)[1], "m.json"))
    guide = work().result["guide"]
    asked = {"roles": {"target": "bad", "ignore": ["points"]}, "guide": {"file": guide}}
    assert "need an answer" in api(f"tables/{table.pk}/fit", asked).text
    matches = {"Column_0": {"column": "balance"}, "Column_1": {"column": "late"}}
    assert api(f"tables/{table.pk}/guides/{guide}", {"matches": matches}).json()["ready"]
    assert api(f"tables/{table.pk}/fit", asked).status_code == 202
    assert used(work().model) == {"balance", "late"}
    api(f"tables/{table.pk}/mine", asked | {"validation": {"validation": "none"}})
    job = work()
    first = api(f"jobs/{job.pk}/candidates").json()["items"][0]
    assert api(f"jobs/{job.pk}/pick", {"ids": [1]}).status_code == 201
    rules = storage.content_of(team.savedmodels.get(kind="rules").current)
    taken = hits(rules.rules[0], rules.features, storage.table_of(table.current))
    assert (first["training"]["rows"], first["training"]["rate"]) == (
        taken.sum(),
        pytest.approx(Y[taken].mean()),
    )


def test_a_second_table_is_scored_too(owner, table, add_table, add_guide, draw):
    new, odds = applicants(300, seed=4)
    second = add_table(new.assign(bad=answers(odds)).to_csv(index=False), "later.csv")
    tree = draw("fit", f"file:{add_guide().pk}", columns=[*X], second=second.pk)
    found = owner.get(reverse("fidelity", args=[tree.pk])).context["report"].fidelity
    assert found.guide_score[1] == pytest.approx(roc_auc_score(answers(odds), MODEL.predict(new)))
    fields = {
        "target": "bad",
        "columns": [*X],
        "algorithm": "guided",
        "guide": "column:points",
        "second": second.pk,
    }
    assert "In the validation table" in owner.post(reverse("fit", args=[table.pk]), fields).text


def test_notes_on_a_guide_follow_each_reader(owner, table, add_guide, draw):
    guide = add_guide()
    tree = draw("fit", f"file:{guide.pk}")
    for url in (reverse("guide", args=[table.pk, guide.pk]), reverse("fidelity", args=[tree.pk])):
        assert "Its output is taken as" in owner.get(url).text
        assert "它的输出被视为" in owner.get(url, headers={"Accept-Language": "zh-hans"}).text
