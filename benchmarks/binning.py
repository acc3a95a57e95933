"""Optimal binning beside optbinning: seconds for 20 columns, and the IV of each one's bins on unseen rows.

Run from the project's folder: python -m benchmarks.binning [--rows 10000 1000000] [--repeats N]
"""

import argparse
from collections.abc import Callable
from time import perf_counter

import numpy as np
import pandas as pd
from optbinning import BinningProcess

from trees.core.data.table import Array
from trees.estimators import Binner

MAX_BINS, MIN_SHARE = 6, 0.05
TRENDS = {"none": None, "auto": "auto_asc_desc"}  # our name, and optbinning's
HELD_OUT_ROWS = 200_000

Cuts = dict[str, list[float]]
Rows = tuple[pd.DataFrame, Array]


def make_rows(n_rows: int, seed: int) -> Rows:
    """Straight, bent, stepped and absent effects; skewed, rounded and partly blank columns."""
    random = np.random.default_rng(seed)
    z = random.normal(size=(20, n_rows))
    effects = [z[i] * 0.3 for i in range(0, 20, 4)]
    effects += [z[i] ** 2 * 0.15 for i in range(1, 20, 4)]
    effects += [(z[i] > 0.7) * 0.5 for i in range(2, 20, 4)]
    y = random.random(n_rows) < 1 / (1 + np.exp(3 - sum(effects)))
    z[4:8] = np.exp(z[4:8])
    z[8:12][random.random((4, n_rows)) < 0.1] = np.nan
    z[12:16], z[16:] = (z[12:16] * 20).round(), (z[16:] * 2).round()
    return pd.DataFrame({f"x{i}": column for i, column in enumerate(z)}), y.astype(int)


def ours(X: pd.DataFrame, y: Array, trend: str) -> Cuts:
    return Binner(method="optimal", max_bins=MAX_BINS, min_share=MIN_SHARE, monotonic=trend).fit(X, y).cuts_


def theirs(X: pd.DataFrame, y: Array, trend: str, n_jobs: int) -> Cuts:
    names = list(X)
    options = {name: {"monotonic_trend": TRENDS[trend]} for name in names}
    process = BinningProcess(
        names, max_n_bins=MAX_BINS, min_bin_size=MIN_SHARE, binning_fit_params=options, n_jobs=n_jobs
    ).fit(X, y)
    # Its bins are closed on the left.
    return {name: np.nextafter(process.get_binned_variable(name).splits, -np.inf).tolist() for name in names}


def total_iv(cuts: Cuts, X: pd.DataFrame, y: Array) -> float:
    """Both programs' cuts are counted by one formula."""
    return sum(Binner(cuts=cuts).fit(X, y).iv_.values())


def timed(fit: Callable[..., Cuts], *arguments: object) -> tuple[float, Cuts]:
    start = perf_counter()
    cuts = fit(*arguments)
    return perf_counter() - start, cuts


def one_run(rows: Rows, trend: str, held_out: Rows) -> list[float]:
    our_time, our_cuts = timed(ours, *rows, trend)
    # optbinning gets the better of one core and all of them.
    runs = (timed(theirs, *rows, trend, n_jobs) for n_jobs in (1, -1))
    their_time, their_cuts = min(runs, key=lambda run: run[0])
    ivs = (total_iv(cuts, *counted) for counted in (rows, held_out) for cuts in (our_cuts, their_cuts))
    return [our_time, their_time, *ivs]


def compare(n_rows: int, trend: str, repeats: int, held_out: Rows) -> None:
    """Median seconds and mean IV. Each repeat draws new rows, as luck moves IV more than the program does."""
    runs = np.array([one_run(make_rows(n_rows, seed), trend, held_out) for seed in range(2, 2 + repeats)])
    our_time, their_time = np.median(runs[:, :2], axis=0)
    times = f"{our_time:.3f} | {their_time:.3f} | {their_time / our_time:.0f}x"
    ivs = " | ".join(f"{iv:.4f}" for iv in runs[:, 2:].mean(axis=0))
    print(f"| {n_rows:,} | {trend} | {times} | {ivs} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--repeats", type=int, help="by default 12, or 3 above 100,000 rows")
    options = parser.parse_args()
    held_out, warm_up = make_rows(HELD_OUT_ROWS, seed=1), make_rows(1_000, seed=0)
    print(f"First fit, with any compilation: {timed(ours, *warm_up, 'auto')[0]:.1f} s\n")
    theirs(*warm_up, "auto", -1)
    print(
        "| Rows | Trend | Rulewood, s | optbinning, s | Ratio | IV | optbinning | Held-out IV | optbinning |"
    )
    print("| --- " * 9 + "|")
    for n_rows in options.rows:
        for trend in TRENDS:
            compare(n_rows, trend, options.repeats or (3 if n_rows > 100_000 else 12), held_out)


if __name__ == "__main__":
    main()
