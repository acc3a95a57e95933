"""A team with one person in each role, a stranger, and ways to get tables and trees in process."""

import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import reverse
from django.utils import translation

from trees import storage
from trees.core.data.roles import Roles
from trees.core.tree.params import TreeParams
from trees.core.validation import Validation
from trees.models import Job, Membership, Role, User
from trees.samples import SAMPLES
from trees.services import jobs
from trees.services.accounts import users
from trees.services.library.source import Source
from trees.services.tables import uploads
from trees.services.tree import fitting


@pytest.fixture(autouse=True)
def _own_files(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture
def stored_files(settings):
    return lambda: [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def person(name, team=None, role=None):
    """A signed-in client, with its `user` and `team`."""
    client = Client()
    client.user = User.objects.create_user(name, password="three green acorns")
    client.team = team or users.create_team(owner=client.user)
    if team:
        Membership.objects.create(team=team, user=client.user, role=role)
    client.force_login(client.user)
    return client


@pytest.fixture
def owner():
    return person("owner")


@pytest.fixture
def team(owner):
    return owner.team


@pytest.fixture
def editor(team):
    return person("editor", team, Role.EDITOR)


@pytest.fixture
def viewer(team):
    return person("viewer", team, Role.VIEWER)


@pytest.fixture
def stranger():
    return person("stranger")


@pytest.fixture
def work():
    """Runs the waiting jobs as a worker would, and gives the last one."""

    def work():
        job = None
        while waiting := Job.objects.filter(state=Job.State.QUEUED).last():
            jobs.run(str(waiting.pk), "test")
            job = Job.objects.filter(pk=waiting.pk).first()
        return job

    return work


@pytest.fixture
def add_table(owner, work):
    """A bundled sample by its slug, or the text of a CSV file."""

    def add_table(source, name="table.csv", by=owner):
        if source in SAMPLES:
            return uploads.add_sample(team=by.team, user=by.user, sample=SAMPLES[source])
        added = uploads.upload(team=by.team, user=by.user, file=ContentFile(source.encode(), name))
        return work().dataset if isinstance(added, Job) else added

    return add_table


@pytest.fixture
def fit_tree(owner, work):
    def fit_tree(dataset, roles=None, validation=None, second=None, **params):
        roles, how = Roles.of(**roles or dataset.roles), Validation.of(**validation or {})
        source = Source(dataset.current, roles, how, second and second.current)
        fitting.start_fit(source, TreeParams.of(**params), user=owner.user)
        job = work()
        assert job.state == Job.State.DONE, job.error
        return job.model

    return fit_tree


@pytest.fixture
def bin_table(owner, work):
    """Bins through the form; by default, of every column."""

    def bin_table(dataset, target, **fields):
        fields = {"target": target, "columns": storage.table_of(dataset.current).names} | fields
        answer = owner.post(reverse("bin", args=[dataset.pk]), fields)
        assert answer.status_code == 302, answer.context["form"].errors
        job = work()
        assert job.state == Job.State.DONE, job.error
        return job.model

    return bin_table


@pytest.fixture(autouse=True)
def _no_language_left_on():
    """A request leaves its language active in the thread, where the next test would speak it."""
    yield
    translation.deactivate()
