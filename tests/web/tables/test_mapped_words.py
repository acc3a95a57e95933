"""A mapped target's classes are the app's own words, so a Chinese reader meets them in Chinese."""

from django.urls import reverse

from tests.core.swap.test_swap import applications
from tests.web.test_languages import Words
from trees.core.data.roles import Roles
from trees.services.tables.roles import set_roles
from trees.views.tabs import MODEL_TABS, TABLE_TABS


def test_no_tab_shows_them_in_english(owner, add_table, work, settings):
    table = add_table(applications(rows=1200)[["x", "y", "loan", "bad"]].round(2).to_csv(index=False))
    set_roles(table, Roles.of(target="bad", event_when="bad = 1", amount="loan"))
    owner.cookies[settings.LANGUAGE_COOKIE_NAME] = "zh-hans"
    urls = [reverse(page.route, args=[table.pk]) for _title, pages in TABLE_TABS for page in pages]
    for goal in ("tree", "bins", "policy", "scorecard"):
        owner.post(reverse("start_goal", args=[table.pk]), {"goal": goal})
        model = work().model
        shown = (page for _title, pages in MODEL_TABS for page in pages if page.suits(model.latest, True))
        urls += [reverse(page.route, args=[model.pk]) for page in shown]
        urls += [reverse("node", args=[model.pk, 0])] if goal == "tree" else []
    assert [url for url in urls if "event" in Words(owner.get(url, follow=True).text).found] == []
