"""What the web server does beside running the pages, on loopback servers of our own."""

import ast
import asyncio
import http.client
from http.cookies import SimpleCookie
from unittest import mock

import pytest
import streamlit as st
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import HTMLResponse
from starlette.routing import Route

from maxent_core.base.paths import app_folder
from pages.ui import server
from pages.ui.runtime.hosting import COOKIE, is_token
from pages.ui.session import internals
from tests.browser.driving import serve
from tests.sessions import table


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


@pytest.mark.parametrize(
    ("options", "address"),
    [
        ({"address": "127.0.0.1", "headless": True}, "http://127.0.0.1:8600"),
        ({"address": "0.0.0.0", "baseUrlPath": "/lab/"}, "http://localhost:8600/lab"),
        ({"address": "::1", "sslCertFile": "lab.crt"}, "https://[::1]:8600"),
    ],
)
def test_starting_prints_the_address_and_opens_it_unless_headless(
    monkeypatch, capsys, options, address
):
    options = {"port": 8600, "baseUrlPath": "", **options}
    monkeypatch.setattr(st, "get_option", lambda name: options.get(name.removeprefix("server.")))
    monkeypatch.setattr(server, "_warm_up", lambda: None)
    monkeypatch.setattr(server.threading.Thread, "start", lambda thread: thread.run())
    opened = []
    monkeypatch.setattr(server.webbrowser, "open", opened.append)

    async def start():
        async with server.lifespan(None):
            pass

    asyncio.run(start())
    assert opened == ([] if options.get("headless") else [address])
    assert capsys.readouterr().out == f"MaxEnt Lab is at {address}\n"


def test_no_private_module_of_streamlit_is_imported():
    # The second holds the type that st.container is documented to return.
    public = {"streamlit", "streamlit.delta_generator.DeltaGenerator"}
    imported = set()
    for path in (app_folder() / "app.py", *(app_folder() / "pages").rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                imported |= {module + alias.name for alias in node.names}
    assert {name for name in imported if name.startswith("streamlit")} <= public


def test_the_dashboard_works_if_streamlit_moves_its_internals(dashboard, monkeypatch):
    monkeypatch.setattr(internals, "import_module", mock.Mock(side_effect=ImportError))
    first = dashboard("data").upload("mine.csv", table("mine.csv").content)
    second = dashboard("data", **first.app.query_params).set("named_set", "moons")
    assert (first.run().session.dataset.name, second.session.dataset.name) == ("mine.csv", "moons")
