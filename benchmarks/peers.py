"""Accuracy, time and peak memory beside scikit-learn, fastText and EBM, on one thread each.

Each peer's setting is chosen on dev rows. Then, one at a time and in a process of its own, each
is timed from raw training rows to a fitted model. Ours has its default settings.
"""

import json
import os
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import TABLES, TEXTS, arguments, load, publish, run_process, timed
from benchmarks.contenders import CONTENDERS
from maxent_core import Dataset
from maxent_core.data.splits import with_dev_rows


def fit_and_score(
    dataset: Dataset, contender: str, setting: int, split: str
) -> tuple[float, float]:
    fit, settings, _ = CONTENDERS[contender]
    train, held_out = (dataset.subset(dataset.rows(part)) for part in ("train", split))
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        # A small fit first, so that importing and loading compiled code are not timed.
        fit(train.subset(np.random.default_rng(0).permutation(len(train))[:300]), settings[setting])
        predict, seconds = timed(lambda: fit(train, settings[setting]))
    return float(np.mean(np.asarray(predict(held_out.inputs)) == held_out.labels)), seconds


def best_setting(name: str, contender: str, folder: Path | None) -> int:
    if (count := len(CONTENDERS[contender][1])) == 1:
        return 0
    dataset = with_dev_rows(load(name, folder), 0)
    return max(range(count), key=lambda n: fit_and_score(dataset, contender, n, "dev")[0])


def main() -> None:
    options = arguments(__doc__)
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    pairs = [
        (name, contender)
        for name in (*TEXTS, *TABLES)
        for contender, (_, _, kinds) in CONTENDERS.items()
        if ("text" if name in TEXTS else "table") in kinds
    ]
    with ProcessPoolExecutor() as pool:
        chosen = list(
            pool.map(best_setting, *zip(*pairs, strict=True), [options.data] * len(pairs))
        )
    cells = {}
    for (name, contender), setting in zip(pairs, chosen, strict=True):
        ran = run_process(
            "-m", "benchmarks.peers", "one", name, contender, setting, options.data or ""
        )
        if ran.code:
            raise SystemExit(ran.output)
        accuracy, seconds = json.loads(ran.output.splitlines()[-1])
        cells[name, contender] = f"{accuracy:.2%}, {seconds:.2f} s, {ran.megabytes:.0f} MB"
        print(name, contender, cells[name, contender], flush=True)
    rows = [[name, *(cells.get((name, c), "–") for c in CONTENDERS)] for name in (*TEXTS, *TABLES)]
    publish("peers", ["Set", *CONTENDERS], rows, options.write)


if __name__ == "__main__":
    if sys.argv[1:2] == ["one"]:
        name, contender, setting, folder = sys.argv[2:]
        dataset = load(name, Path(folder) if folder else None)
        print(json.dumps(fit_and_score(dataset, contender, int(setting), "test")))
    else:
        main()
