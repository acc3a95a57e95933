"""The bundled tables."""

import pandas as pd
import pytest
from django.core.management import call_command
from django.urls import reverse

from tools.make_applications import as_csv
from trees.models import Dataset, Job
from trees.samples import SAMPLES
from trees.services.library.champions import Champion
from trees.services.swap import in_force


@pytest.mark.parametrize("slug", SAMPLES)
def test_a_sample_opens_at_once_with_its_target(owner, slug):
    answer = owner.post(reverse("add_sample", args=[owner.team.pk, slug]))
    table = Dataset.objects.get()
    assert (answer.url, table.roles["target"]) == (table.get_absolute_url(), SAMPLES[slug].target)
    assert not Job.objects.exists()


def test_the_loans_are_what_their_script_makes():
    assert SAMPLES["applications"].path.read_bytes() == as_csv().encode()


def test_the_loans_say_that_they_are_made_up_and_come_with_money_and_a_policy(add_table):
    table, rows = add_table("applications"), pd.read_csv(SAMPLES["applications"].path)
    assert "made up" in table.name
    assert (table.roles["amount"], [*table.roles["payoff"]]) == ("amount", ["accept", "decline"])
    declined = (rows.grade.isin(["F", "G"]) | (rows.debt_to_income > 45)).sum()
    outcomes = in_force.figures(table, Champion.in_force(table))
    assert sorted(outcome["rows"] for outcome in outcomes) == [declined, len(rows) - declined]


def test_the_outcomes_of_the_loans_are_in_the_language_of_whoever_picks_them(owner):
    owner.post(
        reverse("add_sample", args=[owner.team.pk, "applications"]), headers={"Accept-Language": "zh-CN"}
    )
    assert {*Dataset.objects.get().roles["payoff"]} == {"通过", "拒绝"}


def test_the_command_writes_a_sample(tmp_path):
    call_command("sample", "applications", "--out", str(tmp_path / "loans.csv"))
    assert (tmp_path / "loans.csv").read_bytes() == SAMPLES["applications"].path.read_bytes()
