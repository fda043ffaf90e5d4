"""The app in Chromium, as one person uses it."""

import re

import pytest
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg

from benchmarks.browser import choose, download, go, upload
from capacitas import ChoquetRanker, load_model, read_capacity, read_table
from capacitas.formats.saved import open_file
from tests.helpers import INPUTS, ROOT, graded_options, mixed_options

pytestmark = pytest.mark.xdist_group("browser")


def downloaded(page, label, folder):
    file = download(page, label)
    file.save_as(path := folder / file.suggested_filename)
    return path


def test_a_deep_link_as_the_first_request_leads_to_a_sample_and_its_heatmap(tab):
    page = tab("/importance")
    expect(page.get_by_text("First upload a table")).to_be_visible()
    page.get_by_text("Go to Data").click()
    page.get_by_role("button", name="CPU").click()
    expect(page.locator("[class*=figure_interactions] .heatmaplayer image").first).to_be_visible()


def test_every_edit_counts_however_quickly_the_next_step_follows(tab, tmp_path):
    X, y = graded_options(0, rows=120)
    (1 - X).assign(grade=y).to_csv(tmp_path / "t.csv", index=False)  # They are truly costs.
    page = tab(figures=False)
    upload(page, tmp_path / "t.csv")
    fit = page.get_by_role("button", name="Fit a model")
    for way, leave in (("cost", fit.click), ("benefit", lambda: go(page, "Fit"))):
        fit.wait_for()
        for name in X:
            choose(page, f"Direction of {name}", way)
        leave()
        expect(page.get_by_text("On rows it has not seen")).to_be_visible()
        go(page, "Export")
        saved = open_file(downloaded(page, "Whole analysis", tmp_path))
        assert [view.direction for view in saved.described.column_views()[:3]] == [way] * 3
        assert set(saved.model.directions.values()) == {"cost"}
        go(page, "Data")


def test_controls_that_were_hidden_come_back_as_they_were(tab, tmp_path):
    page = tab(figures=False)
    upload(page, INPUTS / "suppliers.csv")
    page.get_by_role("button", name="learned, up or down").click()
    page.get_by_test_id("stPopoverBody").get_by_text("medium", exact=True).click()
    levels = page.get_by_test_id("stPopoverBody").get_by_test_id("stButtonGroup")
    for move, result in (("Better", "low.*high.*medium"), ("Worst", "medium.*low.*high")):
        page.get_by_role("button", name=move).click()
        expect(levels).to_contain_text(re.compile(result))
    page.keyboard.press("Escape")
    expect(order := page.get_by_role("button", name="medium < low < high")).to_be_visible()
    page.get_by_text("A case with a ranking of labels").click()
    expect(order).to_have_count(0)
    page.get_by_text("An option with a grade").click()
    expect(order).to_be_visible()
    choose(page, "Role of price", "ignored")
    expect(page.get_by_role("combobox", name="Direction of price")).to_have_count(0)
    choose(page, "Role of price", "criterion")
    expect(page.get_by_role("combobox", name="Direction of price")).to_be_visible()
    go(page, "Fit")
    page.get_by_text("Expert settings").click()
    expect(page.get_by_role("textbox", name="Seed")).to_be_in_viewport(ratio=1)
    page.wait_for_function("!document.getAnimations().length")  # Unfolding closes any list.
    (C := page.get_by_role("textbox", name="Weight of the loss")).fill("5")
    choose(page, "Solver", "Linear programme")
    expect(C).to_have_count(0)
    choose(page, "Solver", "Cutting planes")
    expect(C).to_have_value("5")
    go(page, "Judgements")
    page.get_by_role("tab", name="Type").click()
    page.get_by_label("One statement").fill("Süd > Kilo")
    page.get_by_role("button", name="Fit a model").click()
    expect(page.get_by_text("On rows it has not seen")).to_be_visible()
    go(page, "Export")
    model = open_file(downloaded(page, "Whole analysis", tmp_path)).model
    assert (model.training.C, model.training.statements, model.name_column) == (5, 1, "supplier")
    assert (model.directions["price"], model.scales[2].levels) == (
        "cost",
        ("medium", "low", "high"),
    )


