import gzip
from io import BytesIO

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.datasets import frame
from trees import storage
from trees.core.export import export
from trees.models import Dataset, Job
from trees.services.tables import uploads

DATES = b"day,n\n03/04/2024,1\n05/06/2024,2\n"


@pytest.fixture
def send(owner):
    def send(content, name="table.csv", **more):
        return owner.post(
            reverse("upload", args=[owner.team.pk]), {"file": SimpleUploadedFile(name, content)}, **more
        )

    return send


@pytest.fixture(params=["at once", "on a worker"])
def _either_way(request, monkeypatch):
    if request.param == "on a worker":
        monkeypatch.setattr(uploads, "READ_AT_ONCE", 0)


def cells(name):
    return storage.table_of(Dataset.objects.get().current)[name].texts()


def post(client, route, **fields):
    return client.post(reverse(route, args=[Dataset.objects.get().pk]), fields, follow=True)


def workbook(**sheets):
    file = BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def test_the_chinese_weather_table_gives_one_tree_in_every_form(send, work, fit_tree):
    weather = frame("weather_zh")
    forms = {
        "gbk.csv": weather.to_csv(index=False).encode("gbk"),
        "utf16.txt": weather.to_csv(index=False, sep="\t", lineterminator="\r\n").encode("utf-16"),
        "titled.xlsx": workbook(天气=[["天气记录"], [], [*weather.columns], *weather.to_numpy().tolist()]),
        "plain.csv.gz": gzip.compress(weather.to_csv(index=False).encode()),
    }
    trees = []
    for name, content in forms.items():
        send(content, name)
        work()
        model = fit_tree(Dataset.objects.get(filename=name), {"target": "活动"}, algorithm="id3")
        trees.append(storage.content_of(model.current))
    assert len({export(tree, "json") for tree in trees}) == 1
    assert (trees[0].n_leaves, trees[0].features[trees[0].shape.feature[0]].name) == (5, "天气")


def test_the_preview_says_what_was_understood_and_the_original_comes_back(send, viewer):
    content = "销售报表\n\n城市;金额\n北京;1,5\n上海;NA\n广州;2,25\n".encode("gbk")
    page = send(content, "报表.csv", follow=True).text
    for said in (
        "Encoding: gb18030",
        "Separator: semicolon",
        "Header on line 3",
        "above the header",
        "销售报表",
        "2.25",
    ):
        assert said in page
    download = viewer.get(reverse("original", args=[Dataset.objects.get().pk]))
    assert download.getvalue() == content
    assert download["Content-Disposition"] == "attachment; filename*=utf-8''%E6%8A%A5%E8%A1%A8.csv"


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize(("content", "cause"), [(b"%PDF-1.7", "a PDF document"), (b"a,b\n", "no rows")])
def test_a_failed_upload_leaves_nothing(send, work, stored_files, content, cause):
    page = send(content, follow=True).text
    assert cause in (job.error if (job := work()) else page)
    assert (Dataset.objects.count(), stored_files()) == (0, [])


@pytest.mark.parametrize("running", [False, True])
def test_a_cancelled_upload_leaves_nothing(send, owner, work, stored_files, monkeypatch, running):
    def cancel():
        owner.post(reverse("cancel_job", args=[Job.objects.get().pk]))

    read_table = uploads.read_table
    monkeypatch.setattr(uploads, "READ_AT_ONCE", 0)
    monkeypatch.setattr(uploads, "read_table", lambda *a, **k: (read_table(*a, **k), cancel())[0])
    send(b"a,b\n1,2\n")
    work() if running else cancel()
    assert (Job.objects.get().state, Dataset.objects.count(), stored_files()) == ("cancelled", 0, [])


def test_an_upload_is_cancelled_while_windows_keeps_its_open_file(send, owner, monkeypatch):
    def in_use(name):
        raise PermissionError(13, "The file is being used by another process")

    monkeypatch.setattr(uploads, "READ_AT_ONCE", 0)
    monkeypatch.setattr(storage.default_storage, "delete", in_use)
    send(b"a,b\n1,2\n")
    owner.post(reverse("cancel_job", args=[Job.objects.get().pk]))
    assert (Job.objects.get().state, Dataset.objects.count()) == ("cancelled", 0)


def test_a_file_over_a_limit_is_refused(send, settings, stored_files):
    settings.TABLE_LIMITS = {"bytes": 5}
    answer = send(b"a,b\n1,2\n", headers={"Accept": "application/json"})
    assert (answer.status_code, stored_files()) == (400, [])
    assert "limit of 5 bytes" in answer.json()["error"]


