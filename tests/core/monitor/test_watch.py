"""What is counted, what raises an alert, and what it is traced to."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.core.models.examples import EXAMPLES, SAMPLE, Points
from tests.core.monitor.applicants import KINDS, applicants, counted, example, fitted, parts_of, watched
from trees.core.base.errors import RulewoodError
from trees.core.data.frames import table_of
from trees.core.export import export, load_model
from trees.core.monitor import Baseline, Tally, tally_of, watch
from trees.core.monitor.layout import layout_of
from trees.core.monitor.output import as_json, as_text
from trees.core.monitor.overlap import Piece, merged, span_of

CALM = applicants(2000, 1, ("2024-01", "2024-02"))
MARCH = applicants(1000, 2, ("2024-03",))
HALF_A_YEAR = tuple(f"2024-0{month}" for month in range(1, 7))


def with_march(march):
    return pd.concat([CALM, march], ignore_index=True)


def declined(frame):
    return frame.income <= 30


@pytest.mark.parametrize(("period", "code"), [("week", "%G-W%V"), ("month", "%Y-%m"), ("quarter", None)])
def test_each_periods_figures_are_those_of_its_rows(period, code):
    frame, (model, baseline) = applicants(3000, 3, ("2020-12", "2021-01", "2021-04")), example("rules")
    found = watched(model, baseline, frame, period, "weight")
    names = frame.day.dt.strftime(code) if code else frame.day.dt.to_period("Q").dt.strftime("%Y-Q%q")
    held_out = np.bincount(model.assign(parts_of(applicants(4000, 0)).validation.table)) / 1200
    assert found.labels == sorted({*names})
    for one, (_name, rows) in zip(found.periods, frame.groupby(names), strict=True):
        review = ~declined(rows) & (rows.debt > 40) & rows.region.isin(["east", "south"])
        shares = np.array([declined(rows).mean(), review.mean(), (~declined(rows) & ~review).mean()]).clip(
            1e-4
        )
        assert (one.rows, one.outcomes["review"]) == (len(rows), review.sum())
        assert one.rate == pytest.approx(np.average(rows.bad == "yes", weights=rows.weight))
        assert one.psi == pytest.approx(((shares - held_out) * np.log(shares / held_out)).sum())


@pytest.mark.parametrize(
    "model", [*(make() for make in EXAMPLES.values()), Points()], ids=lambda one: one.kind
)
def test_any_model_that_keeps_to_the_protocol_can_be_watched(model):
    found = watch(model, None, tally_of(model, SAMPLE.table, 19_800))
    assert [(one.period, one.rows, one.rate) for one in found.periods] == [("2024-03", 12, None)]
    assert json.loads(json.dumps(as_json(found), allow_nan=False))["alerts"] == []
    assert "No sign of change in 12 rows" in as_text(found)


@pytest.mark.parametrize("kind", KINDS)
def test_tallies_add_up_and_survive_json_as_their_model_does(kind):
    model, baseline = example(kind)
    parts = (Tally.from_json(json.loads(json.dumps(counted(model, one).to_json()))) for one in (CALM, MARCH))
    again = watch(
        load_model(export(model, "json")), Baseline.from_json(baseline.to_json()), next(parts) + next(parts)
    )
    assert as_json(again) == as_json(watched(model, baseline, with_march(MARCH)))
    with pytest.raises(RulewoodError, match="another model"):
        watch(example(KINDS[KINDS.index(kind) - 1])[0], None, counted(model, CALM))


@pytest.mark.parametrize(
    ("rows", "period", "odds", "weight"),
    [
        (3000, "month", -1.6, None),
        (600, "week", -1.6, None),
        (3000, "month", -5, None),
        (3000, "month", -3.5, "weight"),
    ],
)
def test_at_most_one_run_in_twenty_raises_an_alert_on_unchanged_rows(rows, period, odds, weight):
    """Each run has its own table and model, so the baseline's own error counts."""
    alarms = np.zeros(3)
    for seed in range(40):
        own, new = applicants(1500, seed, odds=odds), applicants(rows, 1000 + seed, HALF_A_YEAR, odds)
        parts = parts_of(own, weight=weight)
        model = fitted(KINDS[seed % 4], parts.training)
        baseline, half = Baseline.of_parts(model, parts), own.sample(frac=0.5, random_state=seed)
        runs = (baseline, new), (None, new), (baseline, half)
        alarms += [bool(watched(model, against, frame, period, weight).alerts) for against, frame in runs]
    assert (alarms <= 2).all(), alarms


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("held_out", [True, False])
@pytest.mark.parametrize(
    ("change", "column", "said"),
    [
        (lambda rows: rows.assign(income=rows.income - 8), "income", "Rows where income ≤"),
        (lambda rows: rows.assign(debt=rows.debt.mask(rows.index % 4 == 0)), "debt", "to 29.7%"),
        (
            lambda rows: rows.assign(region=rows.region.mask(rows.index % 10 == 0, "Mars")),
            "region",
            "0.0% to 10.0%",
        ),
    ],
)
def test_a_planted_shift_is_traced_to_its_column(kind, held_out, change, column, said):
    model, baseline = example(kind)
    found = watched(model, baseline if held_out else None, with_march(change(MARCH)))
    assert (found.causes, {one.period for one in found.alerts}) == ([column], {"2024-03"})
    assert found.verdict.startswith(f"“{column}” shifted in 2024-03.")
    assert said in found.verdict


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("column", "step"), [("income", -10), ("debt", 15)])
def test_a_model_file_alone_traces_a_shift_in_its_only_period(kind, column, step):
    found = watched(example(kind)[0], None, CALM.assign(**{column: CALM[column] + step}), "quarter")
    # Its one rule on debt tests the region too, and nothing tells the two apart.
    assert found.causes == ([] if (kind, column) == ("rules", "debt") else [column])
    assert found.alerts


