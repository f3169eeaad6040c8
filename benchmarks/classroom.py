"""A shared server under twenty visitors at once, and its memory over 200 consecutive runs."""

import tempfile
from pathlib import Path

import psutil

from benchmarks.common import arguments, publish
from tests.browser.driving import serve
from tests.classroom import hold_class, student


def main() -> None:
    options = arguments(__doc__)
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder), "--shared") as server:
        megabytes = []
        with student(server.address) as visitor:
            visitor.wait_for("Converged", "train")
            for run in range(1, 201):
                visitor.train(100 + run)
                if run % 50 == 0:
                    megabytes.append(
                        f"{psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f}"
                    )
        waits = hold_class(server.address, 20)
    rows = [
        [f"20 visitors: {step}", f"median {own.median():.1f} s, worst {own.max():.1f} s"]
        for step, own in waits.items()
    ]
    rows.append(["Memory after 50, 100, 150 and 200 runs", f"{', '.join(megabytes)} MB"])
    publish("classroom", ["What", "Measured"], rows, options.write)


if __name__ == "__main__":
    main()
