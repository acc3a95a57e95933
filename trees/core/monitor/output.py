"""A Watch for programs, and for a terminal."""

from dataclasses import asdict
from typing import Any

import numpy as np

from trees.core.base.formatting import (
    aligned,
    count_text,
    fixed_text,
    one_line,
    percent_text,
)
from trees.core.data.table import Array
from trees.core.monitor.alerts import Alert
from trees.core.monitor.findings import rate_text, sentence
from trees.core.monitor.series import Series
from trees.core.monitor.watching import Watch, finite


def as_json(watch: Watch) -> dict[str, Any]:
    """Lists of figures have one for each period."""
    gaps = {(one.subject, one.title): one for one in watch.having("blanks", "new")}

    def column(one: Series) -> dict[str, Any]:
        own = {name: gaps.get((name, one.title)) for name in ("blanks", "new")}
        shares = {name: found and _finite(found.share[:, 0]) for name, found in own.items()}
        shift = watch.points_shift(one)
        return {
            "column": one.title,
            **_series(one),
            "blanks": shares["blanks"],
            "new_categories": shares["new"],
            "points_shift": None if shift is None else _finite(shift),
        }

    return {
        "verdict": watch.verdict,
        "by": watch.kind,
        "baseline": {
            "sample": "validation" if watch.baseline.held_out else "training",
            "untouched": watch.baseline.provenance.untouched,
            "rows": watch.baseline_rows,
            "rate": finite(watch.whole.base_rate[0]),
        },
        "periods": [asdict(one) | {"start": one.start.isoformat()} for one in watch.periods],
        "alerts": [_alert(one, watch) for one in watch.alerts],
        "findings": [
            {"text": f.text, "column": f.column or None, "periods": [*f.periods]} for f in watch.findings
        ],
        "causes": watch.causes,
        "score": watch.score and _series(watch.score),
        "columns": [*map(column, watch.columns)],
        "notes": watch.notes,
    }


def as_text(watch: Watch) -> str:
    periods = watch.periods
    by_period = [
        ["Period", *watch.labels],
        ["Rows", *(count_text(one.rows) for one in periods)],
        *(
            [f"Answer “{name}”", *(percent_text(one.outcomes[name] / one.rows) for one in periods)]
            for name in periods[0].outcomes
        ),
        ["Outcomes known", *(count_text(one.known) for one in periods)],
        [
            watch.rate_title,
            *("–" if one.rate is None else rate_text(one.rate, watch.layout) for one in periods),
        ],
        ["PSI", *("–" if one.psi is None else fixed_text(one.psi) for one in periods)],
        ["Alerts", *(str(one.alerts) for one in periods)],
    ]
    by_column = [["PSI of", *watch.labels]] + [
        [one.title, *("–" if psi is None else fixed_text(psi) for psi in _finite(one.psi))]
        for one in watch.columns
    ]
    findings = "\n".join(map(one_line, [watch.verdict, *(one.text for one in watch.findings[1:])]))
    tables = aligned(zip(*by_period, strict=True)), aligned(by_column)
    return "\n".join([findings + "\n", *tables])


def _series(one: Series) -> dict[str, Any]:
    groups = [
        {
            "label": label,
            "baseline_share": finite(one.base_share[i]),
            "baseline_rate": finite(one.base_rate[i]),
            "rows": one.rows[:, i].astype(np.int64).tolist(),
            "share": _finite(one.share[:, i]),
            "rate": _finite(one.rate[:, i]),
        }
        for i, label in enumerate(one.labels)
    ]
    against = {"shares_against": one.for_shares.against, "rates_against": one.for_rates.against}
    return {"psi": _finite(one.psi), **against, "groups": groups}


def _alert(alert: Alert, watch: Watch) -> dict[str, Any]:
    origin = alert.cause or alert
    return {
        "period": alert.period,
        "figure": alert.figure,
        "subject": alert.subject,
        "column": alert.title or None,
        "label": alert.label,
        "before": alert.before,
        "now": alert.now,
        "against": alert.against,
        "p_value": alert.p_value,
        "cause": origin.title if origin.is_of_column else None,
        "text": sentence(alert, watch.layout),
    }


def _finite(figures: Array) -> list[float | None]:
    return [*map(finite, figures)]
