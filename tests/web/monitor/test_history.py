"""The Monitor tab and its API: what is added, how it adds up, and what becomes of it."""

import csv
import sqlite3
from contextlib import closing
from datetime import timedelta
from io import StringIO

import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.urls import reverse
from django.utils import timezone

from tests.core.monitor.applicants import applicants
from tests.web.test_languages import KEPT, Words, latin
from trees import storage
from trees.core.data.conditions import Condition
from trees.core.data.roles import Roles
from trees.core.validation import Validation
from trees.models import Job, MonitorBatch
from trees.services import sweeping
from trees.services.accounts import users
from trees.services.library import revisions, sharing, trash
from trees.services.library.source import Source
from trees.services.monitor import history
from trees.services.rules import rule_sets

OWN = applicants(1500, 0, ("2023-10", "2023-11")).drop(columns=["weight", "loss"])
CALM = applicants(900, 1, ("2024-01", "2024-02"))
MARCH = applicants(500, 2, ("2024-03",), income=36)
ROLES = {"target": "bad", "ignore": ["day"]}


def policy_of(cut):
    return rule_sets.Policy((((Condition.of("income", (-float("inf"), cut)),), "decline"),), "approve")


def as_file(frame, name="new.csv", **more):
    return ContentFile(frame.to_csv(index=False, **more).encode(), name)


def by_month(frame):
    return frame.day.dt.strftime("%Y-%m").value_counts().sort_index().to_dict()


def rows_of(model):
    return {one.period: one.rows for one in history(model).watch().periods}


@pytest.fixture
def table(add_table):
    return add_table(OWN.to_csv(index=False))


@pytest.fixture
def policy(table, owner):
    source = Source(table.current, Roles.of(**ROLES), Validation.of())
    return rule_sets.create(policy_of(30), source, user=owner.user, summary="Written")


@pytest.fixture
def add(owner, work, django_capture_on_commit_callbacks):
    def add(model, rows, tab="monitor", state="done", **fields):
        given = (
            {"file": as_file(rows) if isinstance(rows, pd.DataFrame) else rows} if rows is not None else {}
        )
        assert owner.post(reverse(tab, args=[model.pk]), given | fields).status_code == 302
        with django_capture_on_commit_callbacks(execute=True):
            job = work()
        assert job.state == state, job.error
        return job

    return add


@pytest.fixture
def api(owner):
    headers = {"Authorization": f"Bearer {users.create_token(user=owner.user, name='t', can_write=True)}"}

    def api(method, model, path, *data, **more):
        return getattr(owner, method)(f"/api/models/{model.pk}/{path}", *data, headers=headers, **more)

    return api


def test_the_page_leads_with_the_cause_in_either_language(policy, add, owner, viewer):
    url = reverse("monitor", args=[policy.pk])
    assert "Watch this model on new rows" in viewer.get(url).text
    assert add(policy, CALM).result_url == url
    assert "No sign of change in 900 rows (2024-01 – 2024-02)." in viewer.get(url).text
    add(policy, MARCH)
    page = viewer.get(url)
    assert "“income” shifted in 2024-03." in page.text
    march = page.context["periods"][0]
    assert (march.rows, march.outcomes["decline"]) == (500, (MARCH.income <= 30).sum())
    assert march.rate == pytest.approx((MARCH.bad == "yes").mean())
    assert viewer.get(url, {"period": "quarter"}).context["watch"].labels == ["2024-Q1"]
    chinese = owner.get(url, headers={"Accept-Language": "zh-CN"}).text
    data = f"{KEPT} {OWN.to_csv()} decline approve new csv table owner rules"
    assert Words(chinese).found <= latin(f"{data} {policy.name} {policy.team} {policy.current.headline}")


def test_a_random_half_of_its_own_table_raises_no_alert(table, fit_tree, add):
    tree = fit_tree(table, ROLES, algorithm="cart", prune="none", max_depth=7)
    add(tree, OWN.sample(frac=0.5, random_state=0))
    assert history(tree).watch().alerts == []


def test_an_answer_that_every_row_gets_is_not_shown(table, policy, fit_tree, add, viewer):
    tree = fit_tree(table, ROLES, algorithm="cart", prune="none", max_depth=1, min_samples_leaf=500)
    assert storage.content_of(tree.current).has_one_answer
    for model, is_shown in ((tree, False), (policy, True)):
        page = viewer.get(add(model, CALM).result_url).text
        assert ("Answer “" in page, '"quiet">→' in page) == (is_shown, is_shown)


