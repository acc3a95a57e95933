"""How often the monitor raises an alert on unchanged rows, and how often it traces a planted shift."""

import argparse
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from trees.core.base.errors import RulewoodError
from trees.core.data.frames import table_of
from trees.core.data.roles import Roles
from trees.core.data.sample import Sample
from trees.core.models.protocol import Model
from trees.core.models.rules.model import RuleSet
from trees.core.monitor import Baseline, PeriodKind, Watch, tally_of, watch
from trees.core.rulesets.goal import PolicyParams
from trees.core.rulesets.policy import find_policy
from trees.core.scorecard.fit import find_card
from trees.core.scorecard.params import CardParams
from trees.core.tree.fit import learn
from trees.core.tree.params import TreeParams
from trees.core.validation import Validation, divide

OWN_ROWS = 4_000
SHIFT = 0.5  # standard deviations


@dataclass(frozen=True)
class World:
    new_rows: int = 6_000
    period: PeriodKind = "month"
    odds: float = -1.8
    weighted: bool = False
    jobs: int = 5
    numeric: bool = False

    def rows(self, count: int, rng: np.random.Generator, shift: float = 0) -> pd.DataFrame:
        """Of half a year. `shift` moves one column in June."""
        frame = pd.DataFrame(rng.normal(size=(count, 6)), columns=[*"abcdef"])
        frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 182, count), "D")
        frame["a"] += shift * (frame.day.dt.month == 6)
        job = (self.jobs * rng.random(count) ** 3).astype(int)
        risk = self.odds + frame.a + 0.6 * frame.b - 0.5 * (frame.c > 0) + 0.6 * np.sin(job)
        frame["job"], frame["b"] = [f"j{one}" for one in job], frame.b.mask(rng.random(count) < 0.05)
        frame["y"] = rng.lognormal(risk / 2, 1.2) if self.numeric else rng.random(count) < expit(risk)
        frame["w"] = rng.lognormal(0, 1, count) * np.where(frame.y, 1, 5) if self.weighted else 1.0
        return frame

    def watched(self, model: Model, baseline: Baseline | None, frame: pd.DataFrame) -> Watch:
        table = table_of(frame)
        return watch(model, baseline, tally_of(model, table, table["day"], "w"), self.period)


WORLDS = {
    "6 months of 1,000 rows": World(),
    "6 months of 20,000 rows": World(120_000),
    "26 weeks of 40 rows": World(1_040, "week"),
    "Events in 1% of rows": World(odds=-5.2),
    "Uneven weights": World(weighted=True),
    "Uneven weights, rare events": World(weighted=True, odds=-4.5),
    "A column of 1,500 categories": World(jobs=1_500),
    "A skewed number as the target": World(numeric=True),
}


def models(sample: Sample) -> Iterator[Model]:
    yield learn(sample, TreeParams(algorithm="cart", prune="none", max_depth=6)).tree
    if not sample.target.is_numeric:
        found = find_policy(sample, PolicyParams())
        yield RuleSet.of(found.training, found.rules)
        with suppress(RulewoodError):  # a few rare events may support none
            yield find_card(sample, CardParams()).card


def runs(world: World, seed: int) -> Iterator[dict[str, bool]]:
    """Each has its own table, so the baseline's sampling error counts."""
    rng = np.random.default_rng(seed)
    own = world.rows(OWN_ROWS, rng)
    roles = Roles(target="y", weight="w" if world.weighted else None, ignore=["day"], include=["job"])
    parts = divide(table_of(own), roles, Validation())
    for model in models(parts.training):
        baseline, calm = Baseline.of_parts(model, parts), world.rows(world.new_rows, rng)
        shifted = world.rows(world.new_rows, rng, SHIFT)
        yield {
            "false, held out": bool(world.watched(model, baseline, calm).alerts),
            "false, own half": bool(
                world.watched(model, baseline, own.sample(frac=0.5, random_state=rng)).alerts
            ),
            "false, file alone": bool(world.watched(model, None, calm).alerts),
            "traced, held out": world.watched(model, baseline, shifted).causes[:1] == ["a"],
            "traced, file alone": world.watched(model, None, shifted).causes[:1] == ["a"],
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=10, help="For each kind of data.")
    tables = range(parser.parse_args().tables)
    for name, world in WORLDS.items():
        found = pd.DataFrame(run for seed in tables for run in runs(world, seed))
        print(
            f"{name}, {len(found)} runs:", "; ".join(f"{k} {v}" for k, v in found.sum().items()), flush=True
        )


if __name__ == "__main__":
    main()
