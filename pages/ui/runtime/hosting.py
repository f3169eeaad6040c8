"""What the web server and the pages agree on. It is light: the server starts before the core."""

import os
import re
import secrets
from importlib.metadata import version

# Relative to the page, so it holds behind a proxy. The version lets browsers keep it for ever.
PLOTLY_ADDRESS = f"plotly-{version('plotly')}.min.js"
# Where a browser asks how a spare job is getting on.
SPARE_ADDRESS = "spare-job"
COOKIE = "maxent_workspace"
# The data files that every visitor may use, separated as in PATH.
OFFER_VARIABLE = "MAXENT_OFFER"


def is_shared() -> bool:
    """Unless `maxent app` says otherwise, so that a plain `streamlit run` errs on the safe side."""
    return os.environ.get("MAXENT_PERSONAL") != "1"


def new_token() -> str:
    return secrets.token_hex(32)


def is_token(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch("[0-9a-f]{64}", text))
