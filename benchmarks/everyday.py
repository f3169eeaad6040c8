"""What people wait for every day, each beside its peer in the same run, on one thread.

Every measurement is a process of its own. Ours and the peer's take turns, and the median counts.
"""

import json
import os
import statistics
import sys
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import arguments, publish, run_process, timed
from maxent_core import Config, Dataset, load_dataset, train

# Python's arguments.
Command = Sequence[object]
MAXENT = ("-m", "maxent_core.cli")
IMPORTS = ("-c", "import pandas, scipy.sparse")
INSIDE = ("-m", "benchmarks.everyday")
_PREDICTIONS = 300


def peers_features(rows: Dataset) -> Any:
    """scikit-learn on our kinds of features: n-grams, splines, and a column for each category."""
    from sklearn.compose import make_column_transformer
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import OneHotEncoder, SplineTransformer

    words = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|\S", sublinear_tf=True)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    return make_column_transformer(
        (words, "text"),
        (letters, "text"),
        (SplineTransformer(handle_missing="zeros"), rows.columns("number")),
        (OneHotEncoder(handle_unknown="ignore"), rows.columns("category")),
    )


def fitted(who: str, rows: Dataset, c: float) -> Any:
    """A function from rows to their labels. `who` is a preset of ours, or a peer."""
    if who == "LinearSVC":
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import LinearSVC

        pipeline = make_pipeline(peers_features(rows), LinearSVC(C=c, random_state=0))
        return pipeline.fit(rows.inputs, rows.labels).predict
    model = train(rows, Config.preset(who), curves=False).model
    return lambda inputs: model.predict(inputs).labels


def part(dataset: Dataset, split: str) -> Dataset:
    return dataset.subset(dataset.rows(split))


def accuracy(predict: Any, rows: Dataset) -> float:
    return float(np.mean(predict(rows.inputs) == rows.labels))


def best_c(dataset: Dataset) -> float:
    """On dev rows. The features are made once."""
    from sklearn.svm import LinearSVC

    rows, dev = part(dataset, "train"), part(dataset, "dev")
    features = peers_features(rows)
    known, asked = features.fit_transform(rows.inputs), features.transform(dev.inputs)

    def on_dev(c: float) -> float:
        return LinearSVC(C=c, random_state=0).fit(known, rows.labels).score(asked, dev.labels)

    return max((0.1, 0.3, 1.0), key=on_dev)


def one_row(who: str, c: float, dataset: Dataset) -> tuple[float, float]:
    """Each time another test row."""
    predict, test = fitted(who, part(dataset, "train"), c), part(dataset, "test")
    rows = iter([test.inputs.iloc[[n % len(test)]] for n in range(_PREDICTIONS)])
    return timed(lambda: predict(next(rows)), _PREDICTIONS)[1], accuracy(predict, test)


def whole_fit(who: str, c: float, dataset: Dataset) -> tuple[float, float]:
    rows = part(dataset, "train")
    # A small fit first, so that importing and loading compiled code are not timed.
    fitted(who, rows.subset(np.arange(300)), c)
    predict, seconds = timed(lambda: fitted(who, rows, c))
    return seconds, accuracy(predict, part(dataset, "test"))


@dataclass(frozen=True)
class Figures:
    seconds: float
    megabytes: float
    accuracy: float | None = None

    def __str__(self) -> str:
        time = f"{self.seconds:.2f} s" if self.seconds > 0.1 else f"{self.seconds * 1000:.2f} ms"
        right = "" if self.accuracy is None else f", {self.accuracy:.2%}"
        return f"{time}, {self.megabytes:.0f} MB{right}"


def measure(command: Command) -> Figures:
    ran = run_process(*command)
    if ran.code:
        raise SystemExit(ran.output)
    if tuple(command[:2]) != INSIDE:
        return Figures(ran.seconds, ran.megabytes)
    seconds, right = json.loads(ran.output.splitlines()[-1])
    return Figures(seconds, ran.megabytes, right)


def compare(
    paths: dict[str, Command], peer: str, theirs: Command, turns: int = 1
) -> list[list[str]]:
    """A row of the table for each of our paths."""
    rounds = [list(map(measure, [*paths.values(), theirs])) for _ in range(turns)]
    *ours, other = (
        Figures(
            statistics.median(run.seconds for run in runs),
            max(run.megabytes for run in runs),
            runs[0].accuracy,
        )
        for runs in zip(*rounds, strict=True)
    )
    return [
        [path, str(own), peer, str(other), f"{own.seconds / other.seconds:.3g}"]
        for path, own in zip(paths, ours, strict=True)
    ]


def write_wide_table(path: Path) -> None:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(2000, 2000)).round(4)).add_prefix("x")
    table.assign(label=rng.choice(["yes", "no"], 2000)).to_csv(path, index=False)


def commands(folder: Path) -> list[list[str]]:
    model, row, wide = folder / "tickets.maxent", folder / "row.csv", folder / "wide.csv"
    load_dataset("tickets").inputs[:1].to_csv(row, index=False)
    write_wide_table(wide)
    predict, data = (*MAXENT, "predict", model, row), (*MAXENT, "data", wide)
    # The first runs leave the bytecode and the compiled solver that any later one finds.
    for first in ((*MAXENT, "train", "tickets", "--out", model), predict, data):
        measure(first)
    short: dict[str, Command] = {
        "`maxent predict`, one row of `tickets`": predict,
        "`maxent train call_routing`": (*MAXENT, "train", "call_routing"),
    }
    reading = ("-c", f"import pandas; pandas.read_csv({str(wide)!r})")
    return [
        *compare(short, "Importing pandas and `scipy.sparse`", IMPORTS, 7),
        *compare({"`maxent data`, 2,000 rows × 2,000 numbers": data}, "`read_csv`", reading, 5),
    ]


def in_python(work: str, name: str, presets: dict[str, str], turns: int) -> list[list[str]]:
    c = best_c(load_dataset(name))
    ours: dict[str, Command] = {path: (*INSIDE, work, p, c, name) for path, p in presets.items()}
    return compare(ours, f"LinearSVC, C = {c:g}", (*INSIDE, work, "LinearSVC", c, name), turns)


def main() -> None:
    options = arguments(__doc__)
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MAXENT_HOME"] = folder
        rows = commands(Path(folder))
    rows += in_python("row", "tickets", {"`Model.predict`, one row of `tickets`": "auto"}, 3)
    if options.data:
        presets = {f"Clothing reviews to a model, `{p}`": p for p in ("auto", "accurate")}
        rows += in_python("fit", str(options.data / "clothing.csv.gz"), presets, 1)
    publish("everyday", ["Path", "MaxEnt Lab", "Peer", "The peer", "Ratio"], rows, options.write)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1:2] in (["row"], ["fit"]):
        work, who, c, name = sys.argv[1:]
        timing = one_row if work == "row" else whole_fit
        print(json.dumps(timing(who, float(c), load_dataset(name))))
    else:
        main()
