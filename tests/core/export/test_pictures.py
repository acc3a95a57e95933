import re
import struct
import subprocess
from dataclasses import replace
from xml.etree.ElementTree import fromstring

import pygraphviz
import pytest

from tests.core.export.models import balanced, cut, each_category, sample_of, staircase, tree_of, weather
from tests.databases import program
from trees.core.base.errors import RulewoodError
from trees.core.export import export
from trees.core.export.pictures.draw import PNG_PIXELS

SVG = "{http://www.w3.org/2000/svg}"


def texts(tree, **options):
    return [text.text.strip() for text in fromstring(export(tree, "svg", **options)).iter(f"{SVG}text")]


def graph(tree, **options):
    return pygraphviz.AGraph(string=export(tree, "dot", **options))


def chinese():
    return tree_of(sample_of({"月收入": [1, 2], "是否逾期": ["是", "否"]}, "是否逾期"), [cut(0, 1.5)])


def test_nodes_and_edges_say_what_they_are():
    assert {"Outlook", "14 rows · entropy 0.940", "No: 5 · Yes: 9", "Sunny", "High"} <= {*texts(weather())}
    assert {"14 rows", "→ Yes · 100%", "4 rows · rule 1"} <= {*texts(weather(), counts=False)}


def rare(event):
    """Of 900 rows without a late payment 9 have the event, and of 100 with one, 20."""
    answers = [event] * 9 + ["m"] * 891 + [event] * 20 + ["m"] * 80
    tree = tree_of(sample_of({"late": [0] * 900 + [1] * 100, "y": answers}), [cut(0, 0.5)])
    return replace(tree, target=replace(tree.target, event=tree.target.classes.index(event)))


@pytest.mark.parametrize("event", ["a", "z"])
def test_a_rare_events_rate_leads_and_the_riskiest_leaf_has_the_most_of_its_colour(event):
    tree = rare(event)
    found = texts(tree)
    assert {"2.9%", "1.0%", "20.0%", "0", "1 or more"} <= {*found}
    assert not [text for text in found if "Gini" in text or "entropy" in text or "→" in text]
    assert f"{event}: 20" in " ".join(texts(tree, counts=True))
    drawn = graph(tree)
    fills = {int(node): luminance(node.attr["fillcolor"]) for node in drawn}
    assert fills[1] > fills[0] > fills[2]
    assert drawn.get_node(2).attr["color"] == "#D55E00"
    assert (fills[2] + 0.05) / (luminance(drawn.node_attr["fontcolor"]) + 0.05) >= 4.5


def test_a_leafs_name_is_never_cut_short():
    name = "逾期风险很高的年轻租房客户" * 6
    assert name in "".join(texts(weather().named(1, name)))


def test_a_small_trees_png_fills_a_slide():
    width, height = struct.unpack(">II", export(weather(), "png")[16:24])
    assert (1.4 < width / height < 2, height >= 1080) == (True, True)


def test_markup_stays_text():
    odd = ["<18", "18&up", "<b>x</b>", "end\\", "\\N\\l", "&lt;", 'a"]]>', "=1+1"]
    found = texts(tree_of(sample_of({"<i>\\G": odd, "y": odd}), [each_category(0, len(odd))]))
    assert "<i>\\G" in found
    assert all(
        found.count(text) >= 2 and f"{text}: 1" in found for text in odd
    )  # an edge, the legend, a leaf


def luminance(colour):
    channels = [byte / 255 for byte in bytes.fromhex(colour[1:])]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_colour_deepens_with_purity_and_text_stays_legible():
    fills = {int(node): luminance(node.attr["fillcolor"]) for node in graph(weather())}
    assert fills[2] > fills[0] > fills[1]  # 60%, 64% and 100% Yes
    drawn = graph(tree_of(sample_of({"x": [*"abcdefgh"], "y": [*"abcdefgh"]}), [each_category(0, 8)]))
    ink = luminance(drawn.node_attr["fontcolor"])
    assert min((luminance(node.attr["fillcolor"]) + 0.05) / (ink + 0.05) for node in drawn) >= 4.5


def test_empty_leaves_are_folded_away():
    assert graph(tree_of(sample_of({"x": [1, 2], "y": [0, 1]}), [cut(0, 5)])).nodes() == ["0", "1"]


def test_depth_and_unfolded_nodes():
    assert graph(weather(), depth=0).nodes() == ["0"]
    assert {*graph(weather(), depth=1)} == {*"0123"}
    assert {*graph(weather(), unfolded={0, 3})} == {*"012367"}
    assert texts(weather(), depth=1).count("+ 2 leaves folded") == 2


def test_a_large_tree_is_folded_and_says_so():
    tree = balanced(2_000)
    assert len(graph(tree, max_nodes=100)) == 63
    assert any(
        "3,999 nodes" in text and "below depth 5 are folded" in text for text in texts(tree, max_nodes=100)
    )


def test_a_very_wide_split_shows_its_heaviest_branches():
    tree = tree_of(
        sample_of({"x": [f"{i:03}" for i in [*range(600), 599]], "y": [0] * 600 + [1]}),
        [each_category(0, 600)],
    )
    assert {"599", "560 more branches", "560 rows"} <= {*texts(tree)}


def test_a_png_is_bounded_in_pixels():
    picture = export(staircase(200), "png")
    assert picture.startswith(b"\x89PNG")
    assert all(
        500 < size <= most
        for size, most in zip(struct.unpack(">II", picture[16:24]), PNG_PIXELS, strict=True)
    )


def test_layout_is_bounded_in_time():
    with pytest.raises(RulewoodError, match="Drawing the picture was stopped"):
        export(weather(), "png", seconds=0)


def test_chinese_is_legible():
    assert "月收入" in texts(chinese())
    if not subprocess.check_output([program("fc-list"), ":lang=zh-cn"]):
        pytest.skip("No Chinese font is installed")
    text = subprocess.check_output([program("pdftotext"), "-", "-"], input=export(chinese(), "pdf")).decode()
    assert "月收入" in re.sub(r"\s", "", text)


def test_without_a_chinese_font_the_error_says_what_to_install(tmp_path, monkeypatch):
    latin = subprocess.check_output([program("fc-match"), "-f", "%{file}", "DejaVu Sans"], text=True)
    (tmp_path / "latin.ttf").symlink_to(latin)
    config = f"<fontconfig><dir>{tmp_path}</dir><cachedir>{tmp_path}/cache</cachedir></fontconfig>"
    (tmp_path / "fonts.conf").write_text(config)
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    with pytest.raises(RulewoodError, match=r"No font .* “月”.* fonts-noto-cjk"):
        export(chinese(), "png")
    assert "月收入" in texts(chinese())
    assert export(weather(), "png").startswith(b"\x89PNG")


def test_a_missing_library_is_named(tmp_path, monkeypatch):
    (tmp_path / "pygraphviz.py").write_text(
        "raise ImportError('libX11.so.6: cannot open shared object file')"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(RulewoodError, match=r"libX11\.so\.6.*install"):
        export(weather(), "svg")


def test_regression_shows_means():
    tree = tree_of(sample_of({"x": [1, 2], "y": [0.5, 2.5]}), [cut(0, 1.5)])
    assert {"1.5", "0.5", "2.5", "Mean of y, in training"} <= {*texts(tree)}
    assert "2 rows · variance 1" in texts(tree, counts=True)
