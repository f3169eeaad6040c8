"""What `maxent tune` reaches with the sentence encoder."""

from benchmarks.common import arguments, publish
from benchmarks.encoder import SETS
from benchmarks.tuning import chosen, tuned
from maxent_core.features.onnx_encoder import USUAL_ENCODER


def main() -> None:
    options = arguments(__doc__)
    rows = []
    for name in SETS:
        _, result = tuned(name, options.data, "--encoder", USUAL_ENCODER)
        seconds = f"{result['seconds']['tune']:.1f}"
        rows.append([name, f"{result['accuracy']:.2%}", seconds, chosen(result)])
        print(*rows[-1], flush=True)
    header = ["Set", "Test accuracy", "Search, s", "Changes kept"]
    publish("encoder_tuning", header, rows, options.write)


if __name__ == "__main__":
    main()
