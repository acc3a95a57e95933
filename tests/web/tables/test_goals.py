"""The question and the four goals on a table's page."""

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from tests.campaign import customers
from trees import storage
from trees.models import Dataset, Job

FRAME = customers(900)


@pytest.fixture
def table(add_table):
    return add_table(FRAME.to_csv(index=False))


def post(client, route, table, **fields):
    answer = client.post(reverse(route, args=[table.pk]), fields, follow=True)
    table.refresh_from_db()
    return answer


def test_the_question_comes_first_and_once(owner, viewer, table):
    page = owner.get(table.get_absolute_url()).text
    assert '<option value="responded" selected>' in page
    assert '<option value="email"' not in page
    assert "Grow a tree" not in page
    post(owner, "start_goal", table, goal="tree")
    assert not Job.objects.exists()

    page = post(owner, "choose_target", table, target="responded").text
    assert ("Grow a tree" in page, "What do you want to predict?" in page) == (True, False)
    assert table.roles["target"] == "responded"
    assert "Grow a tree" not in viewer.get(table.get_absolute_url()).text


def test_an_event_stays_with_its_target(owner, table):
    post(owner, "choose_target", table, target="responded", event="no")
    assert table.roles["event"] == "no"
    post(owner, "choose_target", table, target="region", event="no")
    assert (table.roles["target"], table.roles["event"]) == ("region", None)


@pytest.mark.parametrize(
    ("target", "goal", "kind"),
    [
        ("responded", "tree", "tree"),
        ("responded", "bins", "bins"),
        ("responded", "policy", "rules"),
        ("responded", "scorecard", "scorecard"),
        ("age", "tree", "tree"),
        ("age", "bins", "bins"),
        ("age", "policy", "rules"),
        ("region", "tree", "tree"),
        ("region", "bins", "bins"),
    ],
)
def test_one_click_gives_a_model(owner, table, work, target, goal, kind):
    post(owner, "choose_target", table, target=target)
    post(owner, "start_goal", table, goal=goal)
    job = work()
    assert (job.error, job.model.kind) == ("", kind)


@pytest.mark.parametrize(
    ("rows", "target", "goal", "reason"),
    [
        (900, "age", "scorecard", "just two answers"),
        (900, "region", "scorecard", "just two answers"),
        (900, "region", "policy", "Choose which answer"),
        (40, "responded", "policy", "more rows"),
        (40, "responded", "scorecard", "more rows"),
    ],
)
def test_a_goal_that_does_not_suit_says_why_and_starts_no_job(owner, add_table, rows, target, goal, reason):
    table = add_table(FRAME[:rows].to_csv(index=False))
    assert reason in post(owner, "choose_target", table, target=target).context["goals"]["faults"][goal]
    [message] = post(owner, "start_goal", table, goal=goal).context["messages"]
    assert reason in str(message)
    assert not Job.objects.exists()


@pytest.mark.parametrize(
    ("target", "asked", "outcomes"),
    [
        ("responded", "", ("contact", "skip")),
        ("responded", "declining", ("decline", "accept")),
        ("unsubscribed", "", ("decline", "accept")),
        ("outcome", "targeting", ("contact", "skip")),
    ],
)
def test_a_policy_contacts_or_declines(owner, add_table, work, target, asked, outcomes):
    table = add_table(FRAME.rename(columns={"responded": target}).to_csv(index=False))
    post(owner, "choose_target", table, target=target)
    post(owner, "start_goal", table, goal="policy", purpose=asked)
    assert storage.content_of(work().model.current).outcomes[-2:] == outcomes


def test_a_table_of_names_alone_is_told_so(owner, add_table):
    table = add_table(FRAME[["email", "responded"]].to_csv(index=False))
    assert "No column is left" in post(owner, "choose_target", table, target="responded").text
    post(owner, "start_goal", table, goal="tree")
    assert not Job.objects.exists()


def test_a_small_table_is_offered_the_textbooks_trees(owner, add_table, work):
    table = add_table("play_ball")
    assert "With ID3" in owner.get(table.get_absolute_url()).text
    post(owner, "start_goal", table, goal="tree", algorithm="id3")
    assert work().model.current.headline.startswith("5 leaves")  # as in Mitchell


@pytest.mark.parametrize(
    ("text", "route"), [("x;y\n1;a\n2;b\n", "table"), ("Sales\n\nx,y\n1,a\n2,b\n3,a\n", "reading")]
)
def test_an_upload_stops_only_where_its_reading_is_in_doubt(owner, text, route):
    answer = owner.post(
        reverse("upload", args=[owner.team.pk]), {"file": ContentFile(text.encode(), "t.csv")}
    )
    table = Dataset.objects.get()
    assert (
        answer.url == owner.get(reverse("first_read", args=[table.pk])).url == reverse(route, args=[table.pk])
    )