def test_the_main_job_from_an_upload_to_the_exported_capacity(tab, tmp_path):
    X, y = mixed_options(0, rows=300)
    X.assign(grade=y).to_csv(tmp_path / "suppliers.csv", index=False)
    page = tab()
    upload(page, tmp_path / "suppliers.csv")
    choose(page, "Direction of days", "benefit")
    choose(page, "k-additivity", "k = 3")
    page.get_by_role("button", name="Fit a model").click()
    expect(page.get_by_text("On rows it has not seen")).to_be_visible()
    page.get_by_text("How it was solved").click()
    expect(page.get_by_text(re.compile(r"After \d+ cutting plane"))).to_be_visible()
    go(page, "Importance and interaction")
    cells = page.locator("[class*=st-key-figure_interactions] .nsewdrag")
    expect(page.get_by_text("Clear: its sign is sure")).to_be_visible()
    box = cells.bounding_box()
    cell = {"x": box["width"] * 5 / 8, "y": box["height"] / 8}
    cells.hover(position=cell, force=True)
    expect(page.locator(".hovertext")).to_contain_text("price and quality")
    cells.click(position=cell, force=True)
    expect(page.get_by_role("dialog")).to_contain_text("You need both 'quality' and 'price'")
    page.keyboard.press("Escape")
    go(page, "Export")
    expected = ChoquetRanker.auto(k=3, directions={"days": "benefit"}).fit(X, y).capacity_
    assert read_capacity(downloaded(page, "Capacity (CSV)", tmp_path)).mobius() == pytest.approx(
        expected.mobius(), abs=1e-9
    )


def test_polls_of_a_progress_bar_undo_no_page_turn_and_no_download(tab, tmp_path):
    page, file, clicks, polls = tab(figures=False), ROOT / "sample_data" / "cpu.csv", [], []

    def connect(socket):
        server = socket.connect_to_server()

        def pass_on(frame):
            run = (message := BackMsg.FromString(frame)).rerun_script
            if any(widget.trigger_value for widget in run.widget_states.widgets):
                clicks.append(run)
            elif run.is_auto_rerun and clicks[-1].page_script_hash != clicks[0].page_script_hash:
                if not polls:  # A busy browser's still names the page it has left, and its widgets.
                    left = clicks[0].widget_states.widgets
                    run.widget_states.widgets.extend(w for w in left if not w.trigger_value)
                    run.page_script_hash = clicks[0].page_script_hash
                polls.append(run)
            server.send(message.SerializeToString())

        socket.on_message(pass_on)

    def await_polls(count):
        wanted = len(polls) + count
        while len(polls) < wanted:
            expect(page.get_by_role("button", name="Cancel")).to_be_visible()

    page.route_web_socket("**/stream", connect)
    page.reload()
    upload(page, file)
    page.get_by_role("combobox", name="Role of").first.wait_for()
    page.get_by_role("button", name="Fit a model").dblclick()
    expect(page.get_by_text("On rows it has not seen")).to_be_visible()
    go(page, "Compare methods")
    page.get_by_label("Splits").fill("100")
    page.get_by_role("button", name="Compare").click()
    await_polls(3)
    expect(page.locator("h1")).to_contain_text("Compare")
    go(page, "Export")
    for label in ("Model (JSON)", "Ranking (CSV)"):
        (fetched := download(page, label)).save_as(tmp_path / fetched.suggested_filename)
    await_polls(3)  # As over a slow connection, they run before the browser asks for the file.
    assert page.request.get(fetched.url).ok
    page.get_by_role("button", name="Cancel").click()
    scores = load_model(tmp_path / "model.json").decision_function(read_table(file))
    assert scores.tolist() == read_table(tmp_path / "ranking.csv")["score"].tolist()
    go(page, "Data")
    expect(page.get_by_role("button", name="Undo", exact=True)).to_be_disabled()


def test_names_appear_as_typed(tab):
    page = tab(tables=True)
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
    page = tab(figures=False)
    upload(page, tmp_path / "suppliers.xlsx")
    page.get_by_role("button", name="Fit a model").click()
    expect(page.get_by_text("the classic one loses")).to_be_visible()
    go(page, "Export")
    for label in ("Report (HTML)", "Excel scorer", "Model (JSON)"):
        downloaded(page, label, tmp_path)
    assert (tmp_path / "scorer.xlsx").read_bytes().startswith(b"PK")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("[id^=interactions] .heatmaplayer image").first).to_be_visible()

    page = tab(figures=False, tables=True)
    page.get_by_text("Open a saved file").click()
    upload(page, tmp_path / "model.json", "model")
    expect(page.get_by_text("Upload options to score")).to_be_visible()
    upload(page, tmp_path / "next.xlsx", "other")
    expect(page.get_by_text("Of the 20 scored options in next.xlsx")).to_be_visible()
    expect(page.locator("button[aria-label='Download as CSV']")).to_have_css("display", "none")
