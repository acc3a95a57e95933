"""One column's page: its figures, its edits and its stability."""

import json
from urllib.parse import urlencode

import pytest
from django.urls import reverse

from trees import storage
from trees.models import Revision, SavedModel
from trees.services.library.source import Source


def counted(counts, header="x,y"):
    """A CSV from {cells: (events, non-events)}."""
    return f"{header}\n" + "".join(f"{x},1\n" * e + f"{x},0\n" * n for x, (e, n) in counts.items())


STEPS = {5: (1, 3), 15: (3, 1), 35: (1, 3)}


class Column:
    """A client on the page of one column."""

    def __init__(self, client, model, name="x"):
        self.client, self.model, self.name = client, model, name

    def get(self, view="bin_column", **query):
        return self.client.get(reverse(view, args=[self.model.pk]), {"column": self.name, **query})

    def edit(self, action, **fields):
        url = f"{reverse('bin_edit', args=[self.model.pk, action])}?{urlencode({'column': self.name})}"
        return self.client.post(url, fields, follow=True, headers={"HX-Request": "true"})


@pytest.fixture
def column(owner, add_table, bin_table):
    def column(text, name="x", target="y", **fields):
        event = {"event": "1"} if target == "y" else {}
        return Column(owner, bin_table(add_table(text), target, **event | fields), name)

    return column


def figure(response, heading, sample=0):
    """One column of the bin table, by the bins' labels."""
    table = response.context["table"]
    place = [i for i, (title, _) in enumerate(table["headings"]) if title == heading][sample]
    return {row["label"]: row["cells"][place][0] for row in table["rows"]}


def test_the_table_has_the_worked_figures(column):
    page = column(counted({1: (1, 4), 2: (2, 3), "": (4, 1)})).get()
    assert figure(page, "WoE") == {"at most 1": "-1.2528", "2 or more": "-0.2719", "missing": "1.5198"}
    assert figure(page, "Lift")["missing"] == "1.71"  # 4/5 over 7/15
    assert page.context["table"]["totals"][-1][0] == "1.1502"
    assert "KS 0.4464" in page.text  # 4/7 - 1/8


def test_a_count_reads_as_whole_numbers_and_programs_get_its_cut(column):
    x = column(counted({0: (1, 4), 1: (4, 1)}))
    assert [*figure(x.get(), "Rows")] == ["0", "1 or more", "missing"]
    assert storage.content_of(x.get().context["revision"]).binnings[0].labels == ("≤ 0.5", "> 0.5", "missing")


def test_weights_are_shown_beside_rows(column):
    rows = {"1,0.5": (1, 0), "1,10": (0, 1), "2,0.5": (3, 0), "2,10": (0, 1)}
    page = column(counted(rows, "x,w,y"), weight="w", min_events=1).get()
    shown = [[*figure(page, heading).values()][:2] for heading in ("Rows", "Weight", "Rate")]
    assert shown == [["2", "4"], ["10.5", "11.5"], ["4.76%", "13.04%"]]
    assert page.context["breaches"] == []  # half an event by weight, but one by rows


def test_typed_cuts_are_obeyed_and_their_faults_pointed_out(column):
    page = column(counted(STEPS), monotonic="increasing").edit("cuts", cuts="30 10，20, 10")
    assert [*figure(page, "Rows").values()] == ["4", "4", "0", "4", "0"]
    assert "No rows fall in “(20, 30]”." in page.text
    assert "The trend is broken: the rate falls at “&gt; 30”." in page.text


def test_validation_figures_follow_an_edit_without_reading_rows(column, monkeypatch):
    rows = {"1,train": (0, 4), "9,train": (4, 0), "9,test": (1, 3), "3,test": (0, 2)}
    x = column(counted(rows, "x,part,y"), split_by="part")
    assert figure(x.get(), "Rate", 1) == {"≤ 5": "0.00%", "> 5": "25.00%", "missing": "–"}
    monkeypatch.delattr(Source, "parts")
    expected = {"≤ 2": "–", "> 2": "16.67%", "missing": "–"}
    assert figure(x.get("bin_preview", cuts="2"), "Rate", 1) == expected
    assert x.model.revisions.count() == 1
    assert figure(x.edit("cuts", cuts="2"), "Rate", 1) == expected


def test_rounding_shows_its_cost_first(column):
    x = column(
        counted({value: (2 * (value >= 97), 2 * (value < 97)) for value in range(1000)}), validation="none"
    )
    rounded = x.get().context["rounded"]
    ((_, now, then),) = rounded["costs"]
    assert (rounded["cuts"], then < now) == ("100", True)
    page = x.edit("snap")
    assert (page.context["cuts"], page.context["rounded"]) == ("100", {})
    assert page.context["column"]["strengths"] == [then]


def test_blanks_are_merged_and_taken_out_again(column):
    x = column(counted(STEPS | {"": (1, 1)}))
    page = x.edit("merge", bins=[1, 2, 3])
    assert figure(page, "Rows") == {"≤ 10": "4", "> 10 or missing": "10"}
    assert "Blanks and special codes" in page.text
    assert figure(x.edit("move", values=[0]), "Rows") == {"≤ 10": "4", "> 10": "8", "missing": "2"}


def test_categories_are_found_and_moved(column):
    x = column(counted({f"c{i}": (i % 2, 1) for i in range(60)}), validation="none")
    (found,) = x.get(find="C59").context["values"]["rows"]
    assert (found["text"], found["rows"], found["rate"]) == ("c59", 2, "50.00%")
    assert len(x.get(page=2).context["values"]["rows"]) == 12
    assert figure(x.edit("move", values=[found["position"]]), "Rows")["c59"] == "2"


