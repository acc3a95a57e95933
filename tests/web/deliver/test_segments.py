"""Segments, and lists of their rows."""

from io import BytesIO

import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from trees.models import Job

# Of 10 people in each town, so many said yes.
YES = {"Ash": 1, "Elm": 8, "Oak": 5, "Yew": 2}
PEOPLE = "id,town,said\n" + "".join(
    f"00{town}{i},{town},{'yes' if i < yes else 'no'}\n" for town, yes in YES.items() for i in range(10)
)


@pytest.fixture
def url(add_table, fit_tree):
    tree = fit_tree(add_table(PEOPLE), {"target": "said", "ignore": ["id"]}, algorithm="id3")
    return reverse("segments", args=[tree.pk])


@pytest.fixture
def listed(owner, work):
    def listed(url, **fields):
        owner.post(url, fields)
        return pd.read_csv(BytesIO(owner.get(reverse("job_file", args=[work().pk])).getvalue()), dtype=str)

    return listed


def test_segments_are_ranked_and_those_above_average_ticked(owner, url):
    page = owner.get(url)
    assert [(line["who"], line["rate"], line["rows"]) for line in page.context["lines"]] == [
        ("town = Elm", 0.8, 10),
        ("town = Oak", 0.5, 10),
        ("town = Yew", 0.2, 10),
        ("town = Ash", 0.1, 10),
    ]
    assert [*page.context["ticked"]] == [1, 2]
    assert "In the top 2 segments, 65.0% have said = yes, against 15.0% of the others." in page.text
    assert "a list of 50% of the rows reaches 81%" in page.text  # 13 of 16


def test_a_list_holds_the_ticked_segments_in_order(url, listed):
    found = listed(url, segment=[4, 1], own="")
    assert [*found.id] == [f"00{town}{i}" for town in ("Elm", "Ash") for i in range(10)]
    assert found.iloc[-1].tolist() == ["00Ash9", "Ash", "no", "4", "0.1", "town = Ash"]
    assert {*listed(url + "?answer=no", segment=1, own="").town} == {"Ash"}


def test_a_short_list_is_filled_from_the_top(owner, url, listed):
    assert [*listed(url, segment=[2, 1], own="", max_rows=12).town] == ["Elm"] * 10 + ["Oak"] * 2
    assert owner.post(url, {"segment": 1, "own": "", "max_rows": 0}).context["form"].has_error("max_rows")


def test_new_rows_keep_their_cells_as_text_and_their_file_is_not_kept(url, listed, stored_files):
    file = ContentFile(b"segment,town\n=1+1,Oak\nb,Ash\n007,Elm\n", "new.csv")
    found = listed(url, segment=[1, 2], file=file)
    assert found.iloc[:, :3].to_numpy().tolist() == [["007", "Elm", "1"], ["'=1+1", "Oak", "2"]]
    assert not [path for path in stored_files() if "uploads" in path.parts]


def test_a_list_may_be_empty(url, listed):
    assert listed(url, segment=1, file=ContentFile(b"id,town\n1,Ash\n", "new.csv")).shape == (0, 5)


def test_a_file_without_the_columns_is_told_which(owner, url, work):
    owner.post(url, {"segment": 1, "file": ContentFile(b"id,age\n1,30\n", "new.csv")})
    assert "“town”" in work().error


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"own": ""}, "Tick at least one"),
        ({"own": "", "segment": 5}, "valid choice"),
        ({"segment": 1}, "Choose a file"),
    ],
)
def test_a_mistake_starts_no_job(owner, url, fields, said):
    assert said in owner.post(url, fields).text
    assert not Job.objects.filter(kind="segment_list")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("x,y\n" + "a,10.5\nb,30.5\n" * 5, "y averages 30.5, against 10.5"),
        ("x,y\n" + "a,yes\na,no\n" * 5, "No segment stands out"),
    ],
)
def test_a_mean_and_a_tree_without_a_split(owner, add_table, fit_tree, text, said):
    tree = fit_tree(add_table(text), {"target": "y"})
    assert said in owner.get(reverse("segments", args=[tree.pk])).text
