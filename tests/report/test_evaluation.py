import csv
import shutil

import pytest
from playwright.sync_api import sync_playwright

import texsight as ts

HOSTILE = '<img src=x onerror=alert(1)>" {{ 7 }} & $x^{$ \x01ü'


def test_the_report_shows_its_plots_and_text_stays_text(tmp_path):
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    table, report = tmp_path / "private" / "ratings.csv", tmp_path / "report.html"
    table.parent.mkdir()
    rows = [[f"item {i}", ["a", HOSTILE][i % 2], i + 9 * (i == 4), i] for i in range(12)]
    with table.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["name", "kind", "mos", HOSTILE], *rows, ["gap", "a", "", 1]])
    ts.evaluate_table(table, by="kind", report=report)

    with sync_playwright() as playwright:
        page, noticed = playwright.chromium.launch(executable_path=chromium).new_page(), []
        for event in ("request", "console", "dialog"):
            page.on(event, lambda what: noticed.append(getattr(what, "url", what)))
        page.goto(report.as_uri())
        assert page.locator("article h2").all_text_contents() == [HOSTILE]
        assert page.locator("article tbody th").first.text_content() == "item 4"
        assert page.locator("#groups tbody tr").count() == 2
        assert page.locator("#notes li").text_content().startswith("ratings.csv, row 14: left out")
        widths = page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)")
        assert [width > 300 for width in widths] == [True, True]
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert noticed == [report.as_uri()]