@pytest.mark.parametrize("kind", KINDS)
def test_a_change_in_outcomes_alone_blames_no_column(kind):
    found = watched(*example(kind), with_march(applicants(1000, 2, ("2024-03",), odds=-0.8)))
    assert (found.causes, found.verdict[:28]) == ([], "Outcomes changed in 2024-03.")


def test_a_changed_mean_is_found():
    parts = parts_of(applicants(4000, 0), "loss")
    model = fitted("rules", parts.training)
    found = watched(model, Baseline.of_parts(model, parts), with_march(MARCH.assign(loss=2 * MARCH.loss)))
    assert "The mean of “loss” went from" in found.verdict
    assert found.periods[2].rate == pytest.approx(2 * MARCH.loss.mean())


def test_on_huge_volumes_only_a_change_that_matters_is_an_alert():
    model, rows = example("rules")[0], applicants(20_000, 4, ("2024-03",))
    baseline = Baseline.of_rows(model, table_of(rows))
    baseline = replace(baseline, sums=baseline.sums * 1000, others=())

    def causes(step):
        tally = counted(model, rows.assign(income=rows.income - step))
        return watch(model, baseline, replace(tally, sums=tally.sums * 1000)).causes

    assert (causes(1), causes(4)) == ([], ["income"])


def test_a_period_shows_no_rate_while_its_outcomes_are_coming_in():
    early = MARCH.assign(bad=MARCH.bad.where((MARCH.bad == "yes") | (MARCH.index % 3 == 0)))
    for march in (early, MARCH.assign(bad=None)):
        found = watched(*example("scorecard"), with_march(march))
        assert ([one.rate is None for one in found.periods], found.alerts) == ([False, False, True], [])
        assert all(np.isnan(one.rate[2]).all() for one in found.series)
    assert watched(*example("rules"), early).periods[0].rate is None


@pytest.mark.parametrize("live_from", ["2024-01", "2024-03"])
def test_declined_rows_without_outcomes_are_left_out_on_both_sides(live_from):
    frame, tested = with_march(applicants(8000, 2, ("2024-03",))), parts_of(applicants(4000, 0)).validation
    found = watched(
        *example("rules"), frame.assign(bad=frame.bad.mask(declined(frame) & (frame.day >= live_from)))
    )
    march = frame[~declined(frame) & (frame.day >= "2024-03")]
    assert (found.periods[2].rate, found.alerts) == (pytest.approx((march.bad == "yes").mean()), [])
    assert found.whole.base_rate[0] == pytest.approx(tested.y[tested.table["income"].values > 30].mean())


def test_rows_that_never_get_an_outcome_are_no_change():
    """They are not among the held-out rows, but they are among the new ones."""
    own, new = (
        one.assign(bad=one.bad.mask((one.income < 45) & (one.index % 2 == 0)))
        for one in (applicants(6000, 0), CALM)
    )
    model = fitted("tree", (parts := parts_of(own)).training)
    found = watched(model, Baseline.of_parts(model, parts, population=table_of(own)), new)
    assert (found.alerts, [one.rate is None for one in found.periods]) == ([], [False, False])
    assert watched(model, Baseline.of_parts(model, parts), new).causes == ["income"]


def history_of(*frames):
    model = example("rules")[0]
    pieces = [Piece(counted(model, one), *span_of(table_of(one)["day"].values)) for one in frames]
    tally, rows = merged(layout_of(model), pieces)
    return [(one.rows, one.known) for one in watch(model, None, tally).periods], rows


def test_batches_of_one_day_add_up_if_their_times_do_not_meet():
    day = MARCH.assign(day=pd.Timestamp("2024-03-04") + pd.to_timedelta(MARCH.index + 1, "min"))
    assert history_of(day[:400], day[400:]) == ([(1000, 1000)], [400, 600])
    assert history_of(day[:400], day[400:], day) == ([(1000, 1000)], [0, 0, 1000])
    assert history_of(day, day[:400], day[400:]) == ([(1000, 1000)], [1000, 0, 0])


def test_outcomes_may_come_later_for_the_approved_rows_alone():
    approved = MARCH[~declined(MARCH)]
    assert history_of(MARCH.drop(columns="bad"), approved) == ([(1000, len(approved))], [1000, 0])


def test_a_count_by_month_stands_for_all_its_days():
    model = example("rules")[0]
    monthly = replace(counted(model, MARCH.assign(day=pd.Timestamp("2024-03-01"))), monthly=True)
    later = MARCH[MARCH.day > "2024-03-10"]
    pieces = [
        Piece(counted(model, later), *span_of(table_of(later)["day"].values)),
        Piece(monthly, *span_of(monthly.days * 86_400.0, monthly=True)),
    ]
    assert merged(layout_of(model), pieces)[1] == [0, 1000]
