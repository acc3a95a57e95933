"""The report in the app and the API."""

import sqlite3
from contextlib import closing
from importlib import import_module
from types import SimpleNamespace
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.db import connection
from django.urls import reverse
from django.utils import translation

from tests.core.export.test_tables import sheets
from tests.core.report.reading import Page
from tests.web.money.conftest import ROLES
from tests.web.money.recount import PAYOFF, earned, loans, samples
from tests.web.test_api import Program
from tests.web.test_languages import KEPT, latin
from trees.core.data.conditions import Condition
from trees.core.data.roles import Roles
from trees.core.scorecard.params import CardParams
from trees.core.validation import Validation
from trees.models import Job, SavedModel
from trees.services.library import items, sharing
from trees.services.library.champions import Champion
from trees.services.library.source import Source
from trees.services.rules import rule_sets, set_edits
from trees.services.scorecard import building
from trees.services.swap import in_force
from trees.services.tables.roles import set_roles

FRAME = loans().assign(id=lambda frame: [f"C{number:05}" for number in frame.index])
EXCLUSIONS = [{"name": "Staff", "formula": "id IN ('C00010', 'C00011')"}, {"formula": "age > 65"}]
KEPT_ROWS = FRAME[~FRAME.id.isin(["C00010", "C00011"]) & (FRAME.age <= 65)]
YOUNG = (Condition("age", (-float("inf"), 31)),)


@pytest.fixture
def source(add_table):
    table = add_table(FRAME.to_csv(index=False))
    set_roles(table, roles := Roles.of(**ROLES, amount="loan", payoff=PAYOFF, exclusions=EXCLUSIONS))
    return Source(table.current, roles, Validation.of())


@pytest.fixture
def rules(owner, source):
    policy = rule_sets.Policy(((YOUNG, "decline"),), "accept")
    return rule_sets.create(policy, source, user=owner.user, summary="By hand")


@pytest.fixture
def report(viewer, work):
    def report(model, **query):
        asked = viewer.post(reverse("report", args=[model.pk]), query)
        work()
        job = viewer.get(asked["Location"]).context["job"]
        assert job.state == Job.State.DONE, job.error
        answer = viewer.get(reverse("job_file", args=[job.pk]))
        assert answer["Content-Disposition"].startswith("attachment")
        return answer.getvalue()

    return report


def test_a_published_policy_against_the_one_in_force(owner, editor, source, rules, report):
    in_force.put(source.snapshot.dataset, Champion.of(formula="region = 'n'"), user=owner.user)
    assert "Revision 1 is not published." in Page(report(rules)).text
    with translation.override("zh-hans"):
        items.publish(rules, rules.current, user=editor.user)
    page, held_out = Page(report(rules)), samples(KEPT_ROWS)[1]
    assert "Revision 1 was published by editor on" in page.text
    assert page.row("Left out: age > 65")[1] == str((FRAME.age[~FRAME.index.isin([10, 11])] > 65).sum())
    assert page.row("Swapped in")[1] == str(((held_out.region == "n") & (held_out.age > 31)).sum())
    assert f"Profit is {earned(held_out[held_out.age > 31], 'accept'):,.0f}," in page.text
    assert page.row("Python")[-1] == "Agrees"
    assert "C000" not in page.text
    report(rules)
    assert Job.objects.filter(kind="report").count() == 2


def test_an_edit_is_compared_with_the_published_revision_and_is_no_untouched_test(owner, rules, report):
    items.publish(rules, rules.current, user=owner.user)
    set_edits.add(rules.current, [((Condition.of("region", include=["n"]),), "decline")], user=owner.user)
    text = Page(report(rules)).text
    assert "Revision 2 is not published. Revision 1 was published by owner" in text
    assert "edits were made by hand with them in view" in text
    assert "Compared with the champion (Rules for y, revision 1)" in text
    assert text.count("Accepted event rate goes from") == 2  # in the summary too
    assert "not an untouched test" not in Page(report(rules, rev=1)).text


def test_a_rule_on_identifiers_does_not_list_them(owner, source, report):
    listed = (Condition.of("id", include=FRAME.id[:30]),)
    model = rule_sets.create(
        rule_sets.Policy(((listed, "decline"),), "accept"), source, user=owner.user, summary=""
    )
    text = Page(report(model)).text
    assert "id is among 30 withheld values" in text
    assert "C000" not in text


