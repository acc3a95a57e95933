import re

import pytest
from django.urls import reverse

from trees import storage
from trees.models import Job

PAGES = ("table", "rows", "column", "correlations", "cross_table", "derive", "population", "roles", "reading")
WRITES = ("table", "derive", "preview_derived", "remove_derived", "roles", "reading", "answer")
HTMX = {"HX-Request": "true"}
LOANS = "debt,income,city,bad\n10,100,Paris,0\n30,60,Lyon,1\n5,-999,Nice,0\n"


def get(client, dataset, route, **query):
    return client.get(reverse(route, args=[dataset.pk]), query, headers=HTMX)


def post(client, dataset, route, query="", **fields):
    answer = client.post(f"{reverse(route, args=[dataset.pk])}?{query}", fields)
    dataset.refresh_from_db()
    return answer


def names_on(page):
    return [row["name"] for row in page.context["pages"]]


def cells(dataset, name):
    return storage.table_of(dataset.current)[name].texts()


def test_members_look_editors_change_and_strangers_find_nothing(add_table, viewer, stranger):
    dataset = add_table(LOANS)
    assert {get(viewer, dataset, route).status_code for route in PAGES} == {200}
    assert {get(stranger, dataset, route).status_code for route in (*PAGES, "original")} == {404}
    assert {post(viewer, dataset, route).status_code for route in WRITES} == {403}
    assert {post(stranger, dataset, route).status_code for route in WRITES} == {404}


@pytest.mark.parametrize(
    "text",
    [
        "only\n1\n",
        "a,b\n2024-01-01,2024-02-01\n2024-03-01,\n",
        "a,empty,y\n1e308,,0.5\n-1e308,,1.5\n1e-300,,\n",
        "<b>x</b>,<b>y</b>\n<b>1</b>,<b>p</b>\n<b>2</b>,<b>q</b>\n",
    ],
)
def test_odd_tables_show_on_every_page_and_stay_text(add_table, owner, text):
    dataset = add_table(text)
    names = storage.table_of(dataset.current).names
    pages = [get(owner, dataset, route) for route in PAGES]
    pages += [get(owner, dataset, "column", name=name) for name in names]
    pages += [get(owner, dataset, "correlations", measure=measure) for measure in ("spearman", "cramer")]
    pages += [
        get(owner, dataset, "derive", kind=kind) for kind in ("group", "arithmetic", "date_part", "binned")
    ]
    for page in pages:
        assert page.status_code == 200
        assert not re.search(r"<b>|\b(nan|NaN|inf)\b", page.text)


def test_screening_sorts_searches_and_excludes(add_table, owner):
    dataset = add_table("a,b,ab,y\n" + "1,1,,0\n1,2,1,0\n2,1,1,1\n2,1,1,1\n" * 5)
    assert names_on(get(owner, dataset, "table", sort="-blank_share"))[0] == "ab"
    page = get(owner, dataset, "table", sort="-gain", q="A")
    assert (names_on(page), page.context["leaks"]) == (["a", "ab"], ["a"])
    post(owner, dataset, "table", "q=b", action="leave_out", all="on")
    assert dataset.roles["ignore"] == ["b", "ab"]
    post(owner, dataset, "table", action="use", column="b")
    assert dataset.roles["ignore"] == ["ab"]


def test_an_identifier_is_left_out_with_its_reason_until_it_is_used(add_table, owner):
    dataset = add_table("编号,x,y\n" + "".join(f"{i},{i % 3},{i % 2}\n" for i in range(1, 21)))
    assert get(owner, dataset, "table").text.count("named like a key") == 1
    post(owner, dataset, "table", action="use", column="编号")
    assert get(owner, dataset, "table").context["pages"][0]["gain"] == pytest.approx(1)


def test_a_wide_table_is_screened_once_by_a_job_and_paged(
    add_table, owner, work, django_assert_max_num_queries
):
    lines = [[f"c{i}" for i in range(1999)] + ["y"], *([str(row % 2)] * 2000 for row in range(4))]
    dataset = add_table("\n".join(map(",".join, lines)))
    assert get(owner, dataset, "table").context["job"].unfinished
    work()
    post(owner, dataset, "table", action="leave_out", column="c0")
    with django_assert_max_num_queries(12):
        page = get(owner, dataset, "table", sort="-gain", page=2)
    assert (len(names_on(page)), page.context["pages"][0]["gain"]) == (100, pytest.approx(1))
    assert Job.objects.filter(kind="screen").count() == 1
    assert get(owner, dataset, "rows", across=2).context["table"].names[0] == "c50"
    assert len(get(owner, dataset, "correlations").context["matrix"]) == 40


