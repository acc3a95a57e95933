"""Write trees/samples/applications.csv: made-up loan applications, of no real person or lender.

A hidden strain drives each applicant's bureau figures, and so ties them together. The region, the amount,
the term and the open accounts add no risk. Three pairs of traits are worse together than apart. In the last
three months applicants make more inquiries.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

PATH = Path(__file__).parents[1] / "trees" / "samples" / "applications.csv"
ROWS, FIRST_DAY, DAYS, DRIFT_FROM = 20_000, np.datetime64("2024-01-01"), 731, np.datetime64("2025-10-01")


def applications(random: np.random.RandomState) -> pd.DataFrame:
    def normal(mean: object = 0.0, spread: float = 1.0) -> np.ndarray:
        return mean + spread * random.standard_normal(ROWS)

    def one_of(**shares: float) -> np.ndarray:
        return random.choice([*shares], ROWS, p=[*shares.values()])

    def unless(share: object, values: np.ndarray) -> np.ndarray:
        return np.where(random.random_sample(ROWS) < share, np.nan, values)

    strain, day = normal(), FIRST_DAY + np.sort(random.randint(DAYS, size=ROWS))
    income = np.exp(normal(10.9 - 0.08 * strain, 0.5))
    amount = np.clip(income * np.exp(normal(-1.7, 0.55)), 1000, 50_000)
    grade = np.digitize(normal(strain, 0.75), [-1.15, -0.3, 0.45, 1.15, 1.75, 2.35])
    hunger = np.exp(normal(0.3 * strain, 0.45) + 0.4 * (day >= DRIFT_FROM))
    return pd.DataFrame(
        {
            "application_id": 100_001 + np.arange(ROWS),
            "applied_on": day.astype(str),
            "channel": one_of(branch=0.3, web=0.52, broker=0.18),
            "region": one_of(north=0.2, south=0.25, east=0.3, west=0.25),
            "purpose": one_of(debt=0.38, car=0.24, home=0.2, study=0.05, other=0.13),
            "amount": amount.round(-2),
            "term_years": 2 + np.digitize(normal(np.log(amount / 14_000), 0.7), [-1.2, -0.3, 0.1]),
            "income": income.round(-2),
            "years_employed": unless(0.07, np.minimum(random.exponential(6.5, ROWS), 35).round()),
            "housing": np.where(normal(0.25 * strain) > 0.1, "rent", one_of(own=0.85, family=0.15)),
            "grade": np.array([*"ABCDEFG"])[grade],
            "debt_to_income": np.minimum(np.exp(normal(2.95 + 0.13 * strain, 0.42)), 75).round(),
            "card_use": unless(0.06, (105 * expit(normal(0.55 * strain - 0.3, 1.1))).round()),
            "inquiries": random.poisson(hunger),
            "late_payments": random.poisson(np.exp(0.75 * strain - 1.4)),
            "open_accounts": 1 + random.poisson(4.5, ROWS),
            "strain": strain,
        }
    )


def log_odds(rows: pd.DataFrame) -> pd.Series:
    """Of going bad. A blank means no stated job, or no card."""
    return (
        -4.15
        + 0.42 * rows.strain
        + 0.02 * (rows.debt_to_income - 20)
        + (0.008 * (rows.card_use - 45)).fillna(0.1)
        + 0.13 * rows.inquiries.clip(upper=7)
        + 0.3 * rows.late_payments.clip(upper=3)
        + (0.4 * np.exp(-rows.years_employed / 3)).fillna(0.6)
        - 0.4 * np.log(rows.income / 54_000)
        + 0.25 * (rows.channel == "broker")
        + 0.2 * (rows.housing == "rent")
        + 0.15 * (rows.purpose == "debt")
        + 1.6 * ((rows.card_use > 70) & (rows.inquiries >= 3))
        + 1.5 * ((rows.debt_to_income > 35) & (rows.late_payments >= 1))
        + 1.7 * ((rows.channel == "broker") & (rows.years_employed.fillna(0) < 1))
    )


def as_csv() -> str:
    random = np.random.RandomState(2024)  # unlike a Generator's, its numbers are the same in every numpy
    rows = applications(random)
    rows["bad"] = (random.random_sample(ROWS) < expit(log_odds(rows))).astype(int)
    return rows.drop(columns="strain").to_csv(index=False, float_format="%.0f", lineterminator="\n")


if __name__ == "__main__":
    PATH.write_bytes(as_csv().encode())
