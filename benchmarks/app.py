"""How quickly the app answers in headless Chromium, with simulated tables. Needs the test extra."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Page

from benchmarks.browser import chromium, served, upload
from benchmarks.measure import Check, report, simulated_options

_PAGES = (
    *("Data", "Judgements", "Fit", "Importance and interaction", "Ranking", "Explain"),
    *("Reliability", "Compare methods", "Export"),
)
_LABEL_PAGES = (
    *("Data", "Overview", "Classes", "Fit and compare", "What drives each label", "Predictions"),
    *("Reliability", "Export"),
)
_OPEN_TAB = "[role=tabpanel]:not([hidden], [inert]) .stElementContainer"
_SHOWN = """([selector, text]) => document.querySelector('[data-test-script-state=notRunning]')
    && [...document.querySelectorAll(selector)].some(node => node.innerText.includes(text))"""


def wait(page: Page, act: Callable[[], object], selector: str, text: str) -> float:
    """Seconds from an action until the script has run and the page shows this text."""
    start = time.perf_counter()
    act()
    page.wait_for_function(_SHOWN, arg=[selector, text], timeout=300_000)
    spent = time.perf_counter() - start
    time.sleep(1)  # As a reader would, which lets figures finish drawing.
    return spent


def simulated_file(rows: int, folder: Path) -> Path:
    """A CSV of ten criteria and a grade."""
    X, y = simulated_options(rows, 10)
    pd.DataFrame(X.round(4)).add_prefix("c").assign(grade=y).to_csv(folder / "t.csv", index=False)
    return folder / "t.csv"


def tour(browser: Browser, address: str, rows: int, folder: Path) -> pd.Series:
    """Upload and fit, visit each page and tab twice, and move a slider."""
    file = simulated_file(rows, folder)
    page = browser.new_page(viewport={"width": 1400, "height": 1000})
    times = {"first page": wait(page, partial(page.goto, address), "h3", "Or try a sample")}
    times["upload"] = wait(page, partial(upload, page, file), "button", "Fit a model")
    fit = page.get_by_role("button", name="Fit a model").click
    start = time.perf_counter()
    fit()
    page.locator(".st-key-scrolls_overview .heatmaplayer image").first.wait_for(timeout=300_000)
    times["fit, to its heatmap"] = time.perf_counter() - start
    wait(page, lambda: None, "li", "On rows it has not seen")
    times["fit and held-out accuracy"] = time.perf_counter() - start - 1
    times |= _visits(page, _PAGES)
    menu = page.get_by_test_id("stSidebarNav")
    wait(page, menu.get_by_text("Reliability", exact=True).click, "p", "What to review")
    wait(page, page.get_by_role("tab", name="What to review").click, "p", "the 20% of pairs")
    nudge = partial(page.get_by_role("slider").last.press, "ArrowRight")
    moves = [wait(page, nudge, "p", f"the {share}% of pairs") for share in (21, 22, 23)]
    times |= {"slider": float(np.median(moves))} | _edits(page, "c0")
    page.close()
    return pd.Series(times, name=f"{rows:,} rows")


def survey_tour(browser: Browser, address: str, rows: int, folder: Path) -> pd.Series:
    """The same for people of two tastes, with five features, who rank six labels."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 5)).round(3)
    worths = np.sign(X[:, :1]) * random.normal(size=6) + X @ random.normal(0, 0.3, (5, 6))
    places = (-worths - random.gumbel(size=worths.shape)).argsort().argsort() + 1
    ranks = pd.DataFrame(places, columns=[*"ABCDEF"]).add_prefix("rank_")
    pd.DataFrame(X).add_prefix("c").join(ranks).to_csv(file := folder / "s.csv", index=False)
    page = browser.new_page(viewport={"width": 1400, "height": 1000})
    wait(page, partial(page.goto, address), "h3", "Or try a sample")
    times = {"upload": wait(page, partial(upload, page, file), "button", "Fit a model")}
    fit = page.get_by_role("button", name="Fit a model").click
    times["fit and held-out accuracy"] = wait(page, fit, "a", "See its predictions")
    times |= _visits(page, _LABEL_PAGES) | _edits(page, "c0")
    page.close()
    return pd.Series(times, name=f"{rows:,} people")


