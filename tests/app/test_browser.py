"""The app in Chromium, served by the ``capacitas`` command from another folder."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

import pytest
from playwright.sync_api import expect, sync_playwright

from capacitas import load_model, read_table
from tests.helpers import INPUTS, ROOT, mixed_options

pytestmark = pytest.mark.xdist_group("browser")
QUIET = "--disable-background-networking --disable-component-update --disable-sync --no-first-run"


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if (path := next(found, None)) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no chromium on PATH.")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET.split())


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = f"--server.address 127.0.0.1 --server.port {port} --server.headless true".split()
    command = [sys.executable, "-m", "capacitas", *flags]
    server = subprocess.Popen(command, cwd=tmp_path_factory.mktemp("elsewhere"))
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(600):
            try:
                direct.open(f"http://127.0.0.1:{port}/_stcore/health", timeout=5)
                break
            except OSError:
                assert server.poll() is None, "The server did not start."
                time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


@pytest.fixture
def page(browser, address):
    page = browser.new_page(viewport={"width": 1400, "height": 1200})
    page.set_default_timeout(60_000)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    yield page
    page.close()
    assert not [url for url in requests if url.startswith("http") and not url.startswith(address)]


def go(page, title):
    page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()


def upload(page, path):
    page.locator("input[type=file]").first.set_input_files(path)


def test_a_deep_link_says_what_comes_first(page, address):
    page.goto(f"{address}/importance")
    expect(page.get_by_text("First upload a table")).to_be_visible()


def test_upload_fit_see_the_heatmap_and_download_the_model(page, address, tmp_path):
    cars = ROOT / "sample_data" / "car_evaluation.csv"
    page.goto(address)
    upload(page, cars)
    page.get_by_role("button", name="Fit a model").click()
    expect(page.get_by_text("interactions help here")).to_be_visible()
    go(page, "Importance and interaction")
    expect(page.locator(".heatmaplayer image")).to_be_visible()
    go(page, "Export")
    for label in ("Model (JSON)", "Ranking (CSV)"):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    scores = load_model(tmp_path / "model.json").decision_function(read_table(cars))
    assert scores.tolist() == read_table(tmp_path / "ranking.csv")["score"].tolist()


def test_names_appear_as_typed(page, address):
    page.goto(address)
    upload(page, INPUTS / "suppliers_hostile_names.csv")
    page.get_by_role("button", name="Fit a model").click()
    expect(page.get_by_text("On rows it has not seen")).to_be_visible()
    go(page, "Importance and interaction")
    for name in ("<b>price</b>", "![x](x.png) *on time*", "=1+1"):
        expect(page.locator(".ytick").get_by_text(name, exact=True)).to_have_count(2)
    expect(page.get_by_text("'![x](x.png) *on time*'").first).to_be_visible()
    expect(page.locator("img[src*='x.png']")).to_have_count(0)


def test_from_a_workbook_to_the_report_and_next_quarters_scores(page, address, tmp_path):
    X, y = mixed_options(0, rows=300)
    X.assign(grade=y).to_excel(tmp_path / "suppliers.xlsx", index=False)
    mixed_options(1, rows=20)[0].to_excel(tmp_path / "next.xlsx", index=False)
    page.goto(address)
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

    page.goto(address)
    page.get_by_text("Open a saved file").click()
    page.locator(".st-key-model_file input[type=file]").set_input_files(tmp_path / "model.json")
    expect(page.get_by_text("Upload options to score")).to_be_visible()
    upload(page, tmp_path / "next.xlsx")
    expect(page.get_by_text("Of the 20 scored options in next.xlsx")).to_be_visible()
    expect(page.locator("button[aria-label='Download as CSV']")).to_have_css("display", "none")