def test_a_column_is_binned_again_with_special_codes_and_its_own_limits(column):
    x = column(counted({0: (3, 1), -5: (1, 3), 5: (2, 2)}), max_bins=1)
    page = x.edit("again", method="optimal", max_bins=2, special="0", woe_sign="non_events")
    assert figure(page, "WoE")["special 0"] == "-1.0986"
    assert (page.context["breaches"], page.context["again"]["max_bins"].value()) == ([], 2)
    assert "There are 3 bins, and the limit is 2." in x.edit("cuts", cuts="-1, 1").text


def test_dates_are_typed_and_followed_by_month(column):
    rows = {"2024-01-05,1": (1, 3), "2024-01-20,2": (3, 1), "2024-02-10,1": (1, 1), ",2": (1, 0)}
    x = column(counted(rows, "day,x,y"))
    page = x.get("bin_stability")
    months = [(month, cells) for month, _, cells, _ in page.context["months"]]
    assert months == [("2024-01", ["25.00%", "75.00%"]), ("2024-02", ["50.00%", "–"])]
    assert page.context["undated"] == 1
    day = Column(x.client, x.model, "day")
    assert (
        day.edit("cuts", cuts="2024-01-31 2024-01-10 08:30").context["cuts"]
        == "2024-01-10 08:30:00, 2024-01-31"
    )
    assert "is not a date" in day.edit("cuts", cuts="31/01/2024").json()["error"]


def test_the_curve_between_a_cuts_neighbours_has_only_their_rows(column):
    x = column(counted(STEPS))
    assert x.get("bin_curve").json()["texts"] == ["10", "25"]
    local = x.get("bin_curve", around=1).json()
    assert (local["texts"], local["gain"]) == (["25"], [pytest.approx(0.1887, abs=1e-4)])  # 1 - H(1/4)


def test_many_classes_get_shares_and_a_number_gets_means(column):
    text = "x,kind,size\n1,a,1.5\n1,a,2.5\n2,b,6\n2,c,8\n"
    classes = column(text, target="kind").get()
    assert (figure(classes, "b")["2 or more"], "Gain 1.0000" in classes.text) == ("50.0%", True)
    assert [one["name"] for one in json.loads(classes.context["chart"])["classes"]] == ["a", "b", "c"]
    means = column(text, target="size").get()
    assert figure(means, "Mean") == {"at most 1": "2", "2 or more": "7", "missing": "–"}
    assert "Variance explained 0.9091" in means.text  # 1 - 2.5 / 27.5


@pytest.mark.parametrize(
    ("action", "fields", "message"),
    [
        ("cuts", {"cuts": "1, nan"}, "“nan” is not a number."),
        ("cuts", {"cuts": "10,000"}, "“10,000” could be one number or several"),
        ("cuts", {"cuts": " ".join(map(str, range(1000)))}, "at most 1,000"),
        ("merge", {}, "Tick the bins to merge."),
        ("merge", {"bins": [0, 2]}, "Only neighbouring"),
        ("merge", {"bins": [0, 9]}, "9 is not one of"),
        ("move", {"values": [0], "to": 9}, "There is no bin 9"),
        ("rename", {"bin": 0, "name": "missing"}, "already called"),
        ("again", {"max_bins": 500}, "Maximum bins: "),
    ],
)
def test_a_mistake_is_named_and_saves_nothing(column, action, fields, message):
    x = column(counted(STEPS))
    assert message in x.edit(action, **fields).json()["error"]
    assert x.model.revisions.count() == 1


def test_an_edit_of_an_old_revision_is_refused_and_none_is_made_for_no_change(column):
    x = column(counted(STEPS))
    assert x.edit("cuts", cuts="10, 25", rev=1).context["revision"].number == 1
    assert x.edit("cuts", cuts="12", rev=1).context["revision"].number == 2
    assert x.edit("cuts", cuts="13", rev=1).status_code == 409
    old = x.get(rev=1)
    assert (old.context["cuts"], "Set the cuts" in old.text) == ("10, 25", False)


def test_names_stay_text(column):
    name = '<i>"a/b"&?#{x}'
    x = column(counted({"<b>x</b>": (1, 3), "it's": (3, 1)}, '"<i>""a/b""&?#{x}",y'), name)
    for page in (x.edit("rename", bin=1, name="<u>{0}"), x.get("bin_stability")):
        assert page.status_code == 200
        assert not any(markup in page.text for markup in ("<i>", "<b>x", "<u>"))
    assert x.model.revisions.first().summary == f"Renamed a bin of “{name}”"


def test_a_binning_without_rows_is_shown_and_renamed(column):
    x = column(counted(STEPS))
    Revision.objects.update(snapshot=None, setup={})
    SavedModel.objects.update(snapshot=None, setup={})
    x.model.revisions.update(report={})
    assert "came without their rows" in x.get().text
    assert figure(x.edit("rename", bin=0, name="low"), "Rows")["low"] == "4"
    assert "no rows to count" in x.edit("cuts", cuts="1").json()["error"]
    assert "no validation rows" in x.get("bin_stability").text
    assert x.client.get(reverse("apply_bins", args=[x.model.pk])).status_code == 200
    assert storage.content_of(x.model.revisions.first()).binnings[0].labels[0] == "low"


def test_a_viewer_reads_and_a_stranger_finds_nothing(column, viewer, stranger):
    model = column(counted(STEPS)).model
    for view in ("bin_column", "bin_preview", "bin_curve", "bin_stability"):
        assert [Column(client, model).get(view).status_code for client in (viewer, stranger)] == [200, 404]
    assert [Column(client, model).edit("snap").status_code for client in (viewer, stranger)] == [403, 404]
    assert "hx-post" not in Column(viewer, model).get().text
