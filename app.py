"""The dashboard's entry point: navigation only. Start it with `maxent app`."""

import streamlit as st

from pages.ui import server, shell


def main() -> None:
    st.set_page_config(
        page_title="MaxEnt Lab", page_icon="📈", layout="wide", initial_sidebar_state=335
    )
    pages = [
        st.Page("pages/data.py", title="Data", icon=":material/table:"),
        st.Page("pages/label.py", title="Label", icon=":material/label:"),
        st.Page("pages/train.py", title="Train", icon=":material/show_chart:", default=True),
        st.Page("pages/compare.py", title="Compare", icon=":material/compare_arrows:"),
        st.Page("pages/splines.py", title="Splines", icon=":material/gesture:"),
        st.Page(
            "pages/inspect_model.py", title="Inspect", icon=":material/search:", url_path="inspect"
        ),
        st.Page("pages/learn.py", title="Learn", icon=":material/school:"),
    ]
    shell.run(st.navigation(pages, position="top"))


# With a callable, a cold deep link also goes through `main`, and `pages/` is not scanned.
app = st.App(main, routes=server.ROUTES, middleware=server.MIDDLEWARE, lifespan=server.lifespan)

if __name__ == "__main__":  # how AppTest runs it
    main()
