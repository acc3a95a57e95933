"""A DataFrame is read in one way by fit, by predict and by the exports."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from trees.core.base.errors import RulewoodError
from trees.estimators import Binner, TreeClassifier


def fitted(X, y, **settings):
    return TreeClassifier(prune="none", **settings).fit(pd.DataFrame(X), y)


def both_predict(tree, X):
    module, frame = {}, pd.DataFrame(X)
    exec(tree.export("python"), module)
    assert module["predict"](frame).tolist() == tree.predict(frame).tolist()
    return tree.predict(frame).tolist()


@pytest.mark.parametrize("labels", [["age", 2023], [2022, 2023], [0, 1], [("a", 1), ("a", 2)]], ids=str)
def test_columns_are_matched_by_labels_of_any_type(labels):
    X = pd.DataFrame([[1, 9], [2, 8], [8, 2], [9, 1]], columns=pd.Index(labels))
    assert fitted(X, [0, 0, 1, 1]).predict(X.iloc[:, ::-1]).tolist() == [0, 0, 1, 1]
    assert fitted(X, [0, 0, 1, 1]).predict(X.to_numpy()).tolist() == [0, 0, 1, 1]
    binner = Binner(output="index").fit(X, [0, 0, 1, 1])
    assert binner.transform(X.iloc[:, ::-1]).equals(binner.transform(X))


def test_other_labels_are_refused():
    tree = fitted({2022: [1, 2], 2023: [2, 1]}, [0, 1])
    with pytest.raises(RulewoodError, match="not there: “2022”"):
        tree.predict(pd.DataFrame({2023: [1], 2024: [1]}))


def test_decimals_stay_numbers_after_fillna():
    amounts = pd.Series([None, Decimal("1.50"), Decimal("10.25"), Decimal("200")]).fillna(0)
    tree = fitted({"x": amounts}, [0, 0, 1, 1])
    assert "x ≤ 5.875" in tree.export()
    assert both_predict(tree, {"x": [Decimal("5"), 6.0, 0]}) == [0, 1, 0]


@pytest.mark.parametrize("first", [None, False])
def test_booleans_stay_booleans_after_fillna(first):
    flags = pd.Series([first, True, False, None]).fillna(0)
    tree = fitted({"x": flags}, flags)
    assert tree.tree_.features[0].categories == tree.tree_.target.classes == ("False", "True")
    assert both_predict(tree, {"x": [True, 0, "true", "1.0", "No"]}) == [True, False, True, True, False]


def test_yes_in_any_case_is_one_category():
    tree = fitted({"x": ["Yes", "yes", "Yes", "NO", True, "NO"]}, [1, 1, 1, 0, 1, 0])
    assert tree.tree_.features[0].categories == ("NO", "Yes")


def test_bytes_are_text():
    tree = fitted({"x": [b"a", "好".encode(), b"a"]}, [0, 1, 0])
    assert "= '好'" in tree.export("sql")
    assert both_predict(tree, {"x": ["好".encode(), "好", b"a"]}) == [1, 1, 0]
    with pytest.raises(RulewoodError, match="“x” holds bytes that are not UTF-8"):
        fitted({"x": ["好".encode("gbk"), b"a"]}, [0, 1])


def test_a_category_that_is_a_number_may_come_as_text():
    tree = fitted({"x": pd.Categorical([1, 2, 2])}, [1, 0, 0])
    assert both_predict(tree, {"x": ["1.0", " 1", 1.0, b"1", "2"]}) == [1, 1, 1, 1, 0]


def test_32_bit_floats_meet_their_cuts_and_codes():
    X = pd.DataFrame({"x": np.array([0.1, 0.2, -999.99, 0.1], np.float32)})
    binner = Binner(cuts={"x": [0.1]}, special={"x": [-999.99]}, output="label").fit(X, [0, 1, 1, 0])
    assert binner.transform(X)["x"].tolist() == ["≤ 0.1", "> 0.1", "special -999.99", "≤ 0.1"]
    assert binner.notes_ == []


def test_a_special_code_that_matches_no_row_is_pointed_out():
    tree = fitted({"x": [1, 2, -999]}, [0, 1, 1], special={"x": [-999, -99]})
    assert tree.notes_ == ["No row of “x” has the special code -99."]
