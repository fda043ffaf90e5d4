"""Work outlasts reloads and restarts, belongs to one browser, and can be forgotten."""

import sys

import pytest
from playwright.sync_api import expect

from benchmarks.browser import choose, download, free_port, go, served, upload
from capacitas import ChoquetRanker
from capacitas.formats.saved import open_file
from capacitas.serving.browsers import COOKIE, browser_of, new_token
from tests.helpers import INPUTS, ROOT, graded_options, with_home

pytestmark = pytest.mark.xdist_group("browser")
MEASURED, START = "On rows it has not seen", "Or try a sample"
# The command, whose downloads take until the file "go" is there, and then fail if it is empty.
SLOW = """
import pathlib, sys, time
from capacitas.cli.main import run
from capacitas.serving import downloads

go = pathlib.Path(sys.argv[1], "go")  # Streamlit replaces the arguments.

def offer(visit, tab, file, make, offer=downloads.offer):
    def slowly():
        while not go.exists():
            time.sleep(0.1)
        assert go.stat().st_size
        return make()

    return offer(visit, tab, file, slowly)

downloads.offer = offer
run(sys.argv[2:])
"""


def box(page, label):
    return page.get_by_role("combobox", name=label)


def edit(page, label, option):
    choose(page, label, option)
    expect(page.get_by_role("button", name=f"Undo the {label.split()[0]}")).to_be_enabled()


def cookie_of(window):
    return next(cookie for cookie in window.cookies() if cookie["name"] == COOKIE)


def test_a_reload_and_a_second_tab_have_the_study_and_its_running_work(tab, server):
    page = tab(figures=False)
    upload(page, ROOT / "sample_data" / "cpu.csv")
    page.get_by_role("button", name="Fit a model").click()
    page.reload()
    go(page, "Fit")
    expect(page.get_by_text(MEASURED)).to_be_visible()
    go(page, "Compare methods")
    page.get_by_label("Splits").fill("100")
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Cancel").click()
    other = page.context.new_page()
    other.goto(f"{server[0]}/ranking")
    expect(other.get_by_text("Model for cpu.csv")).to_be_visible()
    assert other.url == f"{server[0]}/ranking"


def test_two_tabs_add_up_their_edits_and_none_hits_another_table(tab, server):
    first = tab(figures=False)
    upload(first, INPUTS / "suppliers.csv")
    box(first, "Role of price").wait_for()
    second = first.context.new_page()
    second.goto(server[0])
    box(second, "Role of price").wait_for()
    edit(first, "Direction of price", "benefit")
    edit(second, "Role of on_time", "ignored")
    expect(box(second, "Direction of price")).to_have_value("benefit: more is better")
    first.reload()
    expect(box(first, "Role of on_time")).to_have_value("ignored")
    first.get_by_text("Load another table").click()
    upload(first, INPUTS / "quarter.csv")
    box(first, "Role of CO2").wait_for()
    second.get_by_role("button", name="Undo the role").click()
    expect(second.get_by_text("Another tab has closed or replaced")).to_be_visible()
    expect(box(second, "Role of CO2")).to_have_value("criterion")


def test_no_cookie_but_its_own_reaches_a_study_and_forget_deletes_it(tab, browser, server):
    page = tab(figures=False)
    upload(page, INPUTS / "suppliers.csv")
    expect(page.get_by_text("Saved on this computer")).to_be_visible()
    mine = cookie_of(page.context)
    assert (mine["httpOnly"], mine["sameSite"]) == (True, "Lax")
    assert COOKIE not in page.evaluate("document.cookie")
    kept = server[2] / "kept" / browser_of(mine["value"])
    (study,) = (folder for folder in kept.iterdir() if folder.is_dir())
    go(page, "Export")
    file = download(page, "Whole analysis").url
    with browser.new_context() as window:
        stranger = window.new_page()
        for value in (None, new_token(), kept.name, f"../{kept.name}", mine["value"][:-1]):
            window.add_cookies([mine | {"value": value}] if value else [])
            stranger.goto(f"{server[0]}/?study={study.name}")
            expect(stranger.get_by_text(START)).to_be_visible()
            assert "suppliers.csv" not in stranger.inner_text("body")
            assert stranger.request.get(file).status == 404
    assert page.request.get(file).ok
    go(page, "Fit")
    page.get_by_role("button", name="Forget").click()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text(START)).to_be_visible()
    page.reload()
    expect(page.get_by_text(START)).to_be_visible()
    assert "suppliers.csv" not in page.inner_text("body") and not kept.exists()
    assert page.request.get(file).status == 404


def test_an_opened_model_keeps_its_scored_file_and_answers_through_a_restart(browser, tmp_path):
    port, home = free_port(), with_home(tmp_path)
    X, y = graded_options(0, rows=60)
    ChoquetRanker.classic(k=1, C=10).fit(X, y).save(tmp_path / "model.json")
    X.rename(columns={"c0": "first"}).to_csv(tmp_path / "later.csv", index=False)
    with browser.new_context(viewport={"width": 1400, "height": 1600}) as window:
        page = window.new_page()
        with served(port=port, env=home) as (address, _):
            page.goto(address)
            upload(page, tmp_path / "model.json")
            upload(page, tmp_path / "later.csv", "other")
            choose(page, "Which column is", "first")
            expect(page.get_by_role("link", name="This table (CSV)")).to_be_visible()
            expect(page.get_by_text("Saved on this computer")).to_be_visible()
        with served(port=port, env=home):
            page.goto(f"{address}/ranking")
            expect(box(page, "Which column is")).to_have_value("first")
            expect(page.get_by_role("link", name="This table (CSV)")).to_be_visible()


def test_a_slow_download_begins_at_once_and_arrives_whole_or_fails(browser, tmp_path):
    command = [sys.executable, "-c", SLOW, str(tmp_path)]
    with served(command) as (address, _), browser.new_context() as window:
        (page := window.new_page()).goto(address)
        upload(page, INPUTS / "suppliers.csv")
        page.get_by_role("button", name="Fit a model").wait_for()
        go(page, "Export")
        slow = download(page, "Whole analysis")
        (tmp_path / "later").write_text("on")
        (tmp_path / "later").rename(tmp_path / "go")
        assert slow.suggested_filename == "analysis.capacitas"
        assert open_file(slow.path()).described.table.title == "suppliers.csv"
        (tmp_path / "go").write_text("")
        assert download(page, "Whole analysis").failure()


def test_a_study_comes_back_after_the_server_is_killed(browser, tmp_path):
    port, home = free_port(), with_home(tmp_path)
    # Tall, since scrolling to a list that is just opening closes it.
    with browser.new_context(viewport={"width": 1400, "height": 1600}) as window:
        page = window.new_page()
        with served(port=port, env=home) as (address, _):
            page.goto(address)
            upload(page, INPUTS / "suppliers.csv")
            edit(page, "Role of on_time", "ignored")
            page.get_by_role("button", name="Fit a model").click()
            accuracy = page.get_by_text(MEASURED).inner_text(timeout=60_000)
        files = list(next(tmp_path.rglob("studies")).rglob("*"))
        assert files and not [path for path in files if path.stat().st_mode & 0o077]
        with served(port=port, env=home):
            page.goto(f"{address}/fit")
            expect(page.get_by_text(MEASURED)).to_have_text(accuracy)
            page.get_by_role("button", name="Close", exact=True).click()
            page.get_by_role("button", name="suppliers.csv").click()
            expect(box(page, "Role of on_time")).to_have_value("ignored")
