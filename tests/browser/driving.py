"""Start the dashboard on loopback, and use it in Chromium as a person would."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import expect

PAGES = ("Data", "Label", "Train", "Compare", "Splines", "Inspect", "Learn")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def launch(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@dataclass
class Server:
    address: str
    process: subprocess.Popen
    log: Path


@contextmanager
def serve(folder, *flags, command=(sys.executable, "-m", "maxent_core.cli")):
    folder.mkdir(parents=True, exist_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = [*command, "app", *flags, f"--server.port={port}", "--server.headless=true"]
    environment = os.environ | {"MAXENT_HOME": str(folder / "home")}
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(arguments, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.poll() is None, (folder / "log").read_text()
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", process, folder / "log")
    finally:
        process.kill()
        process.wait()


class Visitor:
    def __init__(self, browser, address, theme="light"):
        self.address = address
        self.context = browser.new_context(
            viewport={"width": 1280, "height": 720}, color_scheme=theme
        )
        self.page = self.context.new_page()
        self.page.set_default_timeout(60_000)
        self.problems = []
        self.requests = []
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", self._note_message)
        self.page.on("request", self._note_request)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.context.close()

    def _note_message(self, message):
        if message.type == "error":
            self.problems.append(f"{message.text} {message.location['url']}")

    def _note_request(self, request):
        self.requests.append(request.url)
        if not request.url.startswith((self.address, "blob:", "data:", "file:")):
            self.problems.append(f"a request to {request.url}")

    def open(self, path=""):
        self.page.goto(f"{self.address}/{path}")
        expect(
            self.page.get_by_test_id("stMainBlockContainer").get_by_role("heading").first
        ).to_be_visible()
        self.settle()

    def settle(self):
        """Wait until the page has been idle for a moment."""
        self.page.evaluate("window.idleSince = null")
        self.page.wait_for_function(
            """() => {
              const app = document.querySelector('[data-testid=stApp]');
              if (app?.dataset.testScriptState !== 'notRunning') window.idleSince = null;
              else window.idleSince ??= performance.now();
              return window.idleSince && performance.now() - window.idleSince > 450;
            }"""
        )
        expect(self.page.get_by_test_id("stException")).to_have_count(0, timeout=1)

    def go(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).last.click()
        self.settle()

    def upload(self, path):
        self.go("Data")
        self.page.locator(".st-key-upload input[type=file]").set_input_files(path)
        expect(self.page.get_by_test_id("stAlert").filter(has_text=path.name).first).to_be_visible()
        self.settle()

    def widget(self, key):
        return self.page.locator(f'.st-key-{key}, [class*="st-key-{key}--"]:visible')

    def choose(self, key, option):
        self.widget(key).get_by_text(option, exact=True).click()

    def select(self, key, option):
        self.widget(key).get_by_role("combobox").click()
        self.page.get_by_role("option", name=option).first.click()

    def press(self, key):
        self.widget(key).locator("button:visible").last.click()

    def type(self, key, text):
        self.widget(key).locator("input").fill(text)
        self.widget(key).locator("input").press("Enter")

    def tab(self, title):
        self.page.get_by_role("tab", name=title).click()
        self.settle()

    def text(self, words):
        return self.page.get_by_test_id("stMain").get_by_text(words).first

    def metric(self, label):
        return self.widget("headline").locator("p").filter(has_text=label).locator("strong")

    def traces(self, key):
        """The chart's data, as Plotly has decoded it for drawing."""
        plot = self.widget(key).locator(".maxent-chart.js-plotly-plot")
        return plot.evaluate(
            "p => p._fullData.map(t => ({name: t.name, x: [...t.x ?? []], y: [...t.y ?? []]}))"
        )

    @contextmanager
    def redrawn(self, key):
        """Wait afterwards until the chart shows other data."""
        plot = f"document.querySelector('.st-key-{key} .maxent-chart')"
        shown = f"JSON.stringify([{plot}?.data, {plot}?.layout?.shapes?.[0]?.x0])"
        self.page.evaluate(f"window.shownBefore = {shown}")
        yield
        self.page.wait_for_function(f"{plot}?.data && {shown} !== window.shownBefore")

    def download(self, key, folder):
        with self.page.expect_download() as started:
            self.press(key)
        started.value.save_as(folder / started.value.suggested_filename)
        return folder / started.value.suggested_filename

    def slider(self, setting):
        return self.page.locator(f".whatif [data-setting={setting}] input")

    def await_frames(self):
        self.page.wait_for_selector(".whatif[data-ready=true]", timeout=300_000)

    def drag(self, setting, share):
        """Hold one of Train's sliders at this share of its length. `page.mouse.up` lets go."""
        box = self.slider(setting).bounding_box()
        middle = box["y"] + box["height"] / 2
        self.page.mouse.move(box["x"] + box["width"] / 2, middle)
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + 8 + share * (box["width"] - 16), middle, steps=4)

    def more_settings(self):
        self.page.get_by_test_id("stSidebar").get_by_text("More settings").click()

    def under_more(self, words):
        """Click something in Train's "More" menu."""
        self.press("more")
        self.page.get_by_test_id("stPopoverBody").get_by_text(words).click()
        self.page.keyboard.press("Escape")
