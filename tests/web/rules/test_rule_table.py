import pytest
from django.urls import reverse


@pytest.fixture
def play(add_table, fit_tree):
    return fit_tree(add_table("play_ball"), algorithm="id3")


@pytest.fixture
def credit(add_table, fit_tree):
    return fit_tree(add_table("credit-g"), prune="none", max_depth=4)


def lines(client, model, **query):
    return client.get(reverse("tree_rules", args=[model.pk]), query).context["lines"]


def said(line):
    return " and ".join(words for words, _ in line["conditions"])


def test_the_textbook_tree_has_its_five_rules(viewer, play):
    found = {said(line): line for line in lines(viewer, play)}
    assert len(found) == 5
    sunny = found["Outlook = Sunny and Humidity = High"]
    figures = sunny["samples"][0]
    assert (sunny["outcome"], figures["rows"], figures["rate"]) == ("No", 3, 1)
    assert [figures[name] for name in ("coverage", "lift", "caught")] == pytest.approx([3 / 14, 2.8, 0.6])
    assert sunny["rows_urls"][0] == f"{play.get_absolute_url()}?node={sunny['key']}&panel=rows"


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ({"words": "SUNNY hum"}, [3, 2]),
        ({"outcome": "No", "sort": "training.rows"}, [2, 3]),
        ({"least_rows": 4}, [4]),
        ({"inner": "on", "least_rows": 5, "sort": "-training.coverage"}, [14, 5, 5]),
        ({"sound": "on"}, []),
        ({"least_rows": "x", "sort": "-training.at", "outcome": "?", "page": "9"}, [4, 2, 3, 3, 2]),
    ],
)
def test_search_filter_and_sort(owner, play, query, rows):
    assert [line["samples"][0]["rows"] for line in lines(owner, play, **query)] == rows


def test_validation_stands_beside_training(owner, credit):
    training, validation = zip(*(line["samples"] for line in lines(owner, credit)), strict=True)
    assert [sum(one["rows"] for one in sample) for sample in (training, validation)] == [700, 300]
    assert sum(one["caught"] for one in validation) == pytest.approx(1)
