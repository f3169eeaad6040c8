"""What surrounds every page."""

from pathlib import Path
from typing import Any

import streamlit as st

from pages.ui import server
from pages.ui.runtime import hosting


def run(page: Any) -> None:
    # The server starts, and the navigation shows, before the core has been imported.
    server.import_core()
    from maxent_core.base.errors import InputError
    from pages.ui.runtime import sharing
    from pages.ui.session import settings
    from pages.ui.widgets import text

    st.html(Path(__file__).with_name("style.css"))
    st.logo(Path(__file__).with_name("logo.svg"))
    try:
        settings.write_to_address()
        page.run()
    except InputError as error:
        text.error(str(error))
    if hosting.is_shared():
        st.caption(sharing.TERMS)
