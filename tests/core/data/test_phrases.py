from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest

from trees.core.base.i18n import english
from trees.core.data.conditions import EVERYTHING, Condition
from trees.core.data.features import Feature, Kind
from trees.core.data.phrases import conjunction, phrase, search_text, unsaid
from trees.core.data.table import Column

AGE = Feature("age", Kind.NUMBER, special=(-9.0,), had_blanks=True)
LOANS = Feature("loans", Kind.NUMBER, whole=True)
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
        (JOB, {"include": ["a", "b,c"]}, "job is a or “b,c”", "a or “b,c”", ""),
        (JOB, {"include": ["missing"]}, "job = “missing”", "= “missing”", ""),
        (JOB, {"span": EVERYTHING, "exclude": [""]}, "job ≠ “”", "≠ “”", ""),
        (JOB, {"span": EVERYTHING, "exclude": JOB.categories[2:]}, "job is “” or a", "“” or a", "new"),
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


@pytest.mark.parametrize(
    ("span", "on_edge"),
    [
        ((0.5, inf), "1 or more"),
        ((0, inf), "1 or more"),
        ((-inf, 0.5), "0"),
        ((1.5, 4.5), "2 to 4"),
        ((1, 4), "2 to 4"),
        ((2.5, 3), "3"),
        ((-inf, 3.5), "at most 3"),
        ((-4, 3), "at most 3"),
    ],
)
def test_whole_numbers_are_named_and_not_their_cuts(span, on_edge):
    condition = Condition.of("loans", span)
    assert phrase(condition, LOANS, named=False) == on_edge
    assert phrase(condition, LOANS) == f"loans is {on_edge}"


@pytest.mark.parametrize(
    ("span", "said"), [((2.2, 2.8), "(2.2, 2.8]"), ((-inf, -0.5), "≤ -0.5"), ((-0.5, inf), "> -0.5")]
)
def test_a_span_with_no_count_or_all_of_them_keeps_its_cuts(span, said):
    assert phrase(Condition.of("loans", span), LOANS, named=False) == said


def test_a_count_is_found_by_its_words_and_by_its_cut():
    some = Condition.of("loans", (0.5, inf))
    assert {*search_text(some, LOANS).splitlines()} == {"loans is 1 or more", "loans > 0.5"}
    assert conjunction((some, Condition.of("age", (3, inf))), {"loans": LOANS, "age": AGE}) == (
        "loans is 1 or more and age > 3"
    )


@pytest.mark.parametrize(
    ("values", "whole"),
    [
        ([0, 0, 0, 1, 1, 2, 2, 9, nan, -999], True),
        ([0, 1] * 50_000 + [0, 0.5], False),
        ([-1, 0, 1] * 5, False),
        ([1000, 2500, 4000] * 5, False),
        ([23, 29, 35, 38, 40, 44, 47, 52, 56, 61], False),
        ([64, 65, 68, 69, 70, 71, 72, 72, 75, 75, 80, 81, 83, 85], False),
        ([*range(18, 80)] * 5, False),
        ([3] * 9, False),
        ([nan] * 9, False),
        ([], False),
    ],
)
def test_which_columns_count_things(values, whole):
    assert Column("x", Kind.NUMBER, np.array(values, float), special=(-999.0,)).feature.whole is whole


def test_a_list_reads_as_a_sentence_but_stays_a_set_for_programs():
    names = ("cook", "law and order", "nurse", *"uvwxyz")
    job = Feature("job", Kind.CATEGORY, names, had_blanks=True)
    three = Condition.of("job", include=names[:3])
    others = Condition.of("job", EVERYTHING, exclude=["cook", "nurse"], blank=True)
    assert phrase(three, job) == "job is cook, “law and order” or nurse"
    assert phrase(three, job, most=1) == "job is cook or 2 more"
    assert phrase(others, job) == "job is not (cook or nurse) or missing"
    with english():
        assert phrase(three, job) == "job in {cook, law and order, nurse}"
        assert phrase(others, job) == "job not in {cook, nurse} or missing"


def test_a_run_names_what_it_takes_from_off_the_scale():
    order = ("< 1 year", "1 year", "2 years")
    years = Feature("job", Kind.CATEGORY, tuple(sorted([*order, "other"])), order=order)
    condition = Condition.of("job", include=["< 1 year", "1 year", "other"])
    assert phrase(condition, years) == "job ≤ “1 year” or “other”"
    assert phrase(condition, years, named=False) == "≤ “1 year” or “other”"
    assert phrase(Condition.of("job", include=["2 years", "< 1 year"]), years) == "job is < 1 year or 2 years"


def test_a_conjunction_brackets_its_alternatives():
    features = {"age": AGE, "job": replace(JOB, had_blanks=True)}
    conditions = (Condition.of("age", (3, inf)), Condition.of("job", include="a", blank=True))
    assert conjunction(conditions, features) == "age > 3 and (job = a or missing)"
    assert conjunction((), features) == "always"
    features["job"] = replace(JOB, order=("a", "d", "e"), direction="rises")
    conditions = (conditions[0], Condition.of("job", include=["d", "e"]))
    assert conjunction(conditions, features) == "age > 3 and job d or worse"
