"""The dashboard under Streamlit's AppTest, in which timers never fire: jobs are waited for."""

from unittest import mock

import pytest
import streamlit as st
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest

from maxent_core.base.paths import app_folder
from pages.ui.session import state


class Dashboard:
    def __init__(self, page=None, **address):
        self.app = AppTest.from_file(app_folder() / "app.py", default_timeout=60)
        self.app.query_params.update(address)
        self.run()
        if page:
            # A page switch clears the address, where a link to the page would keep it.
            self.app.switch_page(f"pages/{page}.py").query_params.update(address)
            self.run()

    @property
    def space(self):
        return state.workspace()

    def run(self):
        self.app.run()
        for _ in range(5):
            jobs = [job for _, job in self.space.jobs.values()]
            jobs += [self.space.training.job] if self.space.training else []
            assert all(job.is_paused or job.wait(120) for job in jobs)
            self.app.run()
            if all(job in jobs for _, job in self.space.jobs.values()):
                break
        assert not self.app.exception
        return self

    def go(self, page):
        self.app.switch_page(f"pages/{page}.py")
        return self.run()

    def widget(self, name):
        version = self.app.session_state.get("widget_versions", {}).get(name)
        return self.app.get_by_key(name if version is None else f"{name}--{version}")

    def set(self, name, value):
        self.widget(name).set_value(value)
        return self.run()

    def press(self, key):
        self.app.button(key=key).click()
        return self.run()

    def upload(self, name, content, key="upload"):
        self.app.file_uploader(key=key).set_value((name, content.encode(), "text/plain"))
        return self.run()

    @property
    def errors(self):
        return [error.value.strip("` ") for error in self.app.error]

    @property
    def words(self):
        kinds = ("text", "caption", "markdown", "success", "info", "warning")
        return "\n".join(element.value for kind in kinds for element in self.app.get(kind))

    def metric(self, label):
        return self.words.split(f"[{label}]")[1].split("**")[1]


@pytest.fixture
def dashboard(monkeypatch):
    monkeypatch.setenv("MAXENT_PERSONAL", "1")
    st.cache_resource.clear()
    # Or AppTest would take `pages/` for the old kind of navigation, and skip app.py.
    with mock.patch.object(PagesManager, "is_pages_directory_enabled", False):
        yield Dashboard
