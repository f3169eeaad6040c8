"""`maxent app`"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from maxent_core.base import limits, paths
from maxent_core.base.errors import InputError, quoted

CONTEXT = {"allow_extra_args": True, "ignore_unknown_options": True}
# The largest upload is an export of runs. Data files have smaller limits of their own.
_PERSONAL_UPLOAD_MB = 1000


def command(
    context: typer.Context,
    shared: Annotated[
        bool, typer.Option("--shared", help="Give each visitor a private workspace.")
    ] = False,
    offer: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            exists=True,
            dir_okay=False,
            resolve_path=True,
            help="A data file that every visitor can choose, and links can name. May be repeated.",
        ),
    ] = None,
) -> None:
    """Open the dashboard. Other flags go to Streamlit, such as --server.port 8600."""
    environment = os.environ | {"MAXENT_PERSONAL": "" if shared else "1"}
    if offer:
        _check(offer, shared)
        environment["MAXENT_OFFER"] = os.pathsep.join(map(str, offer))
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


def _check(offered: list[Path], shared: bool) -> None:
    """Refuse now what would otherwise fail for every visitor."""
    if shared:
        limits.tighten_for_sharing()
    names = [path.name for path in offered]
    for path in offered:
        limits.FILE_BYTES.check(path.stat().st_size, f"The file {quoted(path.name)}")
        if names.count(path.name) > 1:
            raise InputError(
                f"Two offered files are named {quoted(path.name)}. A link knows a file by its "
                "name, so rename one."
            )
