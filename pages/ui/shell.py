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
    from pages.ui.session.current import current_session, follow_back_button, write_address
    from pages.ui.widgets import data_choice, text

    st.html(Path(__file__).with_name("style.css"))
    st.logo(Path(__file__).with_name("logo.svg"))
    try:
        session = current_session()
        follow_back_button(session)
        # Before the page, in case it fails or takes long; and after, since it may change them.
        write_address(session)
        if link := session.links.waiting:
            data_choice.ask_for_file(session, link)
            return
        with session.space.queue.page_running():
            page.run()
        write_address(session)
    except InputError as error:
        text.error(error)
    if hosting.is_shared():
        st.caption(sharing.TERMS)
