import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trees.core.data.cuts import roundest_between, typed_cut, typed_number
from trees.core.data.features import Kind


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (43.7, 45.3, 45),
        (0, 1, 0),
        (36, 60, 50),
        (-3, 8, 0),
        (0.281, 0.33, 0.3),
        (101, 104.5, 103),
        (-0.26, -0.21, -0.25),
    ],
)
def test_the_roundest_cut(low, high, cut):
    assert roundest_between(np.array([low]), np.array([high])).tolist() == [cut]


@pytest.mark.parametrize(("low", "cut"), [("2023-12-20", "2023-12-31"), ("2024-02-03", "2024-02-29")])
def test_the_roundest_day(low, cut):
    ends = (np.array([typed_number(day, Kind.DATE)]) for day in (low, "2024-03-10"))
    assert roundest_between(*ends, Kind.DATE).tolist() == [typed_cut(cut, Kind.DATE)]


@settings(derandomize=True, database=None)
@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=2, unique=True).map(sorted))
def test_a_round_cut_parts_its_neighbours(pair):
    assert pair[0] <= roundest_between(np.array(pair[:1]), np.array(pair[1:]))[0] < pair[1]
