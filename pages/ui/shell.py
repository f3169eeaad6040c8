"""What surrounds every page."""

from pathlib import Path
from typing import Any

import streamlit as st


def run(page: Any) -> None:
    # The server starts, and the navigation shows, before the core has been imported.
    from maxent_core.errors import InputError
    from pages.ui import settings, text

    st.html(Path(__file__).with_name("style.css"))
    st.logo(Path(__file__).with_name("logo.svg"))
    try:
        settings.write_to_address()
        page.run()
    except InputError as error:
        text.error(str(error))
