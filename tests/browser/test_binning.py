import csv
import io

from playwright.sync_api import expect

from tests.browser import binning_steps as binning
from tests.browser import steps


def test_a_column_is_binned_shown_and_downloaded(page):
    steps.pick_sample(page, "Age and sex")
    binning.bin_columns(page, "年龄", max_bins=2)
    expect(page.locator("#bin-chart svg")).to_be_visible()
    assert list(binning.bin_table(page)) == ["≤ 36.5", "> 36.5", "missing"]
    rows = list(csv.DictReader(io.StringIO(binning.binned_csv(page).decode("utf-8-sig"))))
    assert len(rows) == 10
    assert all(row["年龄_bin"] == ("≤ 36.5" if float(row["年龄"]) <= 36.5 else "> 36.5") for row in rows)
