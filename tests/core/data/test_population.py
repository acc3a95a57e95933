"""Exclusions and a mapped target, recounted with pandas."""

import numpy as np
import pandas as pd
import pytest

from trees.core.base.errors import RulewoodError
from trees.core.data import role_choices
from trees.core.data.roles import Roles
from trees.core.data.selection import select
from trees.core.derive import with_derived
from trees.core.explore.groups import outcome_of, total_of
from trees.core.explore.waterfall import waterfall
from trees.core.ingest import read_table
from trees.core.validation import Validation, divide

EXCLUSIONS = [{"name": "Staff", "formula": "staff"}, {"name": "Young", "formula": "age < 21"}]
ROLES = Roles.of(target="dpd", exclusions=EXCLUSIONS, event_when="dpd > 30", non_event_when="dpd = 0")


def accounts(seed=0, rows=400):
    rng = np.random.default_rng(seed)
    age = rng.integers(18, 40, rows).astype(float)
    age[::17] = np.nan
    return pd.DataFrame(
        {
            "age": age,
            "staff": rng.choice(["Y", "N"], rows, p=[0.1, 0.9]),
            "status": rng.choice(["paid", "late", "lost"], rows),
            "loan": rng.integers(1, 50, rows) * 100,
            "w": rng.integers(1, 4, rows),
            "dpd": rng.choice([0, 0, 10, 30, 45, 90, 120, np.nan], rows),
        }
    )


def inside(frame):
    return frame[(frame.staff != "Y") & ~(frame.age < 21) & ((frame.dpd > 30) | (frame.dpd == 0))]


@pytest.fixture
def read(tmp_path):
    def read(frame):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return read_table(tmp_path / "table.csv").table

    return read


def test_only_the_population_is_learned_from_and_the_event_need_not_be_rare(read):
    chosen, expected = select(read(accounts()), ROLES), inside(accounts())
    assert chosen.rows.tolist() == expected.index.tolist()
    assert ((chosen.sample.y == chosen.sample.target.event) == (expected.dpd > 30)).all()
    assert (expected.dpd > 30).mean() > 0.5
    assert total_of(400, outcome_of(read(accounts()), ROLES)).rate == pytest.approx(
        (expected.dpd > 30).mean()
    )


def test_the_waterfall_counts_each_row_once(read):
    frame = accounts()
    lines = waterfall(read(frame), ROLES.replace(weight="w", amount="loan")).lines
    staff, young = frame.staff == "Y", frame.age < 21
    rest = frame[~staff & ~young]
    parts = [
        frame,
        frame[staff],
        frame[young & ~staff],
        rest[rest.dpd.between(1, 30)],
        rest[rest.dpd.isna()],
        inside(frame),
    ]
    assert [(line.rows, line.events or 0, line.amount) for line in lines] == [
        (len(part), (part.dpd > 30).sum(), (part.loan * part.w).sum()) for part in parts
    ]
    assert (lines[2].alone, lines[2].left) == (young.sum(), len(rest))
    assert lines[-1].rate == pytest.approx(np.average(parts[-1].dpd > 30, weights=parts[-1].w))


def test_categories_are_mapped_and_the_rest_are_non_events_by_default(read):
    frame = accounts()
    sample = select(read(frame), Roles.of(target="status", event_when="status IN ('late', 'lost')")).sample
    assert ((sample.y == sample.target.event) == (frame.status != "paid")).all()


def test_a_second_table_has_the_same_population_whatever_its_spelling(read):
    later = accounts(1)
    second = read(later.assign(staff=later.staff.map({"Y": "true", "N": "false"})))
    parts = divide(read(accounts()), ROLES, Validation.of(), second)
    assert parts.validation_rows.tolist() == inside(later).index.tolist()
    assert (parts.validation.y == parts.training.target.event).sum() == (inside(later).dpd > 30).sum()


def test_a_second_table_without_an_exclusions_column_says_so(read):
    second = read(accounts(1).drop(columns="staff"))
    parts = divide(read(accounts()), ROLES.replace(ignore=["staff"]), Validation.of(), second)
    assert any("“Staff” is not applied" in note for note in parts.notes)


def test_the_target_carries_its_mapping_to_other_rows(read):
    target = select(read(accounts()), ROLES).sample.target
    other = read(pd.DataFrame({"dpd": [31, 30, 0], "x": [1, 2, 3]}))
    assert with_derived(other, [target.feature])["dpd"].texts() == ["event", "", "non_event"]


def test_an_excluded_row_needs_no_weight(read):
    frame = accounts()
    table = read(frame.assign(w=frame.w.where(frame.staff == "N")))
    assert select(table, ROLES.replace(weight="w")).sample.weights.sum() == inside(frame).w.sum()


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"exclusions": [{"formula": "loan > 0"}]}, "leave no row"),
        ({"exclusions": [{"name": "Big", "formula": "loan + 1"}]}, "“Big” cannot be applied"),
        ({"event_when": "dpd > 500"}, "No row of the population is an event"),
        ({"event_when": "dpd >= 0"}, "is a non-event"),
        ({"event_when": "dpd > age"}, "no other column"),
        ({"event_when": None}, "Say when a row is an event"),
        ({"task": "regression"}, "cannot be taken as a number"),
    ],
)
def test_mistakes(read, changes, said):
    with pytest.raises(RulewoodError, match=said):
        select(read(accounts()), ROLES.replace(**changes))


def test_a_reading_without_its_column_never_drops_an_exclusion(read):
    table = read(accounts().drop(columns="staff"))
    roles = role_choices.fitted_to(table, role_choices.choices_in(ROLES.model_dump(mode="json")))[0]
    assert Roles.of(**roles) == ROLES
    with pytest.raises(RulewoodError, match="“Staff” cannot be applied"):
        select(table, ROLES)
