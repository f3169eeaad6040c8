"""`maxent app`"""

import os
import subprocess
import sys
from typing import Annotated

import typer

from maxent_core.base import paths

CONTEXT = {"allow_extra_args": True, "ignore_unknown_options": True}
# The largest upload is an export of runs. Data files have smaller limits of their own.
_PERSONAL_UPLOAD_MB = 1000


def command(
    context: typer.Context,
    shared: Annotated[
        bool, typer.Option("--shared", help="Give each visitor a private workspace.")
    ] = False,
) -> None:
    """Open the dashboard. Other flags go to Streamlit, such as --server.port 8600."""
    environment = os.environ | {"MAXENT_PERSONAL": "" if shared else "1"}
    launch = [sys.executable, "-m", "streamlit", "run", str(paths.app_folder() / "app.py")]
    if not shared and not any(a.startswith("--server.allowedHosts") for a in context.args):
        # Or a web page could reach the one workspace through a name that it points at loopback.
        launch += [f"--server.allowedHosts={host}" for host in ("localhost", "127.0.0.1", "[::1]")]
    if not shared:
        launch.append(f"--server.maxUploadSize={_PERSONAL_UPLOAD_MB}")
    launch += context.args
    if os.name == "nt":  # where exec would return to the prompt at once
        raise typer.Exit(subprocess.call(launch, env=environment))
    os.execve(sys.executable, launch, environment)
