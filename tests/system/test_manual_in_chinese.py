"""Each translation against its English page, so that a stale one fails."""

import re

import pytest

from tests import manual

pytestmark = pytest.mark.parametrize(
    ("english", "chinese"), manual.TRANSLATIONS.items(), ids=[*map(manual.name_of, manual.TRANSLATIONS)]
)


def translated(path, anchor):
    """Where a link of an English page leads in Chinese."""
    if path.suffix == ".png":
        return path.parent.parent / "zh/images" / path.name, ""
    if not (chinese := manual.TRANSLATIONS.get(path)):
        return path, anchor
    return chinese, anchor and manual.anchors(chinese)[manual.anchors(path).index(anchor)]


def test_it_is_marked_and_each_opens_with_a_link_to_the_other(english, chinese):
    assert "本页由语言模型翻译" in manual.prose(chinese).splitlines()[2]
    assert manual.links(chinese)[0] == (english, "")
    assert manual.links(english)[0] == (chinese, "")


def test_it_has_the_same_blocks_and_numbers(english, chinese):
    assert manual.blocks(chinese) == manual.blocks(english)
    assert manual.numbers(chinese) == manual.numbers(english)


def test_it_has_the_same_headings_lists_and_tables(english, chinese):
    starts = re.compile(r"^(?:#+|-|\d\.|\|) ", re.MULTILINE)
    assert starts.findall(manual.prose(chinese)) == starts.findall(manual.prose(english))


def test_it_links_to_the_same_places_in_chinese(english, chinese):
    assert set(manual.links(chinese)[1:]) == {translated(*link) for link in manual.links(english)[1:]}


def test_its_names_are_the_apps_own_for_the_english_ones(english, chinese):
    ours, theirs = manual.names(chinese), manual.names(english)
    pairs = [(name, wording) for name, wording in manual.wordings() if name in theirs and wording in ours]
    assert {name for name, _ in pairs} == theirs
    assert {wording for _, wording in pairs} == ours
