"""Simulated visitors, who speak Streamlit's protocol to a server on loopback without a browser."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pandas as pd
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from maxent_core.base.paths import app_folder
from pages.ui.runtime.hosting import SPARE_ADDRESS

_PATIENCE = 180
# Work in the background, which begins when a browser asks for it.
_SPARE_JOB = re.compile(f"{SPARE_ADDRESS}/[0-9a-f]+")


class Student:
    def __init__(self, address, http, socket):
        self.address, self.http, self.socket = address, http, socket
        self.session, self.widgets, self.seen = "", {}, []

    def _receive(self):
        return ForwardMsg.FromString(self.socket.recv(_PATIENCE))

    def visit(self, page, change=None):
        """Run a page once, as a browser would have it run, and return its words."""
        message = BackMsg()
        message.rerun_script.page_name = page
        if change:
            change(message.rerun_script.widget_states.widgets.add())
        self.socket.send(message.SerializeToString())
        words = []
        while True:
            reply = self._receive()
            self.session = reply.new_session.initialize.session_id or self.session
            if kind := reply.delta.new_element.WhichOneof("type"):
                element = getattr(reply.delta.new_element, kind)
                assert kind != "exception", element.message
                assert kind != "alert" or element.format != element.ERROR, element.body
                words += [getattr(element, "body", ""), *map(str, getattr(element, "options", ()))]
                if kind == "bidi_component" and (asked := _SPARE_JOB.search(element.json)):
                    self.http.get(f"{self.address}/{asked[0]}").raise_for_status()
                if identity := getattr(element, "id", ""):
                    self.widgets[identity.split("-", 2)[-1].split("--")[0]] = identity
            if (
                reply.HasField("script_finished")
                and reply.script_finished != reply.FINISHED_EARLY_FOR_RERUN
            ):
                self.seen += words
                return "\n".join(words)

    def wait_for(self, expected, page, change=None):
        """The seconds until the page says `expected`."""
        began = time.perf_counter()
        words = self.visit(page, change)
        while expected not in words:
            assert time.perf_counter() - began < _PATIENCE, words
            time.sleep(0.3)
            words = self.visit(page)
        return time.perf_counter() - began

    def upload(self, name, content):
        self.visit("data")
        message = BackMsg()
        message.file_urls_request.request_id, message.file_urls_request.session_id = (
            "1",
            self.session,
        )
        message.file_urls_request.file_names.append(name)
        self.socket.send(message.SerializeToString())
        while not (reply := self._receive()).HasField("file_urls_response"):
            pass
        [place] = reply.file_urls_response.file_urls
        guard = {"X-Xsrftoken": self.http.cookies["_streamlit_xsrf"]}
        self.http.put(
            self.address + place.upload_url, files={name: (name, content)}, headers=guard
        ).raise_for_status()

        def attach(widget):
            widget.id = self.widgets["upload"]
            file = widget.file_uploader_state_value.uploaded_file_info.add(
                name=name, size=len(content), file_id=place.file_id
            )
            file.file_urls.CopyFrom(place)

        return self.wait_for(f"Using {name}", "data", attach)

    def train(self, sigma2):
        def enter(widget):
            widget.id, widget.string_value = self.widgets["set_sigma2"], str(sigma2)

        return self.wait_for(f"σ² {sigma2} · Converged", "train", enter)


@contextmanager
def student(address):
    with requests.Session() as http:
        http.trust_env = False
        # The server drops a connection that has been idle for five seconds, perhaps just as it is
        # used again. A browser then sends the request again, but `requests` would raise.
        http.headers["Connection"] = "close"
        http.get(address, headers={"Accept": "text/html"}).raise_for_status()
        http.get(f"{address}/_stcore/health")
        cookies = {"Cookie": "; ".join(f"{name}={value}" for name, value in http.cookies.items())}
        stream = f"{address.replace('http', 'ws')}/_stcore/stream"
        protocols = ["streamlit", http.cookies["_streamlit_xsrf"]]
        with connect(
            stream,
            additional_headers=cookies,
            subprotocols=protocols,
            proxy=None,
            max_size=None,
            open_timeout=_PATIENCE,
            ping_interval=None,
        ) as socket:
            yield Student(address, http, socket)


def hold_class(address, size):
    """All at once, each uploads their own file, trains twice and compares. Returns the waits."""
    calls = pd.read_csv(app_folder() / "sample_data" / "call_routing.csv")

    def attend(number):
        name = f"student-{number}.csv"
        with student(address) as own:
            waits = {
                "upload": own.upload(name, calls.drop(index=number).to_csv(index=False).encode())
            }
            waits["first run"] = own.wait_for("#1 auto · Converged", "train")
            waits["second run"] = own.train(number + 1)
            waits["compare"] = own.wait_for("sign test", "compare")
        runs = {
            words
            for words in own.seen
            if words.startswith("#")
            and "·" not in words
            and "points" not in words
            and "level" not in words
        }
        assert runs == {"#1 auto", f"#2 auto, σ² {number + 1}"}
        assert all(name in words for words in own.seen if "student-" in words)
        return waits

    with ThreadPoolExecutor(size) as pool:
        return pd.DataFrame(pool.map(attend, range(size)))
