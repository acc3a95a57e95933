import io

import pandas as pd
from playwright.sync_api import expect

from tests.browser.steps import downloaded, fit, follow, open_tab, pick_sample, predict, upload
from tests.datasets import frame, path_of


def drop(page, name, text):
    make = "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d }"
    page.dispatch_event("h1", "drop", {"dataTransfer": page.evaluate_handle(make, [name, text])})


def row(page, name):
    return page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=name, exact=True))


def test_a_title_is_extracted_explored_fitted_and_replayed_on_the_raw_file(page):
    upload(page, path_of("titanic.csv"))
    open_tab(page, "Derive")
    page.locator("a", has_text="Extract text").click()
    page.select_option("#id_column", "Name")
    page.fill("#id_pattern", r" ([A-Za-z]+)\.")
    page.fill("#id_name", "Title")
    expect(row(page, "Mr")).to_contain_text("517")
    page.get_by_role("button", name="Add the column").click()
    expect(row(page, "Mr")).to_contain_text("15.7%")
    page.select_option("#pick-name", "Sex")
    expect(row(page, "male")).to_contain_text("18.9%")

    fit(page, "Survived", max_depth=1)
    expect(page.locator("main")).to_contain_text("Title")
    open_tab(page, "Score a file")
    page.set_input_files("input[type=file]", path_of("titanic.csv"))
    page.get_by_role("button", name="Score").click()
    scored = pd.read_csv(io.BytesIO(downloaded(page, page.get_by_role("link", name="Download").first)))
    titles = frame("titanic")["Name"].str.extract(r" ([A-Za-z]+)\.")[0]
    answers = scored["prediction"].groupby(titles).unique().map(list)
    assert answers[["Mr", "Mrs", "Miss", "Master"]].tolist() == [[0], [1], [1], [1]]


def test_a_dropped_file_is_asked_about_and_then_changed_in_the_preview(page):
    drop(page, "visits.csv", "day,city\n03/04/2024,Paris\n05/06/2024,paris\n01/02/2024,Paris\n")
    page.get_by_label("Day first").check()
    page.get_by_role("button", name="Read the file").click()
    expect(page.locator(".question")).to_be_visible()
    open_tab(page, "File")
    expect(row(page, "day")).to_contain_text("2024-04-03")
    page.get_by_role("button", name="Undo the merging").click()
    expect(page.get_by_role("button", name="Merge all that look alike")).to_be_visible()
    page.get_by_label("Type of day").select_option("category")
    page.get_by_role("button", name="Apply the changes").click()
    expect(row(page, "day")).to_contain_text("03/04/2024")


def test_a_file_is_refused_before_sending_or_cancelled_while_sending(page):
    held = []
    page.route("**/upload/", lambda route: held.append(route))
    page.locator("form.drop").evaluate("form => form.dataset.limit = 10")
    drop(page, "large.csv", "a,b\n1,2\n3,4\n")
    expect(page.locator("#messages")).to_contain_text("larger than the limit")
    assert not held
    drop(page, "small.csv", "a\n1\n")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#messages")).to_contain_text("Nothing was kept")
    page.unroute_all()
    drop(page, "paper.csv", "%PDF-1.7")
    expect(page.locator("#messages")).to_contain_text("a PDF document")


def test_columns_are_sorted_found_left_out_and_reordered(page):
    pick_sample(page, "German credit")
    names = page.locator(".screening tbody th a")
    page.get_by_role("link", name="Strength (IV)", exact=True).click()
    expect(names.first).to_have_text("checking_status")
    page.get_by_label("Find a column").fill("other")
    expect(names).to_have_text(["other_payment_plans", "other_parties"])
    page.get_by_label("Tick all on this page").check()
    page.get_by_role("button", name="Leave out of fits").click()
    expect(page.locator(".screening").get_by_text("Left out")).to_have_count(2)

    open_tab(page, "Roles")
    expect(page.get_by_role("checkbox", name="other_parties")).not_to_be_checked()
    row(page, "age").get_by_label("Move to the top").click()
    page.get_by_role("button", name="Save the roles").click()
    expect(names.first).to_have_text("age")


def test_the_line_of_a_rare_overall_rate_is_not_rounded(page, tmp_path):
    (table := tmp_path / "rare.csv").write_text("town,y\n" + "Oslo,no\nBern,no\n" * 248 + "Oslo,yes\n" * 4)
    upload(page, table)
    predict(page, "y")
    follow(page, "town")
    drawn = page.locator("#bars path[stroke-dasharray]").evaluate("line => line.getBBox().y")
    true = page.locator("#bars").evaluate(
        "bars => echarts.getInstanceByDom(bars).convertToPixel({ yAxisIndex: 1 }, 4 / 500)"
    )
    assert abs(drawn - true) <= 1
