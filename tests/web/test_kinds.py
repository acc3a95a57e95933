"""What the app does with every kind of model."""

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse
from django.utils.module_loading import import_string

from tests.core.models.examples import EXAMPLES
from tests.web.tabs import pages_under_tabs
from trees.core.export import export
from trees.core.models.kinds import KINDS
from trees.services import jobs
from trees.services.accounts import users
from trees.services.deliver import importing

TABS = "Model Quality Compare Export Monitor History Share"


@pytest.mark.parametrize("kind", KINDS)
def test_an_imported_model_has_its_tabs_and_its_rules(kind, owner):
    content = EXAMPLES[kind]()
    file = ContentFile(export(content, "json").encode(), "model.json")
    model = importing.import_model(team=owner.team, user=owner.user, file=file)
    page = owner.get(reverse("about", args=[model.pk]))
    assert " ".join(str(tab.title) for tab in page.context["tabs"]) == TABS
    for url in pages_under_tabs(page):
        assert owner.get(url).status_code == 200, url
    token = users.create_token(user=owner.user, name="test", can_write=False)
    url = f"/api/models/{model.pk}/revisions/latest/rules"
    listed = owner.get(url, headers={"Authorization": f"Bearer {token}"}).json()["items"]
    assert [rule["rows"] for rule in listed] == [n for one in content.decisions() for n in one.counts.rows]


def test_every_job_that_the_first_release_could_queue_has_a_handler():
    kinds = "read screen derive fit bin tree_bins apply_bins compare simplify mine budget verify score regrow"
    kinds += " policy"
    assert all(callable(import_string(jobs.HANDLERS[kind])) for kind in kinds.split())