def test_no_row_is_counted_twice(policy, add, stored_files):
    add(policy, CALM)
    files = len(stored_files())
    add(policy, CALM)
    assert (policy.batches.count(), len(stored_files())) == (1, files)
    add(policy, CALM, "score")
    add(policy, pd.concat([CALM[CALM.day >= "2024-02-10"], MARCH]), "score")
    add(policy, MARCH.head(5), "score")
    assert rows_of(policy) == by_month(pd.concat([CALM, MARCH]))


def test_other_rows_of_the_same_days_can_be_counted_too_and_removed(policy, add, owner):
    add(policy, CALM)
    add(policy, other := applicants(900, 5, ("2024-01", "2024-02")))
    assert "Other rows: count both" in owner.get(reverse("monitor", args=[policy.pk])).text
    url = reverse("monitor_batch", args=[policy.pk, policy.batches.first().pk])
    owner.post(url, {"adds": "yes"})
    assert rows_of(policy) == by_month(pd.concat([CALM, other]))
    owner.post(url, {"remove": "yes"})
    assert rows_of(policy) == by_month(CALM)


def test_outcomes_arrive_later_and_are_not_lost_again(policy, add):
    def rates():
        return [one.rate for one in history(policy).watch().periods]

    expected = (CALM.bad == "yes").groupby(CALM.day.dt.month).mean().tolist()
    add(policy, CALM.drop(columns="bad"), "score")
    assert rates() == [None, None]
    add(policy, CALM, outcomes_until="2024-02-14")
    assert rates() == [pytest.approx(expected[0]), None]
    add(policy, CALM.sample(frac=1, random_state=0))
    add(policy, CALM.drop(columns="bad"), "score")
    assert (rates(), rows_of(policy)) == (pytest.approx(expected), by_month(CALM))


def test_rows_without_dates_stand_on_the_day_when_they_first_came(policy, add):
    for rows in (CALM.drop(columns=["day", "bad"]), CALM.drop(columns="day"), MARCH.drop(columns="day")):
        add(policy, rows, "score")
    (period,) = history(policy).watch().periods
    assert (period.period, period.rows, period.known) == (f"{timezone.now():%Y-%m}", 1400, 1400)


def test_an_unclear_date_column_is_asked_about(policy, add, owner, work):
    twice = CALM.assign(paid=CALM.day + timedelta(40), born="1980-05-01")
    assert "It could be “day”, “paid”" in add(policy, twice, state="failed").error
    assert "Did you mean “day”?" in add(policy, twice, state="failed", by="dai").error
    assert "“region” is not one" in add(policy, twice, state="failed", by="region").error
    early = CALM[CALM.day.dt.day <= 12]
    asking = add(policy, as_file(early, date_format="%d/%m/%Y"), state="failed")
    labels = [choice["label"] for choice in asking.result["questions"][0]["choices"]]
    owner.post(reverse("answer_score", args=[asking.pk]), {"question-0": 0})
    assert labels[0].startswith("Day")
    assert (work().state, rows_of(policy)) == ("done", by_month(early))
    assert add(policy, twice, "score").result["batch"]  # by the column that dated the last batch
    assert rows_of(policy) == by_month(CALM)


def test_excluded_rows_are_left_out_and_rates_are_weighted(add_table, owner, add):
    table = add_table(applicants(600, 0).to_csv(index=False))
    roles = Roles.of(
        target="bad", weight="weight", ignore=["day", "loss"], exclusions=[{"formula": "debt > 40"}]
    )
    source = Source(table.current, roles, Validation.of())
    policy = rule_sets.create(policy_of(30), source, user=owner.user, summary="Written")
    add(policy, MARCH)
    kept, (march,) = MARCH[~(MARCH.debt > 40)], history(policy).watch().periods
    assert march.rows == len(kept)
    assert march.rate == pytest.approx(kept.weight[kept.bad == "yes"].sum() / kept.weight.sum())


