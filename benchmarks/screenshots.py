"""Follows the walk-throughs in docs/start, and retakes the pictures in docs/images.

python -m benchmarks.screenshots [analyst jury market research] [--app INSTALLED_CAPACITAS]
"""

import argparse
import io
import re
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.browser import CAPACITAS, choose, chromium, download, go, served, upload

ROOT = Path(__file__).resolve().parents[1]
_MARGIN = 12


def settle(page: Page) -> None:
    """Wait until no work is under way, and the page is drawn."""
    for _ in range(2):
        page.wait_for_timeout(700)
        page.get_by_role("button", name="Cancel").wait_for(state="detached")
        page.locator("[data-test-script-state=notRunning]").wait_for()


def click(page: Page, label: str, role: str = "button") -> None:
    """A button, or with a ``role`` a tab or a menu's link, or with "text" any label."""
    if role == "link":
        go(page, label)
    elif role == "text":
        page.get_by_text(label, exact=True).click()
    else:
        name = re.compile(f"{re.escape(label)}$")  # An icon's name may come first.
        page.get_by_role("tab" if role == "tab" else "button", name=name).click()
    settle(page)


def enter(page: Page, label: str, value: object) -> None:
    """Type into the first field with this label."""
    field = page.get_by_label(label, exact=True).first
    field.fill(str(value))
    field.press("Enter")
    settle(page)


def fetch(page: Page, *labels: str) -> None:
    """Download these files."""
    for label in labels:
        print(f"{label}: {download(page, label).path().stat().st_size:,} bytes")


def shoot(page: Page, name: str, top: str, bottom: str = ".js-plotly-plot") -> None:
    """The page from the words ``top`` down to the first element that ``bottom`` selects."""
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur()")
    settle(page)
    main = page.get_by_test_id("stMain")
    ends = main.locator(".stVerticalBlock"), main.get_by_text(top), main.locator(bottom)
    column, first, last = (end.locator("visible=true").first.bounding_box() for end in ends)
    assert column and first and last
    left, right = column["x"] - _MARGIN, column["x"] + column["width"] + _MARGIN
    box = left, first["y"] - _MARGIN, right, last["y"] + last["height"] + _MARGIN
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB").crop(box)
    picture = picture.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    picture.save(ROOT / "docs" / "images" / f"{name}.png", optimize=True)


def analyst(page: Page) -> None:
    click(page, "Simulated coffee")
    click(page, "How each criterion counts", "tab")
    click(page, "Fit", "link")
    shoot(page, "fit", "Model for")
    click(page, "Explain", "link")
    shoot(page, "reasons", "Option A")
    click(page, "A against B", "tab")
    click(page, "How firm is the winner", "tab")
    click(page, "Reliability", "link")
    click(page, "What to accept", "tab")
    click(page, "At the least cost", "text")
    enter(page, "Cost of accepting a bad one", 5)
    enter(page, "Cost of a review (0: no reviews)", 0.3)
    shoot(page, "rule", "Accept options", ".stDataFrame")
    click(page, "Export", "link")
    enter(page, "Table to score", "lots")
    fetch(page, "Report (HTML)", "Excel scorer", "SQL", "Model (JSON)")
    click(page, "Ranking", "link")
    click(page, "Score another file", "tab")
    upload(page, ROOT / "sample_data" / "simulated_coffee.csv", "other")
    click(page, "Check the model", "tab")
    shoot(page, "check", "Check the model")


def jury(page: Page) -> None:
    click(page, "Simulated jury")
    enter(page, "How many are to be funded", 12)
    shoot(page, "standings", "How many are to be funded", ".stDataFrame")
    click(page, "What depended on who judged", "tab")
    click(page, "Letters in place of the judges' names", "text")
    click(page, "The judges", "tab")
    shoot(page, "judges", "What depended on who judged")
    fetch(page, "Report (HTML)", "Standings (CSV)")


def market(page: Page) -> None:
    click(page, "Simulated bikes")
    click(page, "What a step is worth", "tab")
    shoot(page, "worth", "Money is")
    click(page, "Traits and segments", "tab")
    fetch(page, "Personal tastes (CSV)")
    click(page, "Simulator", "link")
    enter(page, "Its name", "Launch")
    enter(page, "price", 1500)
    enter(page, "range (km)", 100)
    shoot(page, "simulator", "Its name")
    click(page, "Export", "link")
    fetch(page, "Report (HTML)", "Tables (Excel)")
    click(page, "Close")
    click(page, "Simulated survey")
    click(page, "Overview", "link")
    choose(page, "Split by", "age")
    settle(page)
    click(page, "Classes", "link")
    click(page, "Export", "link")
    fetch(page, "Report (HTML)")


def research(page: Page) -> None:
    click(page, "Car evaluation")
    click(page, "How sure is this?")
    shoot(page, "intervals", "What matters and goes together", ".js-plotly-plot:has(.heatmaplayer)")
    click(page, "Compare methods", "link")
    enter(page, "Splits", 5)
    enter(page, "Largest k", 2)
    click(page, "Compare")
    shoot(page, "comparison", "Largest k", ".stDataFrame")
    click(page, "Export", "link")
    fetch(page, "kappalab (R)", "Scales (CSV)", "Python script")


def main() -> None:
    walks = {walk.__name__: walk for walk in (analyst, jury, market, research)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("walks", nargs="*", default=list(walks))
    parser.add_argument("--app", nargs=1, default=CAPACITAS)
    asked = parser.parse_args()
    with served(asked.app) as (address, _), chromium() as browser:
        for name in asked.walks:
            with browser.new_page(viewport={"width": 1340, "height": 1800}) as page:
                page.set_default_timeout(300_000)
                page.goto(address)
                walks[name](page)


if __name__ == "__main__":
    main()
