import asyncio
from concurrent.futures import ThreadPoolExecutor
from http.cookies import SimpleCookie

import pytest
from starlette.responses import PlainTextResponse

from capacitas.serving.browsers import COOKIE, BrowserCookie, browser_of, is_local, new_token

PAGE = {"accept": "text/html"}


def test_only_a_token_of_ours_names_a_browser_and_the_name_does_not_give_it_away():
    name = browser_of(token := new_token())
    assert name.isalnum() and name not in token and name != browser_of(new_token())
    for made_up in (None, "", "1", "../x", name, token[:-1], token.upper(), "\ud800" * 73):
        assert browser_of(made_up) is None


@pytest.mark.parametrize(
    ("host", "peer", "more", "expected"),
    [
        ("localhost:8501", None, {}, True),
        ("127.0.0.1:8501", "127.0.0.1", {}, True),
        ("[::1]:8501", "::ffff:127.0.0.1", {}, True),
        ("localhost:8501", "192.0.2.7", {}, False),
        ("192.0.2.1:8501", None, {}, False),
        ("localhost.example.org", None, {}, False),
        ("localhost:8501", None, {"X-Forwarded-For": "192.0.2.7"}, False),
        ("127.0.0.1:8501", None, {"Origin": "https://example.org"}, False),
        ("[", None, {}, False),
    ],
)
def test_local_is_a_loopback_address_opened_on_this_machine(host, peer, more, expected):
    assert is_local({"Host": host, "Origin": f"http://{host}"} | more, peer) is expected


def cookie_given(headers):
    sent, pairs = [], [(name.encode(), value.encode()) for name, value in headers.items()]

    async def send(message):
        sent.extend(message.get("headers", ()))

    request = {"type": "http", "method": "GET", "scheme": "http", "headers": pairs}
    with ThreadPoolExecutor() as thread:  # Playwright may be running a loop in this one.
        thread.submit(asyncio.run, BrowserCookie(PlainTextResponse(""), "")(request, None, send))
    assert sent
    return SimpleCookie(dict(sent).get(b"set-cookie", b"").decode()).get(COOKIE)


def test_pages_get_a_cookie_that_is_kept_and_other_files_get_none():
    first = cookie_given(PAGE)
    assert first["httponly"] and not first["secure"] and cookie_given({"accept": "*/*"}) is None
    assert cookie_given(PAGE | {"cookie": f"{COOKIE}={first.value}"}).value == first.value
    assert cookie_given(PAGE | {"x-forwarded-proto": "https"})["secure"]
    assert browser_of(cookie_given(PAGE | {"cookie": f"{COOKIE}=1"}).value)
