"""One server for all these tests. It runs from a wheel, in another folder."""

import os
import subprocess
import sys
import zipfile
from urllib.parse import urlsplit

import pytest
from hatchling.builders.wheel import WheelBuilder
from playwright.sync_api import expect

from benchmarks.browser import chromium, find_chromium, served
from capacitas.serving.browsers import COOKIE
from tests.helpers import ROOT, needed

# The command, with a thread that answers each line by how much of the visitors' data is alive.
WATCHED = """
import gc, sys, threading
from capacitas.cli.launcher import app_script
from capacitas.cli.main import run

def watch():
    for _ in sys.stdin:
        kinds = [type(thing).__name__ for thing in gc.get_objects()]
        watched = "OptionDescription", "Upload", "UploadedFileRec", "ChoquetModel"
        held = sum(map(kinds.count, watched))
        with open("held", "a") as file:
            print(held, file=file)

assert app_script().parent.name == "_app"
threading.Thread(target=watch, daemon=True).start()
run(sys.argv[1:])
"""


@pytest.fixture(scope="session")
def browser():
    needed("chromium", find_chromium())
    expect.set_options(timeout=60_000)
    # One process for all tabs compiles the app's scripts once.
    roomy = "--js-flags=--min-semi-space-size=64 --initial-old-space-size=1000"
    with chromium("--process-per-site", "--force-prefers-reduced-motion", roomy) as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    command = [sys.executable, "-c", WATCHED, "--server.disconnectedSessionTTL", "3"]
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}
    environment |= {"CAPACITAS_FOLDER": str(folder / "kept"), "CAPACITAS_KEEP_HOURS": "0.001"}
    with served(command, cwd=folder, env=environment, stdin=subprocess.PIPE) as (address, process):
        yield address, process, folder


@pytest.fixture(scope="session")
def shared_window(browser, server):
    with browser.new_context(viewport={"width": 1400, "height": 1500}) as window:
        window.set_default_timeout(60_000)
        window.new_page().goto(server[0] + "/_stcore/health")  # Keeps that process alive.
        yield window


@pytest.fixture
def tab(shared_window, server):
    """Opens a page of the app, as a new visitor. None may ask another host for anything."""
    requests = []

    def opened(path="", *, figures=True, tables=False):
        shared_window.clear_cookies(name=COOKIE)  # Open tabs keep the one they connected with.
        page = shared_window.new_page()
        page.on("request", lambda request: requests.append(request.url))
        wanted = {"*/PlotlyChart*": figures, "*/DataFrame*": tables}  # Each takes seconds to load.
        if held := [{"urlPattern": script} for script in wanted if not wanted[script]]:
            shared_window.new_cdp_session(page).send("Fetch.enable", {"patterns": held})
        page.goto(server[0] + path)
        page.locator("h1").wait_for()
        return page

    yield opened
    for page in shared_window.pages[1:]:
        page.close()
    assert {urlsplit(url).hostname for url in requests if url.startswith("http")} == {"127.0.0.1"}
