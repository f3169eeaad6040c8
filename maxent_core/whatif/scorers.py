"""A model for the browser's scorer, packed small, since every frame has weights of its own."""

import base64
import hashlib
import json
import zlib
from typing import Any

import numpy as np

from maxent_core.export.description import describe_model, scoring_weights, why_not_describable
from maxent_core.model import Model

# More weights than this are rounded to steps, which packs them into about a sixth.
_MOST_EXACT = 10_000
# In log odds. It moves a probability by a few tenths of a point at most.
_STEP = 0.01
_MOST_WEIGHTS = 12_000_000


def why_no_scorer(model: Model) -> str | None:
    """Return why a browser can't answer rows with this model, if it can't."""
    if why_not_describable(model):
        return "A browser can't run this model's features. Try rows on the Inspect page."
    if model.weights.size > _MOST_WEIGHTS:
        return "This model is too large to send to a browser. Try rows on the Inspect page."
    return None


def packed_scorer(model: Model, sent: set[str]) -> dict[str, Any]:
    """Return the model's weights, and its features unless their digest is among those `sent`."""
    description = describe_model(model)
    del description["weights"]
    own = {name: description.pop(name) for name in ("means", "temperature")}
    features = json.dumps(description, separators=(",", ":"), allow_nan=False).encode()
    digest = hashlib.sha256(features).hexdigest()[:16]
    if digest not in sent:
        sent.add(digest)
        own["features"] = _deflated(features)
    weights = scoring_weights(model)
    if weights.size <= _MOST_EXACT:
        step, weights = None, weights.astype("<f8")
    else:
        largest = float(np.abs(weights).max()) or 1.0
        # Plain counts make a longer row than weighted terms, which takes finer steps.
        is_counted = model.features.text and model.features.text.idf is None
        step = _STEP * model.temperature / (4 if is_counted else 1)
        step = max(min(step, largest / 200), largest / 32_000)
        weights = np.rint(weights / step).astype("<i2")
    return own | {"digest": digest, "step": step, "weights": _deflated(weights.tobytes())}


def _deflated(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 4)).decode()