def _visits(page: Page, titles: Sequence[str]) -> dict[str, float]:
    menu, times = page.get_by_test_id("stSidebarNav"), {}
    for visit in ("first visit", "switch"):
        for title in titles:
            link = partial(menu.get_by_text(title, exact=True).dispatch_event, "click")
            times[f"{visit}: {title}"] = wait(page, link, "h1", title)
            for tab in page.get_by_role("tab", selected=False).all_inner_texts():
                click = partial(page.get_by_role("tab", name=tab).dispatch_event, "click")
                times[f"{visit}: {tab}"] = wait(page, click, _OPEN_TAB, "")
    return times


def _edits(page: Page, column: str) -> dict[str, float]:
    """Ignore a column, and take that back."""
    link = page.get_by_test_id("stSidebarNav").get_by_text("Data", exact=True)
    wait(page, link.click, "h1", "Data")
    box = page.get_by_role("combobox", name=f"Role of {column}")
    wait(page, box.scroll_into_view_if_needed, "h1", "Data")
    wait(page, box.click, "[role=option]", "ignored")
    pick = partial(page.get_by_role("option", name="ignored").dispatch_event, "click")
    times = {"edit: role": wait(page, pick, "button", "Undo the role")}
    undo = partial(page.get_by_role("button", name="Undo the role").dispatch_event, "click")
    return times | {"edit: undo": wait(page, undo, ".st-key-undo button:disabled", "Undo")}


def to_heatmap(browser: Browser, address: str, file: Path) -> float:
    """Seconds from an upload to its heatmap."""
    page = browser.new_page(viewport={"width": 1400, "height": 1000})
    wait(page, partial(page.goto, address), "h3", "Or try a sample")
    start = time.perf_counter()
    upload(page, file)
    page.get_by_role("button", name="Fit a model").click(timeout=300_000)
    page.locator(".stMain .heatmaplayer image:visible").first.wait_for(timeout=300_000)
    spent = time.perf_counter() - start
    page.get_by_role("button", name="Skip measuring").click()  # Or it would slow the next round.
    page.close()
    return spent


def sample_to_heatmap(browser: Browser, address: str) -> float:
    """After two seconds on the first page, in which the browser loads Plotly."""
    page = browser.new_page(viewport={"width": 1400, "height": 1000})
    wait(page, partial(page.goto, address), "h3", "Or try a sample")
    time.sleep(1)
    start = time.perf_counter()
    page.get_by_role("button", name="Car evaluation").click()
    page.locator(".stMain .heatmaplayer image:visible").first.wait_for()
    return time.perf_counter() - start


def main() -> None:
    with served() as (address, _), chromium() as browser, TemporaryDirectory() as folder:
        tour(browser, address, 300, Path(folder))  # This warms the server.
        times = pd.concat(
            [tour(browser, address, n, Path(folder)) for n in (5_000, 50_000)], axis=1
        )
        surveys = survey_tour(browser, address, 5_000, Path(folder))
        one_click = sample_to_heatmap(browser, address)
    print(times.round(2), surveys.round(2), sep="\n")
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "capacitas", "--help"], check=True, capture_output=True)
    figures = {
        "capacitas --help": (time.perf_counter() - start, 0.3),
        "First page": (times.loc["first page"].to_numpy().max(), 2.0),
        "Slowest page switch": (times.loc[[f"switch: {p}" for p in _PAGES]].to_numpy().max(), 0.5),
        "Slowest click, 5,000 rows": (times.filter(like=": ", axis=0).iloc[:, 0].max(), 1.0),
        "Slowest click, 5,000 people": (surveys.filter(like=": ").max(), 1.0),
        "From a sample to its heatmap": (one_click, 3.0),
        "Slider": (times.loc["slider"].to_numpy().max(), 0.5),
    }
    checks: list[Check] = [
        (what, f"{spent:.2f} s", f"≤ {most} s", spent <= most)
        for what, (spent, most) in figures.items()
    ]
    report(checks)


if __name__ == "__main__":
    main()
