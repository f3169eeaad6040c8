"""The off-topic requests that are rejected while most real ones are kept."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import arguments, load, publish
from maxent_core import Config, DataOptions, Dataset, Model, load_dataset, train


def data_sets(folder: Path) -> Iterator[tuple[str, Dataset, float]]:
    """Each with the share of its real rows to keep."""
    name = "few/curekart_off_topic"
    yield name, load(name, folder, DataOptions(off_topic_label="NO_NODES_DETECTED")), 0.9
    files = [folder / f"{name}.csv.gz" for name in ("clinc150", "clinc150_oos")]
    yield "clinc150", load_dataset(files, DataOptions(off_topic_label="oos")), 0.95


def figures(model: Model, real: Dataset, off_topic: Dataset, keep: float) -> list[str]:
    made, others = model.predict(real.inputs), model.predict(off_topic.inputs)
    sure, unsure = (np.where(own.is_unknown, 0, own.certainty) for own in (made, others))
    shares = [
        (unsure < np.quantile(sure, 1 - keep, method="lower")).mean(),
        (~made.abstain).mean(),
        others.abstain.mean(),
        (made.labels == real.labels)[~made.abstain].mean(),
    ]
    return [f"{share:.1%}" for share in shares]


def main() -> None:
    options = arguments(__doc__)
    if options.data is None:
        raise SystemExit("Name a folder with the sets (--data).")
    rows = []
    for name, data, keep in data_sets(options.data):
        assert data.labelled_off_topic
        judges = data.part("test"), data.labelled_off_topic.part("test")
        for title, own in (("no", replace(data, labelled_off_topic=None)), ("yes", data)):
            model = train(own, Config(keep=keep), curves=False).model
            rows.append([f"`{name}`", f"{keep:g}", title, *figures(model, *judges, keep)])
            print(*rows[-1], flush=True)
    header = ["Data", "Share to keep", "Trained on off-topic rows", "Rejected at that share"]
    header += ["Real rows kept", "Off-topic rows rejected", "Kept rows right"]
    publish("off_topic", header, rows, options.write)


if __name__ == "__main__":
    main()
