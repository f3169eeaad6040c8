"""Accuracy, time and peak memory on texts, beside scikit-learn and fastText, on one thread each.

Each peer's settings are chosen on dev rows; `tuning` does that for ours. Then, one at a time and in
a process of its own, each is timed from raw training rows to a fitted model.
"""

import json
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.common import TEXTS, arguments, load, publish, run_process
from benchmarks.contenders import CONTENDERS, Settings, fit_and_score
from maxent_core.data.splits import with_dev_rows

# A set and a contender.
Pair = tuple[str, str]


def best_settings(pair: Pair, folder: Path | None) -> Settings:
    name, contender = pair
    if len(choices := CONTENDERS[contender].choices) == 1:
        return choices[0]
    dataset = with_dev_rows(load(name, folder), 0)
    best = max(choices, key=lambda choice: fit_and_score(dataset, contender, choice, "dev")[0])
    print("chosen:", *pair, best, flush=True)
    return best


def measure(pair: Pair, settings: Settings, folder: Path | None) -> tuple[float, str]:
    """The test accuracy, and the table's cell."""
    ran = run_process("-m", "benchmarks.peers", "one", *pair, json.dumps(settings), folder or "")
    if ran.code:
        raise SystemExit(ran.output)
    accuracy, seconds = json.loads(ran.output.splitlines()[-1])
    cell = f"{accuracy:.2%}, {seconds:.2f} s, {ran.megabytes:.0f} MB"
    print(*pair, cell, flush=True)
    return accuracy, cell


def main() -> None:
    options = arguments(__doc__)
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    # The slowest, which come last in the table, are begun first.
    pairs = [(s, name) for s in TEXTS for name in CONTENDERS][::-1]
    with ProcessPoolExecutor() as pool:
        found = pool.map(best_settings, pairs, [options.data] * len(pairs))
        chosen = dict(zip(pairs, found, strict=True))

    results = {pair: measure(pair, chosen[pair], options.data) for pair in pairs}
    rows = [[s, *(results[s, c][1] for c in CONTENDERS)] for s in TEXTS]
    means = [f"{np.mean([results[name, c][0] for name in TEXTS]):.2%}" for c in CONTENDERS]
    rows.append(["**mean of these**", *means])
    publish("peers", ["Set", *CONTENDERS], rows, options.write)


if __name__ == "__main__":
    if sys.argv[1:2] == ["one"]:
        name, contender, settings, folder = sys.argv[2:]
        dataset = load(name, Path(folder) if folder else None)
        print(json.dumps(fit_and_score(dataset, contender, json.loads(settings), "test")))
    else:
        main()
