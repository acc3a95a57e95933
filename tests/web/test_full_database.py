"""A database that takes no write at all, as when something else has used up the reserve too."""

import sqlite3

import pytest
from django.db import OperationalError, connection
from django.urls import reverse

from tests.web.test_api import Program


def refusing(execute, sql, *more):
    if not sql.startswith(("INSERT", "UPDATE", "DELETE")):
        return execute(sql, *more)
    full = sqlite3.connect(":memory:")
    full.execute("PRAGMA max_page_count = 1")
    try:
        return full.execute("CREATE TABLE more (room)")
    except sqlite3.OperationalError as error:
        raise OperationalError(str(error)) from error
    finally:
        full.close()


@pytest.mark.django_db(transaction=True)
def test_reading_works_and_a_change_says_why_it_cannot_be_made(add_table, fit_tree, editor):
    tree, api = fit_tree(add_table("play_ball")), Program(editor)
    with connection.execute_wrapper(refusing):
        assert api.get(f"/api/models/{tree.pk}/revisions/latest/rules").status_code == 200
        assert editor.get(reverse("team", args=[editor.team.pk])).status_code == 200
        refused = api.post(f"/api/models/{tree.pk}/revisions/latest/publish")
        assert (refused.status_code, "disk is full" in refused.json()["error"]) == (507, True)
        refused = editor.post(reverse("describe", args=[tree.pk]), {"name": "Other"})
        assert (refused.status_code, "disk is full" in refused.text) == (507, True)
