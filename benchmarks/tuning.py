"""What `maxent tune` reaches on the six corpora, and its time beside one LinearSVC fit."""

import json
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.common import TEXTS, Process, arguments, load, publish, run_process
from benchmarks.contenders import fit_and_score
from maxent_core import Config
from maxent_core.config.wording import describe

TIMED = TEXTS[:3]


def tuned(name: str, folder: Path | None, *flags: str) -> tuple[Process, dict[str, Any]]:
    """The whole command, and its JSON."""
    data = folder / f"{name}.csv.gz" if folder else name
    ran = run_process("-m", "maxent_core.cli", "tune", data, "--no-store", "--json", *flags)
    if ran.code:
        raise SystemExit(ran.output)
    return ran, json.loads(ran.output[ran.output.index("{\n") :])


def chosen(result: dict[str, Any]) -> str:
    """The settings that the search changed."""
    config = Config.from_dict(result["config"]).replace(encoder=None)
    return describe(config).partition(", ")[2].replace("*", r"\*") or "none"


def main() -> None:
    options = arguments(__doc__)
    tuned("call_routing", None, "--budget=1")  # so that compiling the solvers is not timed
    rows, accuracies, seconds = [], [], {}
    for name in TEXTS:
        ran, result = tuned(name, options.data)
        accuracies.append(result["accuracy"])
        figures = f"{result['accuracy']:.2%}", f"{ran.seconds:.1f}", f"{ran.megabytes:.0f}"
        rows.append([name, *figures, str(len(result["trials"])), chosen(result)])
        print(*rows[-1], flush=True)
        if name in TIMED:
            _, peer = fit_and_score(load(name, options.data), "LinearSVC", {}, "test")
            seconds[name] = ran.seconds, peer
    rows.append(["**mean of these**", f"{mean(accuracies):.2%}", "", "", "", ""])
    header = ["Set", "Test accuracy", "Seconds", "Peak MB", "Settings tried", "Changes kept"]
    publish("tuning", header, rows, options.write)

    ours, theirs = map(sum, zip(*seconds.values(), strict=True))
    row = [f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}"]
    publish("tuning_speed", ["`maxent tune`, s", "LinearSVC, s", "Ratio"], [row], options.write)


if __name__ == "__main__":
    main()