@pytest.mark.usefixtures("_either_way")
def test_a_question_is_answered(send, owner, work):
    send(DATES)
    work()
    dataset = Dataset.objects.get()
    assert "03/04/2024" in owner.get(dataset.get_absolute_url(), follow=True).text
    day_first = [choice["changes"] for choice in dataset.questions[0]["choices"]].index({"date_order": "dmy"})
    post(owner, "answer", **{"question-0": day_first})
    work()
    assert cells("day") == ["2024-04-03", "2024-06-05"]


def test_an_unanswered_upload_can_be_discarded(send, owner, stored_files):
    send(DATES)
    post(owner, "answer", give_up="")
    assert (Dataset.objects.count(), stored_files()) == (0, [])


@pytest.mark.usefixtures("_either_way")
def test_a_wrong_guess_of_the_encoding_can_be_put_right(send, owner, work):
    send("a,b\n1,x\n2,y\n".encode("cp037") * 9)
    work()
    assert "Set another encoding" in owner.get(Dataset.objects.get().get_absolute_url(), follow=True).text
    post(owner, "reading", encoding="cp037")
    work()
    assert cells("b") == ["x", "y"] * 9


def test_each_thing_understood_can_be_changed(send, owner):
    send(b"code,city,n\nunits,-,kg\n1,Paris,5\n2,paris,unknown\n3,Paris,7\n")
    post(owner, "reading", skip_lines="2", blanks="unknown，none", **{"types:code": "category"})
    assert (cells("city"), cells("n")) == (["Paris"] * 3, ["5", "", "7"])
    post(owner, "reading", skip_lines="2", blanks="unknown", **{"case:city": "keep"})
    assert cells("city") == ["Paris", "paris", "Paris"]
    assert storage.table_of(Dataset.objects.get().current)["code"].kind == "category"
    post(owner, "reading", header_row="2", blanks="unknown")
    assert cells("kg") == ["5", "", "7"]


def test_another_sheet_lacks_the_roles_that_it_cannot_have(send, owner, work):
    send(
        workbook(one=[["a", "w", "y"], [1, 2, "p"], [2, 1, "q"]], two=[["b", "y"], [3, "r"], [4, "s"]]),
        "b.xlsx",
    )
    work()
    Dataset.objects.update(roles={"target": "y", "event": "p", "weight": "w", "special": {"a": [1]}})
    post(owner, "reading", sheet="two")
    work()
    roles = Dataset.objects.get().roles
    assert (cells("b"), roles["target"], roles["event"], roles["weight"], roles["special"]) == (
        ["3", "4"],
        "y",
        None,
        None,
        {},
    )


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize(
    ("fields", "cause"), [({"header_row": "99"}, "line 99"), ({"encoding": "klingon"}, "no encoding")]
)
def test_a_bad_option_loses_nothing(send, owner, work, fields, cause):
    send(b"a,b\n1,2\n")
    work()
    page = post(owner, "reading", **fields).text
    assert cause in (job.error if (job := work()) else page)
    assert cells("a") == ["1"]


def test_only_readings_that_models_use_pile_up(add_table, fit_tree, owner):
    dataset = add_table("a,y\n1,p\n2,q\n")
    model = fit_tree(dataset, {"target": "y"})
    for word in "uvwx":
        post(owner, "reading", blanks=word)
    assert dataset.snapshots.count() == 3  # the model's, the current one and the one before it
    assert dataset.snapshots.filter(pk=model.snapshot_id).exists()


def parquet_of(**columns):
    pq.write_table(pa.table(columns), file := BytesIO(), compression="zstd")
    return file.getvalue()


PACKED = {
    "small Parquet": (lambda: parquet_of(a=[1, 2], b=["x", "y"]), False),
    "small gzip": (lambda: gzip.compress(b"a,b\n1,2\n"), False),
    "many rows": (lambda: parquet_of(a=[1] * 500_000), True),
    "a long text in every row": (lambda: parquet_of(a=["x" * 5000] * 1000), True),
    "long gzip": (lambda: gzip.compress(b"a,b\n" + b"1,2\n" * 500_000), True),
    "Parquet in gzip": (lambda: gzip.compress(parquet_of(a=[1] * 500_000)), True),
    "a workbook": (lambda: workbook(one=[["a"], [1]]), True),
}


@pytest.mark.parametrize("kind", PACKED)
def test_a_packed_file_goes_to_a_worker_unless_it_is_known_to_be_small(send, kind):
    make, to_worker = PACKED[kind]
    send(content := make())
    assert len(content) < 20_000
    assert (Job.objects.exists(), Dataset.objects.get().current is None) == (to_worker, to_worker)


def test_the_cells_of_a_parquet_file_count_against_the_unpacked_limit(send, settings, work):
    settings.TABLE_LIMITS = {"unpacked_bytes": 2_000_000}
    send(parquet_of(a=[1] * 200_000, b=[1] * 200_000))
    assert "2,000,000 bytes when unpacked" in work().error