def test_a_failed_verify_is_told_without_its_rows(owner, rules, report, work):
    owner.post(reverse("verify", args=[rules.pk]))
    job = work()
    job.result["checks"][0] |= {"agreeing": 1, "differences": [{"inputs": {"age": "the secret"}}]}
    job.save()
    text = Page(report(rules)).text
    assert "Verify failed" in text
    assert "secret" not in text


def test_every_kind_in_chinese(owner, source, rules, report, work, fit_tree, bin_table):
    table = source.snapshot.dataset
    building.start_card(source, CardParams.of(), user=owner.user)
    card, folds = work().model, fit_tree(table, {"target": "y"}, {"validation": "kfold"}, max_depth=2)
    copy = sharing.copy(card.current, owner.team, user=owner.user)
    own = [*FRAME, *PAYOFF, "Staff table good"]
    for model in (rules, card, folds, copy, bin_table(table, "y")):
        page = Page(report(model, language="zh-hans", cut_off=520 if model.kind == "scorecard" else ""))
        assert latin(page.text) <= latin(" ".join([KEPT, *own, model.name, model.current.summary, "train"]))
    assert "摘要" in sheets(report(rules, language="zh-hans", format="xlsx"))


def test_the_api_and_its_refusals(viewer, rules, work):
    url, program = f"/api/models/{rules.pk}/revisions/1/report", Program(viewer)
    job = program.post(f"{url}?format=xlsx").json()["id"]
    work()
    answer = program.get(f"/api/jobs/{job}/file")
    assert answer["Content-Type"].endswith("spreadsheetml.sheet")
    assert sheets(answer.getvalue())["Summary"][0][0] == "Rules for y"
    for query in ({"format": "doc"}, {"language": "fr"}, {"cut_off": 500}):
        assert program.post(f"{url}?{urlencode(query)}").status_code == 400
        assert viewer.post(reverse("report", args=[rules.pk]), query).status_code == 400


def test_a_counting_querys_result_reaches_the_report(owner, rules, report, work):
    assert "No later rows have been monitored" in Page(report(rules)).text
    later = loans(seed=1).assign(
        id="new", day=lambda frame: np.where(frame.index < 500, "2024-01-15", "2024-02-15")
    )
    later.loc[500:, "age"] -= 15
    asked = {"by": "day", "table": "later", "outcomes": "on", "download": "yes"}
    query = owner.get(reverse("monitor_query", args=[rules.pk]), asked).getvalue().decode()
    with closing(sqlite3.connect(":memory:")) as database:
        later.to_sql("later", database)
        result = pd.read_sql(query, database).to_csv(index=False)
    owner.post(reverse("monitor", args=[rules.pk]), {"file": ContentFile(result.encode(), "counts.csv")})
    assert (job := work()).state == Job.State.DONE, job.error
    page, kept = Page(report(rules)), later[later.age <= 65]
    assert "Monitoring (2024-01 – 2024-02) shows a change, which is traced to “age”." in page.text
    assert [page.row(month)[1] for month in ("2024-01", "2024-02")] == [*map(str, kept.groupby("day").size())]


def test_who_published_is_read_from_a_log_of_before_it_was_stored(owner, editor, rules):
    with translation.override("zh-hans"):
        items.publish(rules, rules.current, user=editor.user)
    items.describe(rules, user=owner.user, name="Published revision 1", description="")
    rules.changes.update(published=None)
    migration = import_module("trees.migrations.0014_publishing")
    migration._read_summaries(apps, SimpleNamespace(connection=connection))
    assert [(one.published, one.user) for one in rules.changes.exclude(published=None)] == [(1, editor.user)]


def test_the_settings_that_are_not_the_defaults_are_listed(owner, work, source, rules, report):
    building.start_card(source, CardParams.of(max_columns=3, pdo=40), user=owner.user)
    work()
    card = SavedModel.objects.get(kind="scorecard")
    text = " ".join(Page(report(card)).text.split())
    assert "except for these. Points to double the odds (PDO) 40 Maximum columns 3" in text
    assert "default settings" not in Page(report(rules)).text
