"""Time and memory of what users wait for, at a usual size and at ten times that. Simulated data."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.app import simulated_file, to_heatmap
from benchmarks.browser import chromium, served
from benchmarks.contestants import own_peak_megabytes
from benchmarks.measure import Check, run_parts, seconds, simulated_options, simulated_rankings
from capacitas import ChoquetRanker
from capacitas.label_ranking import AutoLabelRanker

#: Seconds, and peak megabytes with the imports.
Cost = tuple[float, float]


def _of_options(ranker: ChoquetRanker, rows: int) -> Cost:
    return seconds(partial(ranker.fit, *simulated_options(rows, 10))), own_peak_megabytes()


def _of_labels(labels: int, rows: int) -> Cost:
    fit = partial(AutoLabelRanker().fit, *simulated_rankings(rows, labels))
    return seconds(fit), own_peak_megabytes()


def _apart(cost: Callable[[int], Cost], rows: int) -> Cost:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(cost, rows).result()


def _of_app(rows: int) -> Cost:
    """Seconds on the clock, and the server's memory."""
    with served() as (address, server), chromium() as browser, TemporaryDirectory() as folder:
        to_heatmap(browser, address, simulated_file(1_000, Path(folder)))  # This warms it.
        spent = to_heatmap(browser, address, simulated_file(rows, Path(folder)))
        return spent, own_peak_megabytes(server.pid)


def _grows(what: str, cost: Callable[[int], Cost], rows: int) -> list[Check]:
    small, large = cost(rows), cost(10 * rows)
    return [
        (
            f"{what}, {rows:,} to {10 * rows:,} rows",
            f"{before:,.{digits}f} to {after:,.{digits}f} {unit}",
            f"≤ {most} times",
            after <= most * before,
        )
        for before, after, (unit, digits, most) in zip(
            small, large, (("s", 1, 15), ("MB", 0, 10)), strict=True
        )
    ]


def options(folder: Path) -> list[Check]:
    """Ten criteria."""
    automatic, searching = ChoquetRanker.auto(), ChoquetRanker.classic(k="auto", scaling="auto")
    return [
        *_grows("auto()", partial(_apart, partial(_of_options, automatic)), 100_000),
        *_grows("k and scaling auto", partial(_apart, partial(_of_options, searching)), 2_000),
    ]


def labels(folder: Path) -> list[Check]:
    """`AutoLabelRanker`, on eight features."""
    return [
        check
        for count in (6, 100)
        for check in _grows(f"{count} labels", partial(_apart, partial(_of_labels, count)), 1_000)
    ]


def app(folder: Path) -> list[Check]:
    """From an upload of ten criteria to its heatmap."""
    return _grows("Upload to heatmap", _of_app, 100_000)


if __name__ == "__main__":
    run_parts(__doc__, options, labels, app)
