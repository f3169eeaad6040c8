"""Test accuracy with the sentence encoder and otherwise default settings."""

import numpy as np

from benchmarks.common import arguments, load, publish
from maxent_core import Config, DataOptions, train
from maxent_core.features.onnx_encoder import USUAL_ENCODER

DRAWS = 5


def main() -> None:
    options = arguments(__doc__)
    rows = []
    for name in ("banking77", "clinc150"):
        config = Config(encoder=USUAL_ENCODER)
        whole = train(load(name, options.data), config, curves=False).report.accuracy
        draws = (load(name, options.data, DataOptions(shots=5, seed=seed)) for seed in range(DRAWS))
        few = np.array([train(draw, config, curves=False).report.accuracy for draw in draws])
        rows.append([name, f"{whole:.2%}", f"{few.mean():.2%} ± {few.std(ddof=1):.2%}"])
        print(*rows[-1], flush=True)
    publish("encoder", ["Set", "All rows", f"5 per class, {DRAWS} draws"], rows, options.write)


if __name__ == "__main__":
    main()
