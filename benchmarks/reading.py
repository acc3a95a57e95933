"""Reading a CSV file into a stored, typed table, beside pandas.read_csv plus to_parquet.

    python -m benchmarks.reading [ROWS ...] [--repeat N]

Every run has a process of its own, so that its peak memory (with the interpreter's) is its own.
"""

import argparse
import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from trees.core.ingest import Limits, read_table
from trees.core.parquet import save_table

BATCH = 250_000
WORDS = ["north", "south", "east", "west", "web shop", "by phone", "partner", "branch office"]


def batch(start: int, rows: int) -> pa.Table:
    """20 columns: a key, a date, 8 of decimals (half with blanks), 5 of whole numbers and 5 of categories."""
    random = np.random.default_rng(start)
    columns = {
        "id": np.arange(start, start + rows),
        "day": np.datetime64("2020-01-01") + random.integers(0, 1500, rows),
    }
    for i in range(8):
        amounts = random.normal(0, 10 ** (i % 4 + 1), rows).round(4)
        columns[f"amount {i}"] = pa.array(amounts, mask=random.random(rows) < 0.05 * (i % 2))
    for i in range(5):
        columns[f"count {i}"] = random.integers(0, 10 ** (i + 1), rows)
        columns[f"group {i}"] = pa.array(WORDS).take(random.integers(0, 4 + i, rows))
    return pa.table(columns)


def write_file(path: Path, rows: int) -> None:
    with path.open("wb") as file:
        for start in range(0, rows, BATCH):
            options = csv.WriteOptions(include_header=not start, quoting_style="none")
            csv.write_csv(batch(start, min(BATCH, rows - start)), file, options)


def with_rulewood(path: Path) -> None:
    save_table(read_table(path, limits=Limits(bytes=1 << 40)).table, path.with_suffix(".parquet"))


def with_pandas(path: Path) -> None:
    pd.read_csv(path).to_parquet(path.with_suffix(".parquet"))


def measure(program: Callable[[Path], None], path: Path) -> tuple[float, int]:
    """Seconds, and peak bytes. Linux's VmHWM starts afresh in a new process, unlike getrusage."""
    program(path.with_stem("small"))  # both load modules on first use, which a worker does once
    start = time.perf_counter()
    program(path)
    seconds = time.perf_counter() - start
    return seconds, int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


def best(path: Path, repeat: int) -> np.ndarray:
    """For Rulewood and for pandas, taking turns: the least seconds and the most memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        runs = np.array(
            [
                [pool.submit(measure, p, path).result() for p in (with_rulewood, with_pandas)]
                for _ in range(repeat)
            ]
        )
    return np.column_stack([runs[..., 0].min(axis=0), runs[..., 1].max(axis=0)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int, default=[1_000_000, 10_000_000])
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()
    print(
        "| Rows | File, MB | Rulewood, s | pandas, s | Time / pandas | Peak / file | pandas' | Time a row |"
    )
    print("| --- " * 8 + "|")
    first = None
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            write_file(path := Path(folder) / "table.csv", rows)
            write_file(path.with_stem("small"), 100)
            size = path.stat().st_size
            (seconds, peak), (their_seconds, their_peak) = best(path, arguments.repeat)
        first = first or seconds / rows
        ratios = (seconds / their_seconds, peak / size, their_peak / size, seconds / rows / first)
        figures = " | ".join(f"{figure:.2f}" for figure in (seconds, their_seconds, *ratios))
        print(f"| {rows:,} | {size / 1e6:,.0f} | {figures} |", flush=True)
    print("\nTargets: time at most 1.5 times pandas', peak under 4 times the file, time a row near 1.")


if __name__ == "__main__":
    main()