def test_revisions_share_a_history_only_if_they_divide_rows_alike(policy, add, owner, work):
    first, url = policy.current, reverse("monitor", args=[policy.pk])
    add(policy, CALM)
    add(policy, MARCH, "score")
    with storage.Batch() as files:
        moved = rule_sets.measured(files, policy_of(40), Source.of(first))
    second = revisions.revise(first, moved, user=owner.user, summary="Moved")
    assert not history(second)
    assert "See revision 1" in owner.get(url).text
    owner.post(reverse("monitor_recount", args=[policy.pk]))
    assert work().state == "done"
    assert rows_of(second) == by_month(CALM)  # a scored file is not kept
    assert (
        sum(one.outcomes["decline"] for one in history(second).watch().periods) == (CALM.income <= 40).sum()
    )
    assert rows_of(revisions.undo(second, user=owner.user)) == by_month(pd.concat([CALM, MARCH]))


def test_it_outlives_the_sweep_and_the_table_but_not_the_model(
    policy, table, add, owner, settings, stored_files, django_capture_on_commit_callbacks
):
    add(policy, CALM)
    add(policy, MARCH, "score")
    before, long_ago = history(policy).watch(), timezone.now() - timedelta(days=settings.RESULT_DAYS + 2)
    Job.objects.update(finished_at=long_ago, touched_at=long_ago)
    sweeping.sweep()
    assert not history(sharing.copy(policy.current, owner.team, user=owner.user))
    for item in (table, policy):
        policy.refresh_from_db()
        after = history(policy).watch()
        assert (after.periods, after.baseline.held_out) == (before.periods, True)
        trash.put(item, user=owner.user)
        with django_capture_on_commit_callbacks(execute=True):
            trash.empty(owner.team, [item.pk], user=owner.user)
    assert not MonitorBatch.objects.exists()
    assert not [path for path in stored_files() if path.parent.name == "uploads"]


def test_a_counting_querys_result_fills_the_same_page(policy, table, fit_tree, add, api, owner):
    rows, asked = (
        pd.concat([CALM, MARCH]),
        {"by": "day", "table": "loans", "outcomes": "on", "download": "yes"},
    )
    query = owner.get(reverse("monitor_query", args=[policy.pk]), asked).getvalue().decode()
    assert query.encode() == api("get", policy, "revisions/1/monitor/query?by=day&table=loans").getvalue()
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("loans", database)
        found, text = database.execute(query), StringIO()
        csv.writer(text).writerows([[column[0] for column in found.description], *found])
    add(policy, ContentFile(text.getvalue().encode(), "result.csv"))
    counted = api("get", policy, "revisions/latest/monitor?period=week").json()
    refused = add(fit_tree(table, ROLES), ContentFile(text.getvalue().encode(), "result.csv"), state="failed")
    assert f"“{policy.name}, revision 1”" in refused.error
    api("post", policy, f"monitor/batches/{policy.batches.get().pk}/remove")
    add(policy, rows)
    assert api("get", policy, "revisions/latest/monitor?period=week").json() == counted


def test_the_api_adds_lists_and_watches(policy, add_table, api, work):
    assert api("get", policy, "revisions/1/monitor").json()["periods"] == []
    assert api("post", policy, "revisions/1/monitor/batches", {"by": "day"}).status_code == 400
    march = add_table(MARCH.to_csv(index=False), "march.csv")
    api("post", policy, "revisions/1/score-file", {"file": as_file(CALM)})
    assert api("post", policy, "revisions/1/monitor/batches", {"table": march.pk}).status_code == 202
    work()
    listed = api("get", policy, "revisions/1/monitor/batches").json()["items"]
    assert [(one["origin"], one["by"], one["rows"]) for one in listed] == [
        ("added", "day", 500),
        ("scored", "day", 900),
    ]
    assert listed[0]["first"] == "2024-03-01"
    found = api("get", policy, "revisions/1/monitor").json()
    assert {one["period"]: one["rows"] for one in found["periods"]} == by_month(pd.concat([CALM, MARCH]))
    assert (found["causes"], found["baseline"]["sample"], found["baseline"]["rows"]) == (
        ["income"],
        "validation",
        450,
    )


def test_an_alert_of_several_bins_marks_each(table, bin_table, add, viewer):
    model = bin_table(table, "bad", columns=["income"], cuts="income=20 25 30 35 40 50 60")
    add(model, applicants(1500, 5, ("2024-03",), income=38))
    shown = viewer.get(reverse("monitor", args=[model.pk])).context
    [alert] = [one for one in shown["watch"].alerts if one.figure == "share" and one.subject == "bins"]
    shares = [line["cells"][-1][0] for line in shown["column"]["lines"]]
    marked = [share["value"] for share in shares if share["alerted"]]
    assert len(marked) > 1
    assert sum(marked) == pytest.approx(alert.now)
