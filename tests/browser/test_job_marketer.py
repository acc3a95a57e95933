"""A marketer who has never fitted a model gets segments and contact lists, and touches no setting."""

import re
from io import BytesIO

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import datasets
from tests.browser import steps
from tests.browser.steps import downloaded, follow, press
from tests.campaign import customers, is_keen

CUSTOMERS = customers(4000)
CREDIT_WORDS = re.compile(r"declin|risk|accept", re.I)


@pytest.fixture
def at_the_goals(page, tmp_path):
    CUSTOMERS.to_csv(tmp_path / "customers.csv", index=False)
    steps.upload(page, tmp_path / "customers.csv")
    expect(page.get_by_label("What do you want to predict?")).to_have_value("responded")
    press(page, "Continue")
    expect(page.get_by_label("looking for")).to_have_value("yes")


def listed(page, button):
    press(page, button)
    file = downloaded(page, page.get_by_role("link", name="Download", exact=True))
    return pd.read_csv(BytesIO(file), dtype={"customer_id": str})


def rates(page):
    expect(page.locator(".ranked")).to_be_visible()
    return [float(text.rstrip("%")) for text in page.locator(".ranked li > strong").all_inner_texts()]


@pytest.mark.usefixtures("at_the_goals")
def test_from_a_table_to_segments_and_lists(page, tmp_path):
    press(page, "Grow a tree")
    follow(page, "See the segments and get a list")
    assert rates(page) == sorted(rates(page), reverse=True)
    expect(page.locator(".lead")).to_contain_text("have responded = yes, against")
    expect(page.locator(".ranked li").first).to_contain_text(re.compile("age .* 35.*channel .* app"))
    expect(page.locator("main")).not_to_contain_text(CREDIT_WORDS)

    found = listed(page, "List them from this table")
    own = CUSTOMERS.set_index("customer_id")
    assert found[[*own]].equals(own.loc[found.customer_id].reset_index(drop=True))
    assert found.segment.is_monotonic_increasing
    assert {*CUSTOMERS.email[is_keen(CUSTOMERS)]} <= {*found.email}
    # By their true chances, the keen and the frequent buyers are a fifth of all, and respond at 32%.
    assert len(found) < 0.3 * len(CUSTOMERS)
    assert (found.responded == "yes").mean() > 0.25

    follow(page, "Go back")
    expect(page.locator("#ticked")).to_contain_text(f"with {len(found):,} rows")
    expect(page.locator("main")).not_to_contain_text(re.compile("Guided|AUC|[{}]"))
    page.get_by_label("Maximum rows").fill("100")
    assert listed(page, "List them from this table").equals(found.head(100))

    follow(page, "Go back")
    prospects = customers(500, seed=1, first=5001).drop(columns="responded")
    prospects.to_csv(tmp_path / "prospects.csv", index=False)
    page.get_by_label("From a file of new prospects").set_input_files(tmp_path / "prospects.csv")
    found = listed(page, "List them from the file")
    assert [*found][:3] == ["customer_id", "name", "email"]
    assert {*prospects.email[is_keen(prospects)]} <= {*found.email} < {*prospects.email}


@pytest.mark.usefixtures("at_the_goals")
def test_a_policy_says_whom_to_contact(page):
    press(page, "Build a policy")
    expect(page.get_by_role("heading", level=1)).to_have_text("Contact policy for responded within 10%")
    follow(page, "See the segments and get a list")
    expect(page.locator("main")).not_to_contain_text(CREDIT_WORDS)
    found = listed(page, "List them from this table")
    assert len(found) == pytest.approx(400, rel=0.15)
    assert is_keen(found).mean() > 0.9


def test_a_target_in_the_middle_of_a_real_table(page):
    steps.upload(page, datasets.path_of("business/remote_work.csv"))
    steps.predict(page, "Remote")
    press(page, "Grow a tree")
    follow(page, "See the segments and get a list")
    expect(page.locator(".lead")).to_contain_text("have Remote = Remote")
    found, everyone = (
        listed(page, "List them from this table"),
        pd.read_csv(datasets.path_of("business/remote_work.csv")),
    )
    assert (found.Remote == "Remote").mean() > 1.3 * (everyone.Remote == "Remote").mean()
