"""On CLINC150: the off-topic requests that are rejected while 95% of the real ones are kept."""

from dataclasses import replace

from benchmarks.common import arguments, load, publish
from maxent_core import Config, evaluate, train
from maxent_core.data.loading import load_table
from maxent_core.features.onnx_encoder import USUAL_ENCODER
from maxent_core.reading.options import DataOptions

KEEP = 0.95
FEATURES = {"n-grams": None, "n-grams and the encoder": USUAL_ENCODER}


def main() -> None:
    options = arguments(__doc__)
    if options.data is None:
        raise SystemExit("Name a folder with clinc150.csv.gz and clinc150_oos.csv.gz (--data).")
    real = load("clinc150", options.data)
    off_topic = load_table(options.data / "clinc150_oos.csv.gz", DataOptions(), "test").cells
    rows = []
    for title, encoder in FEATURES.items():
        model = train(real, Config(keep=KEEP, encoder=encoder), curves=False).model
        row = [title, f"{model.config.abstain_below:.4g}"]
        for split in ("dev", "test"):
            data = replace(real, off_topic=off_topic.loc[off_topic["split"] == split, ["text"]])
            found = evaluate(model, data, split=split).to_dict()
            row += [f"{found['answered']:.1%}", f"{found['off_topic_rejected']:.1%}"]
        rows.append([*row, f"{found['accuracy_if_answered']:.1%}"])
        print(*rows[-1], flush=True)
    header = ["Features", "Threshold", "Real dev rows kept", "Off-topic dev rows rejected"]
    header += ["Real test rows kept", "Off-topic test rows rejected", "Kept test rows right"]
    publish("off_topic", header, rows, options.write)


if __name__ == "__main__":
    main()
