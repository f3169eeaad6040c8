"""A shared server under twenty visitors at once, beside one visitor alone; and its memory."""

import tempfile
from pathlib import Path

import psutil

from benchmarks.common import arguments, await_idle, publish
from tests.browser.driving import Server, serve
from tests.classroom import hold_class, student


def megabytes(server: Server) -> float:
    return psutil.Process(server.process.pid).memory_info().rss / 1e6


def memory_over_runs(server: Server, runs: int) -> list[float]:
    """Return the server's memory now, and after every 50 further runs."""
    memory = [megabytes(server)]
    with student(server.address) as visitor:
        visitor.wait_for("Converged", "train")
        for run in range(1, runs + 1):
            visitor.train(100 + run)
            if run % 50 == 0:
                memory.append(megabytes(server))
    return memory


def main() -> None:
    options = arguments(__doc__)
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder), "--shared") as server:
        waits = []
        for visitors in (1, 1, 20):  # the first compiles the solver, and imports the pages
            waits.append(hold_class(server.address, visitors))
            await_idle(server.process.pid)
        memory = memory_over_runs(server, 100)
    _, alone, together = waits
    rows = [
        [step, *(f"{own:.1f} s" for own in (alone[step].max(), times.median(), times.max()))]
        for step, times in together.items()
    ]
    megabytes_seen = ", ".join(f"{own:.0f}" for own in memory)
    rows.append(["Memory then, and after 50 and 100 more runs", "", f"{megabytes_seen} MB", ""])
    publish("classroom", ["Step", "One visitor", "Twenty, median", "Worst"], rows, options.write)


if __name__ == "__main__":
    main()
