from dataclasses import replace
from math import inf

import pytest

from trees.core.data.conditions import EVERYTHING, Condition
from trees.core.data.phrases import conjunction, phrase, unsaid
from trees.core.data.table import Feature, Kind

AGE = Feature("age", Kind.NUMBER, special=(-9.0,), had_blanks=True)
DAY = Feature("day", Kind.DATE)
JOB = Feature("job", Kind.CATEGORY, ("", "a", "b,c", "d", "e", "missing"))


@pytest.mark.parametrize(
    ("feature", "parts", "said", "on_edge", "left_out"),
    [
        (AGE, {"span": (30, 45), "blank": True}, "30 < age ≤ 45 or missing", "(30, 45] or missing", ""),
        (AGE, {"span": (-inf, 3), "exclude": [-9.0]}, "age ≤ 3 except -9", "≤ 3 except -9", ""),
        (AGE, {"span": (3, inf), "include": [-9.0]}, "age > 3 or age = -9", "> 3 or = -9", ""),
        (AGE, {"blank": True}, "age is missing", "missing", ""),
        (AGE, {"span": EVERYTHING}, "age is not missing", "not missing", ""),
        (AGE, {"span": EVERYTHING, "blank": True}, "age has any value or none", "any value or none", ""),
        (DAY, {"span": (-inf, 172_799), "blank": True}, "day ≤ 1970-01-02", "≤ 1970-01-02", "missing"),
        (JOB, {"include": ["a", "b,c"]}, "job in {a, “b,c”}", "in {a, “b,c”}", ""),
        (JOB, {"include": ["missing"]}, "job = “missing”", "= “missing”", ""),
        (JOB, {"span": EVERYTHING, "exclude": [""]}, "job ≠ “”", "≠ “”", ""),
        (JOB, {"span": EVERYTHING, "exclude": JOB.categories[2:]}, "job in {“”, a}", "in {“”, a}", "new"),
        (
            JOB,
            {"span": EVERYTHING, "exclude": JOB.categories},
            "job is a new category",
            "is a new category",
            "",
        ),
    ],
)
def test_phrases(feature, parts, said, on_edge, left_out):
    condition = Condition.of(feature.name, **parts)
    assert phrase(condition, feature) == said
    assert phrase(condition, feature, named=False) == on_edge
    assert unsaid(condition, feature) == left_out


def test_a_run_names_what_it_takes_from_off_the_scale():
    order = ("< 1 year", "1 year", "2 years")
    years = Feature("job", Kind.CATEGORY, tuple(sorted([*order, "other"])), order=order)
    condition = Condition.of("job", include=["< 1 year", "1 year", "other"])
    assert phrase(condition, years) == "job ≤ “1 year” or “other”"
    assert phrase(condition, years, named=False) == "≤ “1 year” or “other”"
    assert phrase(Condition.of("job", include=["2 years", "< 1 year"]), years) == "job in {< 1 year, 2 years}"


def test_a_conjunction_brackets_its_alternatives():
    features = {"age": AGE, "job": replace(JOB, had_blanks=True)}
    conditions = (Condition.of("age", (3, inf)), Condition.of("job", include="a", blank=True))
    assert conjunction(conditions, features) == "age > 3 and (job = a or missing)"
    assert conjunction((), features) == "always"
    features["job"] = replace(JOB, order=("a", "d", "e"), direction="rises")
    conditions = (conditions[0], Condition.of("job", include=["d", "e"]))
    assert conjunction(conditions, features) == "age > 3 and job d or worse"
