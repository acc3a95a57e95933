"""Shares are percentages on forms, and fractions everywhere else."""

import pytest
from django.utils import translation

from trees.core.binning import BinParams
from trees.core.tree.params import TreeParams
from trees.core.validation import Validation
from trees.forms.settings import SettingsForm


def form_for(kind, data=None, **initial):
    form = SettingsForm(data, initial=initial)
    form.add_settings(kind)
    form.is_valid()
    return form


@pytest.mark.parametrize(
    ("typed", "share"),
    [("10", 0.1), ("10%", 0.1), (" 7 % ", 0.07), ("１２．５％", 0.125), ("0.5", 0.005), ("", 0.3)],
)
def test_a_share_is_typed_as_a_percentage(typed, share):
    assert form_for(Validation, {"holdout": typed}).settings(Validation).holdout == share


@pytest.mark.parametrize(
    ("kind", "name", "typed", "mistake"),
    [
        (Validation, "holdout", "100", "Enter less than 100%."),
        (Validation, "holdout", "0", "Enter more than 0%."),
        (BinParams, "min_share", "-1", "Enter at least 0%."),
        (TreeParams, "confidence", "51%", "Enter at most 50%."),
        (TreeParams, "min_samples_leaf", "100%", "Enter less than 100%."),
        *((Validation, "holdout", text, "Enter a percentage") for text in ("%", "nan", "inf", "1,5", "5%%")),
        *((TreeParams, "min_samples_leaf", text, "such as 5%") for text in ("0.05", "2.5", "0", "x")),
    ],
)
def test_mistakes_are_told_in_percent(kind, name, typed, mistake):
    assert mistake in form_for(kind, {name: typed}).errors[name][0]


def test_limits_are_told_in_chinese():
    with translation.override("zh-hans"):
        assert form_for(Validation, {"holdout": "100"}).errors["holdout"] == ["须小于 100%。"]


@pytest.mark.parametrize(("typed", "size"), [("50", 50), ("1", 1), ("1%", 0.01), ("0.5%", 0.005), ("", None)])
def test_the_sign_tells_a_share_from_rows(typed, size):
    assert form_for(TreeParams, {"min_samples_leaf": typed}).settings(TreeParams).min_samples_leaf == size


@pytest.mark.parametrize(
    ("name", "stored", "shown"),
    [
        ("pruning_share", 0.07, "7"),
        ("pruning_share", 0.3, "30"),
        ("pruning_share", 1e-5, "0.001"),
        ("min_samples_leaf", 0.05, "5%"),
        ("min_samples_leaf", 20.0, "20"),
    ],
)
def test_a_stored_share_is_shown_as_it_would_be_typed(name, stored, shown):
    assert f'value="{shown}"' in str(form_for(TreeParams, **{name: stored})[name])
    assert getattr(form_for(TreeParams, {name: shown}).settings(TreeParams), name) == stored


def test_the_sign_stands_beside_the_field_once():
    html = str(form_for(Validation, {"holdout": "20%"})["holdout"])
    assert 'value="20"' in html
    assert ">%</span>" in html
