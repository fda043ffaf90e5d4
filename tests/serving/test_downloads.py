"""A download is made when it is asked for, and only for the browser that it was offered to."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.requests import Request

from capacitas.serving.browsers import COOKIE, browser_of, new_token
from capacitas.serving.downloads import offer, serve
from capacitas.serving.visitors import Limits, Visitors
from capacitas.tables.reader import table_from_file
from tests.helpers import INPUTS

MINE, THEIRS, TAB = new_token(), new_token(), new_token()


@pytest.fixture
def visitors(tmp_path):
    return Visitors(Limits(folder=tmp_path))


@pytest.fixture
def visit(visitors):
    return visitors.visit(browser_of(MINE), is_local=True)


def asked(visitors, address, cookie=MINE):
    headers = [(b"cookie", f"{COOKIE}={cookie}".encode())] if cookie else []
    query = address.partition("?")[2].encode()
    return serve(visitors, Request({"type": "http", "query_string": query, "headers": headers}))


def content_of(response):
    async def read():
        return b"".join([piece async for piece in response.body_iterator])

    with ThreadPoolExecutor() as thread:  # Playwright may be running a loop in this one.
        return thread.submit(asyncio.run, read()).result()


def test_only_the_browser_that_was_offered_a_file_gets_it(visitors, visit):
    address = offer(visit, TAB, "a.csv", lambda: b"mine")
    visitors.visit(browser_of(THEIRS), is_local=True)
    assert content_of(asked(visitors, address)) == b"mine"
    for cookie in (None, THEIRS, TAB, browser_of(MINE)):
        assert asked(visitors, address, cookie).status_code == 404
    assert asked(visitors, address.replace(TAB, browser_of(MINE)), None).status_code == 404


def test_with_cookies_blocked_a_tab_gets_its_file(visitors):
    visit = visitors.visit(TAB, is_local=True, has_cookie=False)
    assert content_of(asked(visitors, offer(visit, TAB, "a.csv", lambda: b"a"), None)) == b"a"


def test_each_tab_gets_what_it_was_last_offered(visitors, visit):
    first = offer(visit, TAB, "a.csv", lambda: b"old")
    second = offer(visit, new_token(), "a.csv", lambda: b"second")
    offer(visit, TAB, "a.csv", lambda: b"new")
    assert [content_of(asked(visitors, one)) for one in (first, second)] == [b"new", b"second"]


def test_a_forgotten_study_has_no_downloads(visitors, visit):
    visit.use_table(table_from_file(INPUTS / "suppliers.csv"))
    address = offer(visit, TAB, "a.csv", bytes)
    visit.forget(visit.identity)
    assert asked(visitors, address).status_code == 404


@pytest.mark.parametrize(
    ("file", "sent_as", "kind"),
    [
        ("ranking.csv", "ranking.csv", "text/csv"),
        ("Süd & a/b.json", "S%C3%BCd%20%26%20a%2Fb.json", "application/json"),
        ("a.capacitas", "a.capacitas", "application/octet-stream"),
    ],
)
def test_a_file_has_its_name_and_its_own_type_whatever_the_system_says(
    visitors, visit, monkeypatch, file, sent_as, kind
):
    monkeypatch.setattr("mimetypes.MimeTypes.guess_type", lambda *_: ("application/excel", None))
    response = asked(visitors, offer(visit, TAB, file, bytes))
    assert response.headers["content-disposition"] == f"attachment; filename*=utf-8''{sent_as}"
    assert response.media_type == kind
