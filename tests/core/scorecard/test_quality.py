"""A card's figures against scikit-learn, and its tables against filters on the rows."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

from tests.core.export.models import sample_of
from tests.core.models import examples
from trees.core.binning import BinParams, fit_bins
from trees.core.models.scorecard.model import Scale, Scorecard
from trees.core.scorecard.case import answer
from trees.core.scorecard.quality import CUT_OFFS, Totals, leanings


def scored(event, weight, scale=1):
    """A card with arbitrary points, its sample, and each row's total, event and weight worked out apart."""
    rng = np.random.default_rng(3)
    a, b, w = rng.integers(0, 8, 600), rng.integers(0, 5, 600), rng.uniform(0.2, 3, 600)
    y = np.where(rng.random(600) < 0.1 + 0.06 * a, "bad", "good")
    sample = sample_of({"a": a, "b": b, "w": w, "y": y}, event=event, **weight or {"ignore": ["w"]})
    bins = fit_bins(sample, BinParams(cuts={"a": tuple(range(7)), "b": tuple(range(4))}))
    of_a, of_b = (
        scale * np.array([310, 303, 291, 290, 277, 262, 250, 231, 0]),
        scale * np.array([260, 255, 271, 240, 249, 0]),
    )
    points = {"a": tuple(of_a.tolist()), "b": tuple(of_b.tolist())}
    card = Scorecard(bins, points, Scale(base_points=600 * min(scale, 100), pdo=20 * scale))
    return card, sample, of_a[a] + of_b[b], y == event, w if weight else np.ones(600)


@pytest.fixture(
    params=[("bad", {}), ("good", {}), ("bad", {"weight": "w"})], ids=["first", "second", "weighted"]
)
def case(request):
    card, sample, *rows = scored(*request.param)
    stored = json.dumps(Totals.of(card, sample).to_json(), allow_nan=False)
    return Totals.from_json(json.loads(stored), card.target), *rows


def test_auc_gini_and_ks_are_those_of_scikit_learn(case):
    totals, points, event, weight = case
    auc = roc_auc_score(event, -points, sample_weight=weight)
    false, true, _cuts = roc_curve(event, -points, sample_weight=weight)
    assert totals.figures == pytest.approx({"auc": auc, "gini": 2 * auc - 1, "ks": abs(true - false).max()})


def test_bands_hold_the_rows_between_their_edges(case):
    totals, points, event, weight = case
    chance = 1 / (1 + 50 * 2 ** ((points - 600) / 20))
    for bands in (totals.bands(totals.band_edges()), totals.calibration()):
        assert sum(band["rows"] for band in bands.rows()) == 600
        for band, events, others in zip(bands.rows(), *bands.class_shares(), strict=True):
            inside = (points > (band["above"] or -np.inf)) & (points <= (band["up_to"] or np.inf))
            assert band["rows"] == inside.sum()
            assert events == pytest.approx(weight[inside & event].sum() / weight[event].sum())
            assert others == pytest.approx(weight[inside & ~event].sum() / weight[~event].sum())
            if inside.any():
                means = [np.average(values[inside], weights=weight[inside]) for values in (event, chance)]
                assert [band["rate"], band["expected"]] == pytest.approx(means)


def test_edges_are_round_and_calibration_is_by_tenths(case):
    totals = case[0]  # from 471 to 581
    assert totals.edges(25) == [*range(475, 581, 5)]
    assert totals.edges(8) == [*range(480, 581, 20)]
    assert totals.calibration().figures.coverage == pytest.approx(0.1, abs=0.06)


def test_a_cut_off_declines_the_totals_up_to_and_including_it(case):
    totals, points, event, weight = case
    rows = totals.bands(totals.edges(CUT_OFFS)).cut_offs()
    assert {row["cut_off"] for row in rows} & {*points}
    for row in rows:
        approved = points > row["cut_off"]
        assert row["approved"]["coverage"] == pytest.approx(np.average(approved, weights=weight))
        assert row["approved"]["rate"] == pytest.approx(np.average(event[approved], weights=weight[approved]))
        assert row["declined"]["caught"] == pytest.approx(np.average(~approved[event], weights=weight[event]))


def test_a_very_fine_scale_is_kept_in_steps_and_stays_exact():
    card, sample, points, event, _weight = scored("bad", {}, scale=337)
    totals = Totals.of(card, sample)
    assert totals.step == 100  # 581 * 337 possible totals, in at most 5,000 steps
    assert totals.figures["auc"] == pytest.approx(roc_auc_score(event, -points))
    rows = totals.bands(totals.edges(CUT_OFFS)).cut_offs()
    assert len(rows) > 20
    assert all(row["declined"]["rows"] == (points <= row["cut_off"]).sum() for row in rows)


def test_psi_is_over_the_first_samples_tenths():
    card, sample, points, event, _weight = scored("bad", {})
    edges = [-np.inf, *np.quantile(points, np.arange(1, 10) / 10, method="inverted_cdf") + 0.5, np.inf]
    base, other = (np.histogram(own, edges)[0] / len(own) for own in (points, points[event]))
    psi = Totals.of(card, sample).psi(Totals.of(card, sample.take(np.flatnonzero(event))))
    assert psi == pytest.approx((other - base) @ np.log(other / base))


def test_one_class_has_no_ranking_and_one_total_no_edges():
    card, sample, _points, event, _weight = scored("bad", {})
    assert Totals.of(card, sample.take(np.flatnonzero(event))).figures == dict.fromkeys(["auc", "gini", "ks"])
    flat = Totals.of(replace(card, points={"a": (301,) * 9, "b": (300,) * 6}), sample)
    assert (flat.figures["auc"], flat.band_edges(), flat.bands([]).cut_offs()) == (0.5, [], [])
    assert [band["rows"] for band in flat.calibration().rows()] == [600]


def test_bars_start_from_the_average_rows_points():
    """Two of the twelve rows are young and in Lyon, and get 14 points fewer."""
    assert leanings(examples.scorecard())["age × town"] == pytest.approx([-14 * 10 / 12, 14 * 2 / 12])


def test_a_case_adds_up_and_names_its_greatest_losses():
    card = examples.scorecard()
    town = card.points["town"][next(i for i, c in enumerate(card.terms[1].conditions) if c.holds("Lyon"))]
    found = answer(card, {"age": 26.0, "town": "Lyon"})
    assert [(line.points, line.lost) for line in found.lines] == [(150, 37), (town, 200 - town), (160, 14)]
    assert found.total == 310 + town
    assert found.chance == pytest.approx(1 / (1 + 50 * 2 ** ((found.total - 600) / 20)))
    assert found.reasons[0] == "It's your age, 年龄"
    assert [line.points for line in answer(card, {}).lines][::2] == [173, 174]
