"""Tables are mostly digits, with a few words in the header or in one column."""

import random

import pytest

from tests.core.ingest.files import asked, values
from trees.core.ingest import Question

CLEAR = [
    *(
        ("gbk", words)
        for words in ("男 女", "高 中 低", "是 否", "年龄 收入 是否违约", "日期 金额 类别", "好 坏")
    ),
    ("gbk", "客户编号 性别 年龄 逾期次数 标签"),
    ("big5", "年齡 收入 是否違約"),
    ("cp932", "年齢 収入 延滞"),
    ("cp949", "나이 소득 연체"),
    ("cp1251", "возраст доход дефолт"),
    ("cp1252", "âge revenu défaut"),
    ("cp1252", "Zürich Genève Bern"),
    ("cp1253", "ηλικία εισόδημα"),
    ("utf-8", "é a"),
]
DOUBTFUL = [
    ("cp1251", "да нет"),
    ("cp1252", "Malmö Århus Tromsø"),
    ("cp1250", "Kraków Łódź"),
    ("cp1254", "yaş gelir şehir"),
]


def table_text(words, where, mark=","):
    draw = random.Random(0)
    rows = [[f"{draw.uniform(0, 100):.2f}" for _ in words] for _ in range(1000)]
    if where == "cells":
        rows = [[words[i % len(words)], *row[1:]] for i, row in enumerate(rows)]
    header = words if where == "header" else [f"c{i}" for i in range(len(words))]
    return "".join(mark.join(row) + "\n" for row in [header, *rows])


def words_of(table, where):
    return table.names if where == "header" else values(table["c0"])[: len(table.names)]


@pytest.mark.parametrize(("encoding", "words"), CLEAR)
@pytest.mark.parametrize("where", ["header", "cells"])
def test_a_few_words_among_digits(read, encoding, words, where):
    data = table_text(words.split(), where).encode(encoding)
    assert words_of(read(data).table, where) == words.split()


@pytest.mark.parametrize(("encoding", "words"), DOUBTFUL + CLEAR[:4])
@pytest.mark.parametrize("where", ["header", "cells"])
@pytest.mark.parametrize("mark", ",|")
def test_right_or_a_choice_shows_the_right_text(read, encoding, words, where, mark):
    data, words = table_text(words.split(), where, mark).encode(encoding), words.split()
    try:
        table = read(data).table
    except Question as question:
        right = next(c for c in question.choices if all(w in c.label for w in words if not w.isascii()))
        table = read(data, **right.changes).table
    assert words_of(table, where) == words


def test_each_choice_shows_its_own_reading(read):
    data = "price,n\n£5,1\n£7,2\n".encode("cp1252")
    choices = asked(read, data).choices
    assert len(choices) > 1
    for choice in choices:
        assert choice.label.startswith(b"\xa35".decode(choice.changes["encoding"]))
