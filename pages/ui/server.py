"""What the web server does beside running the pages."""

import gc
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files
from typing import Any

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from pages.ui.runtime import jobs
from pages.ui.runtime.hosting import (
    COOKIE,
    PLOTLY_ADDRESS,
    SPARE_ADDRESS,
    is_shared,
    is_token,
    new_token,
)

# The longest that browsers keep one. Each visit renews it.
_COOKIE_SECONDS = 400 * 24 * 3600


async def _plotly(request: Request) -> FileResponse:
    return FileResponse(
        str(files("plotly") / "package_data" / "plotly.min.js"),
        headers={"Cache-Control": "public, max-age=31536000, immutable"},
    )


async def _spare_job(request: Request) -> JSONResponse:
    first = request.query_params.get("from", "")
    answer = jobs.asked_for(
        request.path_params["token"], int(first[:9]) if first.isdecimal() else 0
    )
    return JSONResponse(answer, headers={"Cache-Control": "no-store"})


ROUTES = [
    Route(f"/{{base:path}}{PLOTLY_ADDRESS}", _plotly),
    Route(f"/{{base:path}}{SPARE_ADDRESS}/{{token}}", _spare_job),
]

# Unless told where the server is, a page at /data also tries /data/_stcore, and logs the 404.
_BASE_ADDRESS = b"""<head><script>
window.__streamlit = {BACKEND_BASE_URL: new URL(".", location.href).href};
</script>"""
# Streamlit adds a step to the browser's history at every change of the address. One that only fills
# the address in, or follows the baseline, would be a press of Back that seems to do nothing.
_HISTORY_STEPS = b"""<script>{
const push = history.pushState.bind(history);
history.pushState = (state, unused, address) => {
  const [was, now] = [location.href, address].map((own) => new URL(own, location.href));
  const passedOver = ["baseline", ...(was.searchParams.has("tab") ? [] : ["tab"])];
  const told = (own) => `${[...own.searchParams].filter(([n]) => !passedOver.includes(n)).sort()}`;
  const isNew = was.searchParams.has("view") && told(was) !== told(now);
  if (isNew || was.pathname !== now.pathname) push(state, unused, address);
  else history.replaceState(state, unused, address);
};
}</script>"""


class _Pages(BaseHTTPMiddleware):
    """Touches only the HTML page that a browser navigates to."""

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        headers = MutableHeaders(scope=request.scope)
        for name in ("accept-encoding", "if-none-match", "if-modified-since"):
            del headers[name]
        response: Any = await call_next(request)
        if not response.headers.get("content-type", "").startswith("text/html"):
            return response
        body = b"".join([part async for part in response.body_iterator])
        page = body.replace(b"<head>", _BASE_ADDRESS + _HISTORY_STEPS, 1)
        response = HTMLResponse(page, response.status_code, {"Cache-Control": "no-store"})
        if is_shared():
            # In a cookie and never in the address, which gets pasted and projected.
            token = request.cookies.get(COOKIE)
            # Of several proxies, the first is the one that the browser spoke to.
            forwarded = request.headers.get("x-forwarded-proto", "").partition(",")[0]
            is_https = "https" in (request.url.scheme, forwarded.strip())
            kept = token if is_token(token) else new_token()
            response.set_cookie(COOKIE, kept, _COOKIE_SECONDS, httponly=True, secure=is_https)
        return response

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_page = scope["type"] == "http" and "text/html" in Headers(scope=scope).get("accept", "")
        await (super().__call__ if is_page else self.app)(scope, receive, send)


MIDDLEWARE = [Middleware(_Pages)]


_importing = threading.Lock()


def import_core() -> None:
    """One thread at a time: two that import the same large package at once can deadlock."""
    with _importing:
        import pages.ui.views.learn.lessons
        import pages.ui.views.train.live  # noqa: F401


def _warm_up() -> None:
    import_core()
    from maxent_core.config import Config
    from maxent_core.solvers.compiling import make_ready

    for solver in ("dual", "sga"):
        make_ready(Config(solver=solver))
    # The libraries' objects stay for good. Each full collection would go through them all again,
    # and hold up every page meanwhile.
    gc.collect()
    gc.freeze()


def _address() -> str:
    host = st.get_option("server.address") or "localhost"
    host = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    path = st.get_option("server.baseUrlPath").strip("/")
    return f"{scheme}://{host}:{st.get_option('server.port')}/{path}".rstrip("/")


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    # Streamlit's own welcome is off, since its promotional card comes with it.
    print(f"MaxEnt Lab is at {_address()}", flush=True)
    threading.Thread(target=_warm_up, daemon=True).start()
    # Streamlit opens a browser itself only for a script without `st.App`.
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=(_address(),), daemon=True).start()
    yield
