"""Time and peak memory from 20,000 to 200,000 rows, for `maxent train` and `maxent predict`."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import Process, arguments, publish, run_process

SIZES = (20_000, 200_000)
CLASSES = 50


def texts(rows: int) -> pd.DataFrame:
    """Words follow Zipf's law, so the vocabulary keeps growing; a fifth belong to the class."""
    rng = np.random.default_rng(0)
    labels, lengths = rng.integers(0, CLASSES, rows), rng.integers(5, 25, rows)
    ranks = rng.zipf(1.25, lengths.sum()) % 2_000_000
    is_topical = rng.random(len(ranks)) < 0.2
    ranks[is_topical] = (
        100 + ranks[is_topical] % 300 * CLASSES + np.repeat(labels, lengths)[is_topical]
    )
    distinct, places = np.unique(ranks, return_inverse=True)
    syllables = [c + v for c in "bdfgklmnprstvz" for v in ("a", "e", "i", "o", "u", "an", "er")]
    spelled = np.array(
        ["".join(rng.choice(syllables, 1 + len(str(r)) // 2)) for r in distinct], object
    )
    sentences = np.split(spelled[places], np.cumsum(lengths)[:-1])
    return pd.DataFrame({"text": [" ".join(words) for words in sentences], "label": labels})


def table(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    mixing, numbers = rng.normal(size=(12, 5)), rng.normal(size=(rows, 12)).round(4)
    labels = (np.sin(2 * numbers) @ mixing + rng.gumbel(size=(rows, 5))).argmax(axis=1)
    frame = pd.DataFrame(numbers).add_prefix("x")
    return frame.assign(kind=rng.choice(list("abcdefgh"), rows), label=labels)


def middling(*command: object) -> Process:
    """Of three runs, the one that is neither the quickest nor the slowest."""
    return sorted((run_process(*command) for _ in range(3)), key=lambda ran: ran.seconds)[1]


def main() -> None:
    options = arguments(__doc__)
    rows = []

    def add(what: str, seconds: list[float], megabytes: list[float]) -> None:
        time = f"{seconds[0]:.1f} → {seconds[1]:.1f} ({seconds[1] / seconds[0]:.1f}×)"
        rows.append(
            [
                what,
                time,
                f"{megabytes[0]:.0f} → {megabytes[1]:.0f} ({megabytes[1] / megabytes[0]:.1f}×)",
            ]
        )
        print(*rows[-1], flush=True)

    with tempfile.TemporaryDirectory() as folder:
        for make in (texts, table):
            files = [Path(folder) / f"{size}.csv" for size in SIZES]
            for size, file in zip(SIZES, files, strict=True):
                make(size).to_csv(file, index=False)
            train = ("-m", "maxent_core.cli", "train", "--no-store", "--json")
            runs = [middling(*train, file, "--out", file.with_suffix(".model")) for file in files]
            results = [json.loads(ran.output[ran.output.index("{\n") :]) for ran in runs]
            memory = [ran.megabytes for ran in runs]
            weights = " → ".join(f"{result['weights']:,}" for result in results)
            add(
                f"train, {make.__name__} ({weights} weights)", [ran.seconds for ran in runs], memory
            )
            add(
                "… its reading, features and fit alone",
                [sum(r["seconds"].values()) for r in results],
                memory,
            )
            model = files[0].with_suffix(".model")
            runs = [middling("-m", "maxent_core.cli", "predict", model, file) for file in files]
            add(
                f"predict, {make.__name__}",
                [ran.seconds for ran in runs],
                [ran.megabytes for ran in runs],
            )
    publish("scaling", ["20,000 → 200,000 rows", "Seconds", "Peak MB"], rows, options.write)


if __name__ == "__main__":
    main()
