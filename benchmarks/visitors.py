"""Fifty visitors, each with a simulated table: the server's memory once they have left."""

import os
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
from playwright.sync_api import Browser

from benchmarks.browser import CAPACITAS, chromium, served, upload
from benchmarks.measure import report, simulated_options

_ROUNDS, _AT_ONCE, _ROWS, _SECONDS_KEPT = 10, 5, 20_000, 120


def visit(browser: Browser, address: str, folder: Path, sizes: range) -> None:
    """Each visitor has cookies of their own, and uploads a table. The last also fits it."""
    with ExitStack() as windows:
        for rows in sizes:
            X, y = simulated_options(rows, 10)
            table = pd.DataFrame(X.round(4)).add_prefix("c").assign(grade=y)
            table.to_csv(folder / "t.csv", index=False)
            page = windows.enter_context(browser.new_context()).new_page()
            page.set_default_timeout(600_000)
            page.goto(address)
            upload(page, folder / "t.csv")
            page.get_by_role("button", name="Fit a model").wait_for()
        page.get_by_role("button", name="Fit a model").click()
        page.get_by_text("On rows it has not seen").wait_for()


def megabytes(server: psutil.Process) -> float:
    """Resident memory."""
    return float(server.memory_info().rss / 1e6)


def main() -> None:
    command = [*CAPACITAS, "--server.disconnectedSessionTTL", "5"]
    limits = {"CAPACITAS_KEEP_DAYS": "0", "CAPACITAS_KEEP_HOURS": str(_SECONDS_KEPT / 3600)}
    with (
        served(command, env=os.environ | limits) as (address, process),
        chromium() as browser,
        TemporaryDirectory() as folder,
    ):
        server, held = psutil.Process(process.pid), []
        visit(browser, address, Path(folder), range(5_000, 5_001))  # This loads the libraries.
        time.sleep(_SECONDS_KEPT + 10)
        before = megabytes(server)
        for first in range(_ROWS, _ROWS + _ROUNDS * _AT_ONCE, _AT_ONCE):
            visit(browser, address, Path(folder), range(first, first + _AT_ONCE))
            held.append(round(megabytes(server)))
        time.sleep(_SECONDS_KEPT + 10)
        after = megabytes(server)
    print(f"MB before: {before:.0f}; after each round: {held}; once all have expired: {after:.0f}")
    ratio = after / before
    report([("Memory at the end, against the start", f"{ratio:.2f}", "≤ 1.25", ratio <= 1.25)])


if __name__ == "__main__":
    main()
