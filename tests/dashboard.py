"""The dashboard under Streamlit's AppTest, in which timers never fire: jobs are waited for."""

import json
from unittest import mock

import pytest
import streamlit as st
from streamlit.components.v2 import manifest_scanner
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest

from maxent_core.base.paths import app_folder
from maxent_core.config import SETTINGS
from pages.ui.session import current
from pages.ui.widgets import waiting


class Dashboard:
    """One browser tab. A second one shares its workspace, and nothing else."""

    def __init__(self, page=None, **address):
        self.app = AppTest.from_file(app_folder() / "app.py", default_timeout=120)
        self.app.query_params.update(address)
        if page:
            # AppTest knows the pages only after a run. Switching clears the address; a link won't.
            with mock.patch("pages.ui.shell.run"):
                self.app.run()
            self.app.switch_page(f"pages/{page}.py").query_params.update(address)
        self.run()

    @property
    def space(self):
        return current.workspace()

    @property
    def session(self):
        return self.space.tabs[self.app.session_state["session"]]

    def run(self):
        """Once; and again, as a browser's poll would, only if the page was left waiting."""
        while True:
            with mock.patch.object(waiting, "_redraw", wraps=waiting._redraw) as redraw:
                self.app.run()
            assert not self.app.exception
            jobs = [call.args[0] for call in redraw.call_args_list]
            if not (moving := [job for job in jobs if not job.is_paused]):
                return self
            assert all(job.wait(120) for job in moving)

    def go(self, page):
        self.app.switch_page(f"pages/{page}.py")
        return self.run()

    def unfold(self, *names):
        self.session.choices.update({f"fold_{name}": True for name in names})
        return self.run()

    def widget(self, name):
        """A setting that is folded away is brought into sight first."""
        setting = SETTINGS.get(name.removeprefix("set_"))
        try:
            return self._widget(name)
        except KeyError:
            if not setting:
                raise
        return self.unfold(setting.group)._widget(name)

    def _widget(self, name):
        version = self.app.session_state.get("widget_versions", {}).get(name)
        return self.app.get_by_key(name if version is None else f"{name}--{version}")

    def set(self, name, value):
        self.widget(name).set_value(value)
        return self.run()

    def press(self, key):
        self.app.button(key=key).click()
        return self.run()

    @property
    def _what_if(self):
        components = (own.proto for own in self.app.get("bidi_component"))
        return next(own for own in components if own.component_name == "maxent_what_if")

    @property
    def screen(self):
        """What Train's script is given to draw."""
        return json.loads(json.loads(self._what_if.json)["content"])

    def let_go(self, setting, stop):
        """Of one of the screen's sliders."""
        states = self.app._tree.get_widget_states()
        events = json.dumps([{"event": "released", "value": [setting, stop]}])
        states.widgets.add(
            id=_make_trigger_id(self._what_if.id, "events"), json_trigger_value=events
        )
        self.app._run(states)
        return self.run()

    def upload(self, name, content, key="upload"):
        content = content.encode() if isinstance(content, str) else content
        return self.set(key, (name, content, "application/octet-stream"))

    @property
    def buttons(self):
        return [button.key for button in self.app.button]

    @property
    def errors(self):
        return [error.value.strip("` ") for error in self.app.error]

    @property
    def words(self):
        kinds = ("text", "caption", "markdown", "success", "info", "warning")
        return "\n".join(element.value for kind in kinds for element in self.app.get(kind))

    def metric(self, label):
        return self.words.split(f"[{label}]")[1].split("**")[1]


def restart():
    """The server forgets all that it has in memory."""
    current.workspace().close()
    st.cache_resource.clear()


@pytest.fixture
def dashboard(monkeypatch):
    monkeypatch.setenv("MAXENT_PERSONAL", "1")
    st.cache_resource.clear()
    # Each new tab would read every installed package's metadata. Our components are inline.
    monkeypatch.setattr(manifest_scanner, "scan_component_manifests", list)
    # Or AppTest would take `pages/` for the old kind of navigation, and skip app.py.
    with mock.patch.object(PagesManager, "is_pages_directory_enabled", False):
        yield Dashboard
        restart()
