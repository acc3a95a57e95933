import os
import time
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse
from django.utils import timezone

from trees.core.rulesets.mine import MineParams
from trees.models import Job
from trees.services import sweeping
from trees.services.deliver import scoring
from trees.services.library.source import Source
from trees.services.rules import rule_finding


@pytest.fixture
def days_pass(stored_files):
    def days_pass(days):
        then = timezone.now() - timedelta(days=days)
        Job.objects.update(finished_at=then, touched_at=then)
        for path in stored_files():
            os.utime(path, (time.time() - days * 86_400,) * 2)
        sweeping.sweep()

    return days_pass


def test_old_downloads_go_and_their_reports_stay(add_table, fit_tree, owner, work, days_pass, monkeypatch):
    table = add_table("play_ball")
    tree = fit_tree(table, algorithm="id3")
    mined = rule_finding.start_mining(Source.of(tree), MineParams.of(), user=owner.user) and work()
    scored = scoring.score_table(tree.current, table, user=owner.user) and work()
    monkeypatch.setattr("trees.storage.bounds.SMALL", 0)
    exported = owner.get(reverse("export", args=[tree.pk])) and work()
    files = [one.name for one in (exported.file, scored.file, mined.file, tree.current.file, table.original)]
    for days, gone in ((0.5, 0), (29, 1), (31, 2)):
        days_pass(days)
        assert [*map(default_storage.exists, files)] == [False] * gone + [True] * (5 - gone)
    assert "no longer kept" in owner.get(scored.result_url).text
    assert owner.get(reverse("job_file", args=[scored.pk])).status_code == 404
    assert owner.get(mined.result_url).status_code == 200


def test_a_file_that_no_row_names_goes_once_no_job_can_be_writing_it(add_table, days_pass):
    table, orphan = add_table("play_ball"), default_storage.save("tables/lost", ContentFile(b"x"))
    days_pass(1)
    assert default_storage.exists(orphan)
    days_pass(2)
    assert not default_storage.exists(orphan)
    assert default_storage.exists(table.current.file.name)


@pytest.mark.parametrize("has_tables", [False, True])
def test_another_databases_files_are_no_orphans(add_table, days_pass, has_tables):
    theirs = default_storage.save("tables/theirs", ContentFile(b"x"))
    if has_tables:
        add_table("play_ball")
        default_storage.save("databases/20250101-000000-000000", ContentFile(b""))
    days_pass(400)
    assert default_storage.exists(theirs)
