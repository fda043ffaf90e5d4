"""Serving a team: many visitors at once, and the manual's proxy."""

import re
import shutil
import time

import pytest
from playwright.sync_api import expect

from benchmarks.browser import CAPACITAS, download, free_port, go, listening, served, upload
from capacitas import load_model
from capacitas.formats.saved import open_file
from capacitas.serving.browsers import COOKIE
from tests.helpers import INPUTS, ROOT, graded_options, needed, with_home

pytestmark = pytest.mark.xdist_group("browser")


def held_by(server):
    _, process, folder = server
    (answer := folder / "held").write_text("")
    print(file=process.stdin, flush=True)
    while not answer.read_text() and process.poll() is None:
        time.sleep(0.1)
    return int(answer.read_text())


def test_eight_visitors_see_only_their_own_data_and_leave_nothing_behind(tab, server, tmp_path):
    pages, cookies = [], []
    for _ in range(8):
        pages.append(page := tab(figures=False))
        cookies.append([cookie for cookie in page.context.cookies() if cookie["name"] == COOKIE])
    for i, page in enumerate(pages):
        X, y = graded_options(i, rows=60 + i, n=2)
        X.add_prefix(f"visitor{i}").assign(**{f"grade (visitor{i})": y}).to_csv(
            tmp_path / "same.csv", index=False
        )
        upload(page, tmp_path / "same.csv")
        page.get_by_role("button", name="Fit a model").wait_for()
    for page in pages:
        page.get_by_role("button", name="Fit a model").dispatch_event("click")
    for i, page in enumerate(pages):
        expect(page.get_by_text("On rows it has not seen")).to_be_visible()
        assert set(re.findall(r"(?<![Aa]bout )\b(?<!,)(\d+) rows", page.inner_text("body"))) == {
            str(60 + i)
        }
        assert set(re.findall(r"visitor\d", page.inner_text("body"))) == {f"visitor{i}"}
    for i, page in list(enumerate(pages))[::7]:
        go(page, "Export")
        page.context.add_cookies(cookies[i])  # They share one window.
        criteria = load_model(download(page, "Model (JSON)").path()).capacity_.criteria
        assert criteria == (f"visitor{i}c0", f"visitor{i}c1")
    assert held_by(server) >= 24
    for page in pages:
        page.close()
    for _ in range(15):
        time.sleep(2)
        if not held_by(server):
            break
    assert held_by(server) == 0


def test_the_manuals_proxy_asks_for_a_password_and_carries_the_app(browser, tmp_path):
    nginx = needed("nginx", shutil.which("nginx") or shutil.which("/usr/sbin/nginx"))
    manual, port = (ROOT / "docs" / "serving.md").read_text("utf-8"), free_port()
    flags = re.search(r"^capacitas (--.*)", manual, re.MULTILINE)[1].split()
    (tmp_path / "users").write_text("analyst:{PLAIN}secret\n")
    with served([*CAPACITAS, *flags], env=with_home(tmp_path / "data")) as (address, _):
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
            expect(page.get_by_role("button", name="Fit a model")).to_be_visible()
            page.reload()
            expect(page.get_by_role("button", name="Fit a model")).to_be_visible()
            expect(page.get_by_text("Kept in memory only")).to_be_visible()
            go(page, "Export")
            assert open_file(download(page, "Whole analysis").path()).description
            assert not (tmp_path / "data").exists()
