import pytest
from django.urls import reverse

from trees.core.export import FORMATS


@pytest.fixture
def play(add_table, fit_tree):
    return fit_tree(add_table("play_ball"), algorithm="id3")


def fetched(client, model, format, **query):
    return client.get(reverse("export_file", args=[model.pk, format]), query).getvalue().decode()


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_has_a_preview(viewer, play, format):
    preview = viewer.get(reverse("export", args=[play.pk]), {"format": format}).context["preview"]
    assert preview.get("picture") or preview.get("sheets") or "Outlook" in preview["text"]


def test_the_preview_is_the_download(viewer, play):
    options = {"dialect": "mysql", "table": "risk.客户"}
    preview = viewer.get(reverse("export", args=[play.pk]), options).context["preview"]["text"]
    assert "FROM `risk`.`客户`" in preview
    assert fetched(viewer, play, "sql", **options) == preview


def test_a_picture_is_folded_as_asked(viewer, play):
    assert "Humidity" in fetched(viewer, play, "dot")
    assert "High" not in fetched(viewer, play, "dot", depth=1)
    assert "Sunny" not in fetched(viewer, play, "dot", unfolded="")
    only_rain = fetched(viewer, play, "dot", unfolded="0,2")
    assert ("Strong" in only_rain, "High" in only_rain) == (True, False)


@pytest.mark.parametrize("query", [{"dialect": "oracle"}, {"unfolded": "1,x"}, {"depth": "-1"}])
def test_a_bad_option_is_refused(viewer, play, query):
    assert viewer.get(reverse("export_file", args=[play.pk, "sql"]), query).status_code == 400
    assert viewer.get(reverse("export", args=[play.pk]), query).context["preview"]["error"]