def test_a_cancelled_screening_can_be_started_again(add_table, owner, work, monkeypatch):
    monkeypatch.setattr("trees.storage.bounds.SMALL", 0)
    dataset = add_table(LOANS)
    owner.post(reverse("cancel_job", args=[get(owner, dataset, "table").context["job"].pk]))
    assert "Screen again" in get(owner, dataset, "table").text
    get(owner, dataset, "table", again=1)
    work()
    assert "Gain ratio" in get(owner, dataset, "table").text


def test_the_grid_is_paged(add_table, owner):
    page = get(owner, add_table("x\n" + "".join(f"{i}.5\n" for i in range(120))), "rows", page=3)
    assert page.context["table"]["x"].texts() == [f"{i}.5" for i in range(100, 120)]


def test_roles_reach_the_tree_and_the_order_breaks_its_tie(add_table, owner, fit_tree):
    dataset = add_table("a,b,c,y\n1,1,-9,0\n2,2,5,0\n3,3,-9,1\n4,4,5,1\n")
    fields = {"target": "y", "event": "0", "columns": ["a", "b"], "place": ["b", "a", "c", "y"]}
    assert "“none” is not a number" in post(owner, dataset, "roles", **fields, everywhere="none").text
    post(owner, dataset, "roles", **fields, everywhere="-9", **{"special:a": "-1，-2"})
    assert dataset.roles["special"] == {"a": [-2, -1], "c": [-9]}
    tree = storage.content_of(fit_tree(dataset).current)
    assert ([f.name for f in tree.features], tree.used_features[0].name, tree.target.event) == (
        ["b", "a"],
        "b",
        0,
    )


@pytest.mark.parametrize("at_once", [10**9, 0])
def test_a_derived_column_follows_codes_and_readings(add_table, owner, work, monkeypatch, at_once):
    def change(route, query="", **fields):
        post(owner, dataset, route, query, **fields)
        work()
        dataset.refresh_from_db()

    monkeypatch.setattr("trees.storage.bounds.of_table", lambda snapshot: 0 if at_once else 10**9)
    dataset = add_table(LOANS)
    change("derive", "kind=arithmetic", column="debt", operator="/", other="income", name="ratio")
    assert cells(dataset, "ratio") == ["0.1", "0.5", repr(5 / -999)]
    change("roles", target="bad", columns=["ratio"], everywhere="-999")
    assert cells(dataset, "ratio") == ["0.1", "0.5", ""]
    change("reading", skip_lines="2")
    assert cells(dataset, "ratio") == ["0.5", ""]
    assert "“ratio” cannot be made" in post(owner, dataset, "reading", **{"types:debt": "category"}).text
    change("remove_derived", name="ratio")
    assert dataset.current.columns == 4


def test_the_preview_shows_the_column_and_stores_nothing(add_table, owner):
    dataset, fields = add_table(LOANS), {"column": "city", "group:Lyon": "south", "group:Nice": "south"}
    page = post(owner, dataset, "preview_derived", "kind=group", **fields)
    assert page.context["lines"] == [("Paris", "Paris"), ("Lyon", "south"), ("Nice", "south")]
    assert "not valid" in post(owner, dataset, "preview_derived", column="city", pattern="(").text
    assert dataset.snapshots.count() == 1


def test_names_must_differ_and_sources_must_stay(add_table, owner):
    dataset = add_table(LOANS)
    assert (
        "already has a column “city”"
        in post(owner, dataset, "derive", column="city", pattern=".", name="CITY").text
    )
    post(owner, dataset, "derive", column="city", pattern=".", name="initial")
    post(owner, dataset, "derive", "kind=missing", column="initial")
    assert "needed by “initial_missing”" in post(owner, dataset, "remove_derived", name="initial").text
    post(owner, dataset, "choose_target", target="initial_missing")
    assert "has a role" in post(owner, dataset, "remove_derived", name="initial_missing").text


def test_two_changes_at_once_do_not_overwrite_each_other(add_table, owner, work, monkeypatch):
    monkeypatch.setattr("trees.storage.bounds.SMALL", 0)
    dataset = add_table(LOANS)
    for name in ("debt", "income"):
        post(owner, dataset, "derive", "kind=missing", column=name)
    assert "changed this table" in work().error
    dataset.refresh_from_db()
    assert storage.table_of(dataset.current).names[4:] == ["debt_missing"]
