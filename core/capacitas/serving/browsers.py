"""Telling browsers apart, by a random cookie."""

import hashlib
import ipaddress
import secrets
from collections.abc import Mapping
from http.cookies import SimpleCookie
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "capacitas_browser"
_LONGEST_LIFE = 400 * 24 * 3600  # That browsers allow.
_PROXY_HEADERS = {"forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"}


def new_token() -> str:
    """256 random bits, and a checksum."""
    return _with_checksum(secrets.token_hex(32))


def _with_checksum(secret: str) -> str:
    return f"{secret}-{_digest(f'check {secret}')[:8]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def browser_of(token: object) -> str | None:
    """A name for the browser that does not give its cookie away; None for a made-up cookie."""
    is_ours = isinstance(token, str) and len(token) > 64 and token == _with_checksum(token[:64])
    return _digest(str(token)) if is_ours else None


def is_local(headers: Mapping[str, str], peer: str | None) -> bool:
    """Whether the app was opened at a loopback address, from this machine and through no proxy."""
    sent = {name.lower(): value for name, value in headers.items()}
    try:
        hosts = [urlsplit(f"//{sent['host']}").hostname, urlsplit(sent["origin"]).hostname]
        return not sent.keys() & _PROXY_HEADERS and all(
            host == "localhost" or ipaddress.ip_address(host or "").is_loopback
            for host in (*hosts, (peer or "localhost").removeprefix("::ffff:"))
        )
    except (KeyError, ValueError):
        return False


class BrowserCookie:
    """ASGI middleware that gives each page's request the cookie, or renews it."""

    def __init__(self, app: ASGIApp, base_path: str) -> None:
        self._app, self._base_path = app, base_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Not on scripts and images: a proxy may cache those, and hand one cookie to everybody.
        request = HTTPConnection(scope) if scope.get("method") == "GET" else None
        if request is None or "text/html" not in request.headers.get("accept", ""):
            await self._app(scope, receive, send)
            return
        token = request.cookies.get(COOKIE, "")
        cookie = SimpleCookie({COOKIE: token if browser_of(token) else new_token()})[COOKIE]
        cookie["path"], cookie["max-age"] = f"/{self._base_path.strip('/')}", _LONGEST_LIFE
        # With Strict, a link from another site would come without the cookie, and replace it.
        cookie["httponly"], cookie["samesite"] = True, "Lax"
        cookie["secure"] = "https" in (scope["scheme"], request.headers.get("x-forwarded-proto"))

        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("set-cookie", cookie.OutputString())
                headers["cache-control"] = "private, no-store"
            await send(message)

        await self._app(scope, receive, with_cookie)
