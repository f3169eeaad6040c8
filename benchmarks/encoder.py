"""The sentence encoder's speed and test accuracy, with its full and its quantised weights."""

import os
import tempfile
from functools import partial

import numpy as np

from benchmarks.common import arguments, load, publish, timed
from maxent_core import Config, DataOptions, train
from maxent_core.features.encoder import EncoderBlock
from maxent_core.features.onnx_encoder import USUAL_ENCODER

SETS = ("banking77", "clinc150")
DRAWS = 5


def main() -> None:
    options = arguments(__doc__)
    rows, seconds = [], dict.fromkeys(("full", "quantised"), 0.0)
    for name in SETS:
        data = load(name, options.data)
        draws = [load(name, options.data, DataOptions(shots=5, seed=seed)) for seed in range(DRAWS)]
        for weights in seconds:
            block = EncoderBlock.fit(["text"], USUAL_ENCODER, weights)
            _, encoding = timed(partial(block.transform, data.inputs))
            seconds[weights] += encoding
            config = Config(encoder=USUAL_ENCODER, encoder_weights=weights)
            whole = train(data, config, curves=False).report.accuracy
            few = np.array([train(draw, config, curves=False).report.accuracy for draw in draws])
            spread = f"{few.mean():.2%} ± {few.std(ddof=1):.2%}"
            rows.append([name, weights, f"{encoding:.1f}", f"{whole:.2%}", spread])
            print(*rows[-1], flush=True)
    ratio = f"{seconds['full'] / seconds['quantised']:.2f}×"
    rows.append(["**both**", "full against quantised", ratio, "", ""])
    header = ["Set", "Weights", "Encoding, s", "All rows", f"5 per class, {DRAWS} draws"]
    publish("encoder", header, rows, options.write)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as no_vectors_yet:
        os.environ["MAXENT_CACHE"] = no_vectors_yet
        main()
