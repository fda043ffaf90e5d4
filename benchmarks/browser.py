"""A server on loopback and a headless Chromium, for the benchmarks and the tests of the app."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser, Download, Page, sync_playwright

_QUIET = "--disable-background-networking --disable-component-update --disable-sync --no-first-run"
CAPACITAS = (sys.executable, "-m", "capacitas")


def free_port() -> int:
    """A port on loopback that nothing listens on."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def listening(command: Sequence[str], port: int, **how: Any) -> Iterator[subprocess.Popen[str]]:
    """A process, from when it answers on its port. ``how`` goes to `subprocess.Popen`."""
    with subprocess.Popen(command, text=True, **how) as process:
        try:
            while not _answers(port):
                if process.poll() is not None:
                    raise RuntimeError(f"The server did not start: {command}")
                time.sleep(0.1)
            yield process
        finally:
            process.kill()


@contextmanager
def served(
    command: Sequence[str] = CAPACITAS, port: int = 0, **how: Any
) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """The address and the process of an app of its own.

    Unless an ``env`` is given, it keeps its studies in a temporary folder.
    """
    port = port or free_port()
    flags = f"--server.address 127.0.0.1 --server.port {port} --server.headless true".split()
    with TemporaryDirectory() as folder:
        how.setdefault("env", os.environ | {"CAPACITAS_FOLDER": folder})
        with listening([*command, *flags], port, stdout=subprocess.DEVNULL, **how) as process:
            yield f"http://127.0.0.1:{port}", process


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def find_chromium() -> str | None:
    """The browser's path, if it is on PATH."""
    names = "chromium", "chromium-browser", "google-chrome"
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium(*more_flags: str) -> Iterator[Browser]:
    """A browser that asks no other host for anything by itself."""
    flags = [*_QUIET.split(), "--disable-gpu"]  # Drawing is quicker than on an emulated one.
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=find_chromium(), args=[*flags, *more_flags])


def go(page: Page, title: str) -> None:
    """Choose a page from the menu."""
    page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()


def upload(page: Page, path: Path, slot: str = "data") -> None:
    """Give a file to an uploader."""
    page.locator(f".st-key-{slot}_file input[type=file]:enabled").set_input_files(path)


def download(page: Page, label: str) -> Download:
    """Click on a download, and return when it has begun."""
    with page.expect_download() as begun:
        page.get_by_role("link", name=label).click()
    return begun.value


def choose(page: Page, label: str, option: str) -> None:
    """Pick from a list that is in view: scrolling would close it."""
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()
