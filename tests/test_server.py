"""What the web server does beside running the pages, on loopback servers of our own."""

import asyncio
import http.client
from http.cookies import SimpleCookie

import pytest
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import HTMLResponse
from starlette.routing import Route
from streamlit import config
from streamlit.web import skills

from pages.ui import server
from pages.ui.runtime.hosting import COOKIE, is_token
from tests.browser.driving import serve


def cookie_from(scheme, **headers):
    """The cookie that the middleware adds to a page. No socket is opened."""
    sent = {name.replace("_", "-"): value for name, value in headers.items()} | {
        "accept": "text/html"
    }
    scope = {
        "type": "http",
        "method": "GET",
        "scheme": scheme,
        "server": ("localhost", 8501),
        "path": "/",
        "headers": [(name.encode(), value.encode()) for name, value in sent.items()],
    }
    app = Starlette(
        routes=[Route("/", HTMLResponse("<head></head>"))], middleware=server.MIDDLEWARE
    )
    replies = asyncio.Queue()
    asyncio.run(app(scope, asyncio.Queue().get, replies.put))
    return SimpleCookie(Headers(raw=replies.get_nowait()["headers"]).get("set-cookie", "")).get(
        COOKIE
    )


@pytest.mark.parametrize(
    ("scheme", "headers", "is_secure"),
    [
        ("http", {}, False),
        ("http", {"x_forwarded_proto": "http"}, False),
        ("http", {"x_forwarded_proto": "https"}, True),
        ("http", {"x_forwarded_proto": "https, http"}, True),
        ("https", {}, True),
    ],
)
def test_the_cookie_is_secure_wherever_the_visitor_came_by_https(scheme, headers, is_secure):
    cookie = cookie_from(scheme, **headers)
    assert (bool(cookie["secure"]), cookie["httponly"]) == (is_secure, True)


def test_a_token_is_kept_a_made_up_one_is_replaced_and_a_personal_server_sets_none(monkeypatch):
    token = cookie_from("http").value
    assert cookie_from("http", cookie=f"{COOKIE}={token}").value == token
    assert is_token(cookie_from("http", cookie=f"{COOKIE}=mine").value)
    monkeypatch.setenv("MAXENT_PERSONAL", "1")
    assert cookie_from("http") is None


def handshake(port, host):
    """The status that a page served under this name gets for its WebSocket."""
    headers = {
        "Host": f"{host}:{port}",
        "Origin": f"http://{host}:{port}",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    }
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        connection.request("GET", "/_stcore/stream", headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_a_personal_server_answers_only_to_its_own_names(tmp_path):
    with serve(tmp_path) as serving:
        port = int(serving.address.rpartition(":")[2])
        statuses = [handshake(port, host) for host in ("localhost", "127.0.0.1", "other.invalid")]
    assert statuses == [101, 101, 403]


@pytest.mark.parametrize("is_headless", [False, True])
def test_starting_opens_a_browser_unless_headless_and_shows_no_promotion(monkeypatch, is_headless):
    options = {"server.headless": is_headless, "server.address": "127.0.0.1", "server.port": 8600}
    own = config.get_option
    monkeypatch.setattr(config, "get_option", lambda name: options.get(name, own(name)))
    monkeypatch.setattr(config, "set_option", options.__setitem__)
    monkeypatch.setattr(server, "_warm_up", lambda: None)
    monkeypatch.setattr(server.threading.Thread, "start", lambda thread: thread.run())
    opened = []
    monkeypatch.setattr(server.cli_util, "open_browser", opened.append)

    async def start():
        async with server.lifespan(None):
            pass

    asyncio.run(start())
    assert opened == ([] if is_headless else ["http://127.0.0.1:8600"])
    assert skills.nudge_suppression_reason() == ("headless" if is_headless else "welcome_hidden")
