import copy
import pickle

import pytest

from trees.core.base.errors import RulewoodError
from trees.core.base.translated import Translated, joined, plain

ROWS = Translated.of(["{count:,} rows", "{count:,} 行"], 0).format(count=1200)
LEFT_OUT = Translated.of(["left out {what}", "排除了{what}"], 0)


@pytest.mark.parametrize(
    ("text", "english", "chinese"),
    [
        (ROWS, "1,200 rows", "1,200 行"),
        (LEFT_OUT.format(what=ROWS), "left out 1,200 rows", "排除了1,200 行"),
        (LEFT_OUT.format(what=RulewoodError(ROWS)), "left out 1,200 rows", "排除了1,200 行"),
        (LEFT_OUT.format(what="rows {0}"), "left out rows {0}", "排除了rows {0}"),
        (LEFT_OUT.format(what=None).capitalize(), "Left out none", "排除了none"),
        ("(" + ROWS + ")", "(1,200 rows)", "(1,200 行)"),
        (Translated.of([" or ", "或"], 0).join(iter(["a", ROWS])), "a or 1,200 rows", "a或1,200 行"),
        (joined(" | ", ["a", ROWS]), "a | 1,200 rows", "a | 1,200 行"),
        (copy.deepcopy(ROWS), "1,200 rows", "1,200 行"),
        (pickle.loads(pickle.dumps(ROWS)), "1,200 rows", "1,200 行"),
    ],
)
def test_text_that_is_put_together_keeps_both_wordings(text, english, chinese):
    assert (text, [*text.wordings]) == (english, [english, chinese])


def test_a_part_is_said_in_the_language_of_the_whole():
    assert Translated.of(LEFT_OUT.wordings, 1).format(what=ROWS) == "排除了1,200 行"


def test_plain_text_has_one_wording():
    assert [(type(text), text) for text in (plain(ROWS), joined("-", "ab"))] == [
        (str, "1,200 rows"),
        (str, "a-b"),
    ]
