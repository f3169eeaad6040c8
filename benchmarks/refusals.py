"""Seconds for `maxent train` to refuse a file just past each limit, under a 2 GB memory cap."""

import tempfile
from pathlib import Path

from benchmarks.common import arguments, publish, run_process
from tests.oversized import OVERSIZED


def main() -> None:
    options = arguments(__doc__)
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, (limit, write) in OVERSIZED.items():
            write(path := Path(folder) / name)
            ran = results[name] = run_process(
                "-m", "maxent_core.cli", "train", path, memory_cap=2 * 10**9
            )
            if ran.code != 2 or limit not in ran.output:
                raise SystemExit(f"{name} was not refused: {ran.output}")
            print(name, f"{ran.seconds:.1f} s, {ran.megabytes:.0f} MB", flush=True)
    slowest = max(results, key=lambda name: results[name].seconds)
    memory = max(ran.megabytes for ran in results.values())
    row = [str(len(results)), f"{results[slowest].seconds:.1f} s ({slowest})", f"{memory:.0f} MB"]
    publish("refusals", ["Files refused", "Slowest", "Most memory"], [row], options.write)


if __name__ == "__main__":
    main()
