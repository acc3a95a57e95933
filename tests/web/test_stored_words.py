"""What the app stores of its own words is read in the reader's language, and what people type stays."""

from threading import Barrier

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.urls import reverse
from django.utils import translation

from trees import storage
from trees.core.base.i18n import _
from trees.core.base.threads import in_parallel
from trees.core.data.roles import Roles
from trees.core.rulesets.goal import PolicyParams
from trees.core.validation import Validation
from trees.models import Change, Dataset, Job, Revision, Role, SavedModel, Team
from trees.services.accounts import teams, users
from trees.services.library import changes, items
from trees.services.library.source import Source
from trees.services.rules import rule_finding
from trees.services.tables import appending, uploads
from trees.services.tree import editing

BOTH_WAYS = pytest.mark.parametrize(("author", "reader"), [("en", "zh-hans"), ("zh-hans", "en")])
ROWS = "x,z,y\n" + "".join(
    f"{'' if i % 9 == 0 else i / 2},{'abc'[i % 3]},{'' if i == 5 else int(i < 60 or i % 30 == 1)}\n"
    for i in range(300)
)


def stored_words(team):
    """All that is stored of a team's latest table and what was made from it."""
    table = team.datasets.latest("created_at")
    revisions = Revision.objects.filter(snapshot__dataset=table).order_by("created_at")
    jobs = Job.objects.filter(dataset=table).order_by("created_at")
    activity = Change.objects.filter(team=team, created_at__gte=table.created_at)
    return {
        "revisions": [(r.model.name, r.summary, r.headline, r.report["validated_on"]) for r in revisions],
        "notes": [r.report["notes"] for r in revisions],
        "jobs": [
            (job.title, job.error, job.result.get("notes"), job.result.get("questions")) for job in jobs
        ],
        "activity": [(change.subject, change.summary) for change in activity],
        "appended": [version.notes for version in table.versions.all()],
    }


@pytest.fixture
def work_in(owner, add_table, fit_tree, bin_table, work, settings):
    def work_in(language):
        owner.cookies[settings.LANGUAGE_COOKIE_NAME] = language
        translation.activate(language)
        table = add_table(ROWS)
        tree = fit_tree(table, {"target": "y"}, prune="none")
        editing.prune_at(
            tree.current,
            int((~storage.content_of(tree.current).shape.is_leaf).nonzero()[0][-1]),
            user=owner.user,
        )
        bin_table(table, "y")
        source = Source(table.current, Roles.of(target="y"), Validation.of())
        rule_finding.start_policy(source, PolicyParams.of(), user=owner.user)
        rule_finding.start_policy(source, PolicyParams.of(aim="profit"), user=owner.user)  # which fails
        for more in ("x,z,y\n1,new,0\n\n2,a,1\n", "x,z,y\n1,a,0\nten,a,1\n"):  # a note, and a question
            appending.start_append(table, ContentFile(more.encode(), "more.csv"), user=owner.user)
        work()

    return work_in


@BOTH_WAYS
def test_a_reader_gets_the_words_that_their_own_work_would_have_left(author, reader, work_in, team):
    work_in(author)
    as_written = stored_words(team)
    with translation.override(reader):
        as_read = stored_words(team)
    for model in SavedModel.objects.all():  # or the next ones would be numbered
        SavedModel.objects.filter(pk=model.pk).update(name=str(model.pk))
    work_in(reader)
    assert as_read == stored_words(team)
    assert all(as_read[part] != as_written[part] for part in as_read)


@BOTH_WAYS
def test_a_jobs_error_is_in_the_readers_language(author, reader, owner, add_table, work):
    with translation.override(author):
        source = Source(add_table(ROWS).current, Roles.of(target="y"), Validation.of())
        rule_finding.start_policy(source, PolicyParams.of(aim="profit"), user=owner.user)
    page = owner.get(work().get_absolute_url(), headers={"Accept-Language": reader}).text
    assert ("first fill in the payoff table" in page, "收益表" in page) == (reader == "en", reader != "en")


def test_a_question_about_a_file_is_in_the_readers_language(owner, add_table):
    table = add_table("day,y\n03/04/2024,a\n05/06/2024,b\n")
    with translation.override("zh-hans"):
        [question] = Dataset.objects.get(pk=table.pk).questions
    assert question["choices"][0]["label"] == "日在前: 2024-04-03"


def test_a_default_name_follows_the_reader_until_it_is_changed(owner, add_table):
    def names():
        found = []
        for language in ("en", "zh-hans"):
            with translation.override(language):
                found.append((Team.objects.get().name, Dataset.objects.get().name))
        return found

    def send(team_name, table_name):
        owner.post(reverse("rename_team", args=[owner.team.pk]), {"name": team_name})
        owner.post(reverse("describe", args=[table.pk]), {"name": table_name, "description": "Fourteen days"})

    table = add_table("play_ball")
    send("owner’s team", "Play ball")
    assert names() == [("owner’s team", "Play ball"), ("owner 的团队", "是否打球")]
    send("Validation", "Fitted")  # both have translations
    assert names() == [("Validation", "Fitted")] * 2


@pytest.mark.parametrize("words", ["play BALL", "打球"])
def test_a_default_name_is_found_in_either_language(words, add_table):
    table, _other = add_table("play_ball"), add_table(ROWS)
    assert [*items.matching(Dataset.objects.all(), words)] == [table]


def test_the_outcomes_of_rules_are_data_and_stay(owner, add_table, work):
    source = Source(add_table(ROWS).current, Roles.of(target="y"), Validation.of())
    rule_finding.start_policy(source, PolicyParams.of(), user=owner.user)
    work()
    with translation.override("zh-hans"):
        revision = Revision.objects.get()
    assert revision.report["yardsticks"]["goal"]["outcome"] == "decline"
    assert storage.content_of(revision).outcomes[0] == "decline"


def test_what_was_stored_in_one_language_reads_as_it_did(team):
    changes.record(team, "", user=None)
    with connection.cursor() as cursor:
        cursor.execute("UPDATE trees_change SET summary = 'Fitted'")
    with translation.override("zh-hans"):
        assert Change.objects.get().summary == "Fitted"


def test_each_wording_is_cut_to_the_fields_length(team):
    changes.record(team, _("Renamed from {name}").format(name="x" * 400), user=None)
    assert Change.objects.get().summary == "Renamed from " + "x" * 287
    with translation.override("zh-hans"):
        summary = Change.objects.get().summary
    assert (len(summary), summary[0].isascii()) == (300, False)


def test_typed_text_cannot_pass_for_two_wordings(owner):
    team = users.create_team(owner=owner.user, name="a\ufdd0b")
    uploads.upload(team=team, user=owner.user, file=ContentFile(ROWS.encode(), "c\ufdd0d.csv"))
    assert (Team.objects.get(pk=team.pk).name, team.datasets.get().name) == ("a\ufffdb", "c\ufffdd")


def test_a_role_is_named_in_the_readers_language(owner, viewer, team):
    teams.set_role(team.memberships.get(user=viewer.user), Role.EDITOR, user=owner.user)
    with translation.override("zh-hans"):
        assert "编辑者" in Change.objects.get().summary


def test_work_on_other_threads_is_in_the_readers_language(monkeypatch):
    def speak(text):
        both.wait(30)  # so that one thread cannot do it all
        return _(text)

    both = Barrier(2)
    monkeypatch.setenv("RULEWOOD_THREADS", "2")
    with translation.override("zh-hans"):
        assert in_parallel(speak, ["Training", "Validation"], 10**9) == ["训练集", "验证集"]
