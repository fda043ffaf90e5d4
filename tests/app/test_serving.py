"""Servers of their own: with many visitors, behind a proxy, and from a wheel."""

import os
import re
import shutil
import subprocess
import sys
import time
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder
from playwright.sync_api import expect

from benchmarks.browser import CAPACITAS, free_port, go, listening, served, upload
from capacitas import load_model
from tests.helpers import INPUTS, ROOT, graded_options, needed

pytestmark = pytest.mark.xdist_group("browser")
# The command, with a thread that keeps writing down how much of the visitors' data is alive.
WATCHED = """
import gc, pathlib, sys, threading, time
from capacitas.cli.main import run

def watch():
    for _ in sys.stdin:
        kinds = [type(thing).__name__ for thing in gc.get_objects()]
        held = sum(map(kinds.count, ["Description", "Upload", "UploadedFileRec", "ChoquetRanker"]))
        print(f"held: {held}", file=sys.stderr, flush=True)

threading.Thread(target=watch, daemon=True).start()
run(sys.argv[1:])
"""


def held_by(server):
    print(file=server.stdin, flush=True)
    return next(int(line.split()[1]) for line in server.stderr if line.startswith("held:"))


def test_eight_visitors_see_only_their_own_data_and_leave_nothing_behind(window, tmp_path):
    command = [sys.executable, "-c", WATCHED, "--server.disconnectedSessionTTL", "3"]
    with served(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as (address, server):
        pages = [window.new_page() for _ in range(8)]
        for i, page in enumerate(pages):
            X, y = graded_options(i, rows=100 + i)
            (tmp_path / str(i)).mkdir()
            file = tmp_path / str(i) / "same_name.csv"
            X.add_prefix(f"visitor{i}").assign(grade=y).to_csv(file, index=False)
            page.route("**/PlotlyChart*", lambda route: None)  # Eight copies take too long to load.
            page.goto(address)
            upload(page, file)
        buttons = [page.get_by_role("button", name="Fit a model") for page in pages]
        for button in buttons:
            button.wait_for()
        for button in buttons:
            button.dispatch_event("click")
        for i, page in enumerate(pages):
            expect(page.get_by_text("On rows it has not seen")).to_be_visible()
            assert set(re.findall(r"(\d+) rows", page.inner_text("body"))) == {str(100 + i)}
            go(page, "Export")
            with page.expect_download() as download:
                page.get_by_role("button", name="Model (JSON)").click()
            criteria = load_model(download.value.path()).capacity_.criteria
            assert criteria == tuple(f"visitor{i}c{j}" for j in range(3))
        assert held_by(server) >= 24
        for page in pages:
            page.close()
        for _ in range(60):
            if not held_by(server):
                break
            time.sleep(1)
        assert held_by(server) == 0


def test_a_wheel_serves_a_deep_link_and_a_sample_from_another_folder(page, tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    where = "from capacitas.cli.launcher import app_script; print(app_script())"
    found = subprocess.check_output([sys.executable, "-c", where], env=environment, text=True)
    assert found.startswith(str(tmp_path / "site"))
    with served(env=environment, cwd=tmp_path) as (address, _):
        page.goto(f"{address}/importance")
        expect(page.get_by_text("First upload a table")).to_be_visible()
        page.get_by_text("Go to Data").click()
        page.get_by_role("button", name="Mammographic").click()
        expect(page.locator("[class*=figure_interactions] .heatmaplayer image")).to_be_visible()


def test_the_manuals_proxy_asks_for_a_password_and_carries_the_app(browser, tmp_path):
    nginx = needed("nginx", shutil.which("nginx") or shutil.which("/usr/sbin/nginx"))
    manual, port = (ROOT / "docs" / "serving.md").read_text("utf-8"), free_port()
    flags = re.search(r"^capacitas (--.*)", manual, re.MULTILINE)[1].split()
    (tmp_path / "users").write_text("analyst:{PLAIN}secret\n")
    with served([*CAPACITAS, *flags]) as (address, _):
        location = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
        location = location.replace("http://127.0.0.1:8501", address)
        location = location.replace("/etc/nginx/capacitas.htpasswd", str(tmp_path / "users"))
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in kinds)
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ {folders}"
            f"access_log off; server {{ listen 127.0.0.1:{port}; {location} }} }}"
        )
        login = {"username": "analyst", "password": "secret"}
        with (
            listening([nginx, "-e", "stderr", "-c", str(tmp_path / "nginx.conf")], port),
            browser.new_context() as stranger,
            browser.new_context(http_credentials=login) as window,
        ):
            assert stranger.request.get(f"http://127.0.0.1:{port}/capacitas/").status == 401
            page = window.new_page()
            page.goto(f"http://127.0.0.1:{port}/capacitas/")
            upload(page, INPUTS / "suppliers.csv")
            page.get_by_role("button", name="Fit a model").click()
            expect(page.get_by_text("On rows it has not seen")).to_be_visible()
            go(page, "Export")
            with page.expect_download() as download:
                page.get_by_role("button", name="Model (JSON)").click()
            assert "price" in load_model(download.value.path()).capacity_.criteria
