"""Rounds of eight visitors, each with a simulated table: the time, and the server's memory."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
from playwright.sync_api import Browser

from benchmarks.browser import CAPACITAS, chromium, served, upload
from benchmarks.measure import report, simulated_options

_ROUNDS, _VISITORS, _ROWS, _SECONDS_KEPT = 3, 8, 50_000, 5


def visit(browser: Browser, address: str, files: list[Path], server: psutil.Process) -> float:
    """Upload and fit in a tab a file, and close the tabs. Returns the megabytes before closing."""
    with browser.new_context() as window:
        window.set_default_timeout(600_000)
        pages = [window.new_page() for _ in files]
        for page, file in zip(pages, files, strict=True):
            page.goto(address)
            upload(page, file)
        for page in pages:
            page.get_by_role("button", name="Fit a model").click()
        for page in pages:
            page.get_by_text("On rows it has not seen").wait_for()
        return megabytes(server)


def megabytes(server: psutil.Process) -> float:
    """Resident memory."""
    return float(server.memory_info().rss / 1e6)


def main() -> None:
    command = [*CAPACITAS, "--server.disconnectedSessionTTL", str(_SECONDS_KEPT)]
    with served(command) as (address, process), chromium() as browser, TemporaryDirectory() as name:
        server, files = psutil.Process(process.pid), []
        for i, rows in enumerate([5_000, *range(_ROWS, _ROWS + _ROUNDS * _VISITORS)]):
            X, y = simulated_options(rows, 10)
            files.append(Path(name) / f"{i}.csv")
            pd.DataFrame(X.round(4)).add_prefix("c").assign(grade=y).to_csv(files[-1], index=False)
        rounds, crowds = [], [files[i : i + _VISITORS] for i in range(1, len(files), _VISITORS)]
        for visitors in (files[:1], *crowds):  # The first loads the libraries.
            start = time.perf_counter()
            during, spent = visit(browser, address, visitors, server), time.perf_counter() - start
            time.sleep(_SECONDS_KEPT + 10)
            rounds.append((len(visitors), spent, during, megabytes(server)))
    table = pd.DataFrame(rounds, columns=["visitors", "seconds", "MB during", "MB after"])
    rise = table[["MB during", "MB after"]][1:] - table["MB after"][0]
    kept = rise["MB after"] / rise["MB during"]
    print(table.round().assign(kept=kept.round(2)))
    worst = kept.max()
    report([("Share of the visitors' memory that is kept", f"{worst:.0%}", "≤ 25%", worst <= 0.25)])


if __name__ == "__main__":
    main()
