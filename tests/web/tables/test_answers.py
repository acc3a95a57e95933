"""What the analyst says of a file holds for the column and the sheet that it was said of."""

import pandas as pd
import pyreadstat
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.core.ingest.files import workbook
from trees import storage
from trees.models import Dataset

TWO_ORDERS = b"opened,closed\n03/04/2024,03/04/2024\n05/06/2024,05/06/2024\n"
NUMBERED = [["n", "x"], *([10 * row, "k"] for row in range(2, 9))]


@pytest.fixture
def send(owner, work):
    def send(content):
        owner.post(reverse("upload", args=[owner.team.pk]), {"file": SimpleUploadedFile("table", content)})
        work()

    return send


@pytest.fixture
def post(owner, work):
    def post(route, **fields):
        page = owner.post(reverse(route, args=[Dataset.objects.get().pk]), fields, follow=True)
        work()
        return page.text

    return post


def cells(name):
    return storage.table_of(Dataset.objects.get().current)[name].texts()


def test_two_columns_get_two_answers_and_one_can_be_asked_again(send, post):
    send(TWO_ORDERS)
    post("answer", **{"question-0": 0, "question-1": 1})
    assert (cells("opened")[0], cells("closed")[0]) == ("2024-04-03", "2024-03-04")
    post("reading", blanks="unknown")
    assert not Dataset.objects.get().questions
    post("reading", forget="closed")
    assert [question["text"][:8] for question in Dataset.objects.get().questions] == ["“closed”"]


def test_options_that_were_stored_for_the_whole_file_still_hold(send, post):
    send(TWO_ORDERS)
    Dataset.objects.update(options={"date_order": "mdy", "skip_lines": [3], "long_rows": "ask", "types": {}})
    post("answer")
    assert cells("opened") == cells("closed") == ["2024-03-04"]


def test_lines_to_skip_stay_with_their_sheet(send, post):
    send(workbook(one=NUMBERED, two=NUMBERED))
    post("reading", skip_lines="8", header_row="1")
    post("reading", skip_lines="8", header_row="1", sheet="one")
    assert cells("n")[-1] == "70"
    post("reading", skip_lines="8", header_row="1", sheet="two")
    assert (len(cells("n")), Dataset.objects.get().options["header_row"]) == (7, None)
    post("reading", skip_lines="2", sheet="one")  # typed together with the sheet, so meant for it
    assert cells("n")[0] == "30"


def test_a_range_of_lines_to_skip(send, post):
    send("".join(f"{n},{x}\n" for n, x in NUMBERED).encode())
    assert 'value="2-5, 7"' in post("reading", skip_lines="2-5 7")
    assert cells("n") == ["60", "80"]
    assert "“5-” is not a line number, or a range such as 2-5." in post("reading", skip_lines="5-")


def test_an_unclear_encoding_is_chosen_by_its_text(send, post, owner):
    send("price,n\n£5,1\n£7,2\n".encode("cp1252"))
    labels = [choice["label"] for choice in Dataset.objects.get().questions[0]["choices"]]
    post("answer", **{"question-0": next(i for i, label in enumerate(labels) if label.startswith("£5 £7"))})
    assert cells("price") == ["5", "7"]


def test_an_spss_file(send, owner, tmp_path):
    labels = {"sex": {1: "男", 2: "女"}}
    pyreadstat.write_sav(pd.DataFrame({"sex": [2.0, 1]}), tmp_path / "t", variable_value_labels=labels)
    send((tmp_path / "t").read_bytes())
    page = owner.get(reverse("reading", args=[Dataset.objects.get().pk])).text
    assert cells("sex") == ["女", "男"]
    assert ">SPSS<" in page
    assert "Header row" not in page
