"""A table of loans, and a card of each sort built on it through the pages."""

import pytest
from django.urls import reverse

from tests.web.scorecard.loans import LOANS
from trees.core.data.roles import Roles
from trees.models import Job
from trees.services.tables.roles import set_roles


@pytest.fixture
def table(add_table):
    dataset = add_table(LOANS.to_csv(index=False), "loans.csv")
    set_roles(dataset, Roles.of(target="bad", special={"debt": (-999,)}))
    return dataset


@pytest.fixture
def build(owner, work):
    def build(route, subject, **fields):
        answer = owner.post(reverse(route, args=[subject.pk]), fields)
        assert answer.status_code == 302, answer.context["form"].errors
        job = work()
        assert job.state == Job.State.DONE, job.error
        assert owner.get(answer.url).url == job.model.get_absolute_url()
        return job.model

    return build


@pytest.fixture
def card(table, build):
    return build("start_goal", table, goal="scorecard")


@pytest.fixture
def binning(table, bin_table):
    return bin_table(table, "bad", max_bins=4)


@pytest.fixture
def classic(binning, build):
    return build("classic_card", binning, barred="noise")


@pytest.fixture(params=["card", "classic"])
def either(request):
    return request.getfixturevalue(request.param)
