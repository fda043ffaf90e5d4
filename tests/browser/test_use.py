"""The app in Chromium, as one person uses it."""

import json

import pytest
from playwright.sync_api import expect

from benchmarks.browser import go, upload
from capacitas import load_model, read_table
from tests.helpers import INPUTS, ROOT, mixed_options

pytestmark = pytest.mark.xdist_group("browser")


def test_a_deep_link_as_the_first_request_leads_to_a_sample_and_its_heatmap(tab):
    page = tab("/importance")
    expect(page.get_by_text("First upload a table")).to_be_visible()
    page.get_by_text("Go to Data").click()
    page.get_by_role("button", name="CPU").click()
    expect(page.locator("[class*=figure_interactions] .heatmaplayer image")).to_be_visible()


def test_three_quick_edits_to_the_column_table_all_count(tab, tmp_path):
    X, y = mixed_options(0)
    levels = {"risk": ["low", "medium", "high"], "size": ["small", "large"], "ok": ["no", "yes"]}
    texts = {name: (words * 120)[i : i + 120] for i, (name, words) in enumerate(levels.items())}
    X[["price"]].assign(**texts, grade=y).to_csv(tmp_path / "t.csv", index=False)
    page = tab(figures=False)
    upload(page, tmp_path / "t.csv")
    grid = page.locator("[class*=st-key-columns_] .dvn-scroller")
    page.get_by_role("button", name="Fit a model").wait_for()
    expect(page.get_by_test_id("glide-cell-4-1")).to_be_attached()
    grid.click(position={"x": grid.bounding_box()["width"] - 20, "y": 35 * 2.5})
    expect(page.get_by_test_id("glide-cell-4-1")).to_have_attribute("aria-selected", "true")
    for words in levels.values():
        page.keyboard.press("Enter")
        editor = page.locator(".gdg-clip-region textarea")
        editor.fill(" < ".join(words[::-1]))
        editor.press("Enter")
        expect(editor).to_have_count(0)
    page.get_by_role("button", name="Fit a model").click()
    expect(page.get_by_text("On rows it has not seen")).to_be_visible()
    go(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Model (JSON)").click()
    criteria = json.loads(download.value.path().read_text())["model"]["criteria"]
    assert [c["levels"] for c in criteria[1:]] == [words[::-1] for words in levels.values()]


def test_downloads_follow_each_other_while_a_progress_bar_is_polled(tab, tmp_path):
    page, file = tab(figures=False), ROOT / "sample_data" / "cpu.csv"
    upload(page, file)
    page.get_by_role("button", name="Fit a model").dblclick()
    expect(page.get_by_text("On rows it has not seen")).to_be_visible()
    go(page, "Compare methods")
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    go(page, "Export")
    for label in ("Model (JSON)", "Ranking (CSV)"):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    page.wait_for_timeout(1000)  # As over a slow connection.
    assert page.request.get(download.value.url).ok
    page.get_by_role("button", name="Cancel").click()
    scores = load_model(tmp_path / "model.json").decision_function(read_table(file))
    assert scores.tolist() == read_table(tmp_path / "ranking.csv")["score"].tolist()


def test_names_appear_as_typed(tab):
    page = tab()
    upload(page, INPUTS / "suppliers_hostile_names.csv")
    page.get_by_role("button", name="Fit a model").click()
    expect(page.get_by_text("On rows it has not seen")).to_be_visible()
    go(page, "Importance and interaction")
    for name in ("<b>price</b>", "![x](x.png) *on time*", "=1+1"):
        expect(page.locator(".ytick").get_by_text(name, exact=True)).to_have_count(2)
    expect(page.get_by_text("'![x](x.png) *on time*'").first).to_be_visible()
    expect(page.locator("img[src*='x.png']")).to_have_count(0)


def test_from_a_workbook_to_the_report_and_next_quarters_scores(tab, tmp_path):
    X, y = mixed_options(0, rows=300)
    X.assign(grade=y).to_excel(tmp_path / "suppliers.xlsx", index=False)
    mixed_options(1, rows=20)[0].to_excel(tmp_path / "next.xlsx", index=False)
    page = tab()
    upload(page, tmp_path / "suppliers.xlsx")
    page.get_by_role("button", name="Fit a model").click()
    expect(page.get_by_text("interactions help here")).to_be_visible()
    go(page, "Importance and interaction")
    expect(page.locator(".heatmaplayer image")).to_be_visible()
    cells = page.locator("[class*=st-key-figure_interactions] .nsewdrag")
    box = cells.bounding_box()
    cell = {"x": box["width"] * 5 / 8, "y": box["height"] / 8}
    cells.hover(position=cell, force=True)
    expect(page.locator(".hovertext")).to_contain_text("price and quality")
    cells.click(position=cell, force=True)
    expect(page.get_by_role("dialog")).to_contain_text("You need both 'quality' and 'price'")
    page.keyboard.press("Escape")
    go(page, "Export")
    for label in ("Report (HTML)", "Excel scorer", "Model (JSON)"):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    assert (tmp_path / "scorer.xlsx").read_bytes().startswith(b"PK")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".heatmaplayer image")).to_be_visible()

    page = tab(figures=False)
    page.get_by_text("Open a saved file").click()
    upload(page, tmp_path / "model.json", "model")
    expect(page.get_by_text("Upload options to score")).to_be_visible()
    upload(page, tmp_path / "next.xlsx", "other")
    expect(page.get_by_text("Of the 20 scored options in next.xlsx")).to_be_visible()
    expect(page.locator("button[aria-label='Download as CSV']")).to_have_css("display", "none")
