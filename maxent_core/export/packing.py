"""Fill the predictor's template with a model. Users' text enters only as base 64."""

import base64
import json
import re
import sys
import zlib
from functools import cache
from typing import Any

import numpy as np
import regex

from maxent_core.base.errors import InputError
from maxent_core.export.inlining import standalone_source
from maxent_core.features import tokens
from maxent_core.features.block import Block
from maxent_core.features.continuous import NumberBlock, cardinal_cubics
from maxent_core.features.surface import CategoryShapes, SurfaceBlock
from maxent_core.features.text import TextBlock
from maxent_core.model import Model
from maxent_core.model.fields import block_fields
from maxent_core.reading.cells.reading import Reading
from maxent_core.reading.kinds import UNSPACED_SCRIPTS

_CAN_EXPORT = ("text", "number", "category", "interaction", "surface", "sparse")


def why_not_exportable(model: Model) -> str | None:
    kinds = {block.kind for block in model.features.blocks} - set(_CAN_EXPORT)
    if "encoder" in kinds:
        return (
            "This model needs a sentence encoder, which the standard library can't run. "
            "Use the model file with maxent predict, or train without --encoder."
        )
    return (
        "This model takes a sparse matrix, not raw columns. Export its weights as CSV."
        if kinds
        else None
    )


def standalone_predictor(model: Model) -> str:
    if reason := why_not_exportable(model):
        raise InputError(reason)
    weights = model.weights.astype(model.weights.dtype.newbyteorder("<"))
    about = {
        "classes": model.classes,
        "roles": model.features.roles,
        "bias": model.features.bias,
        "temperature": model.temperature,
        "abstain_below": model.config.abstain_below,
        "threshold": model.rule.threshold,
        "doubt_at": model.rule.doubt_at,
        "target": model.rule.target,
        "weight_type": weights.dtype.char,
        "readings": {
            name: model.readings.get(name, Reading()).to_dict() for name in model.features.numbers
        },
        "unspaced_ngrams": tokens.UNSPACED_NGRAMS,
        "characters": _character_classes(),
        "blocks": [
            _described(block) | {"first_row": s.start} for block, s in model.features.spans.items()
        ],
    }
    template = standalone_source("maxent_core.export.predictor")
    described = json.dumps(about, default=np.ndarray.tolist).encode()
    for name, content in (("ABOUT", described), ("WEIGHTS", weights.tobytes())):
        packed = base64.b64encode(zlib.compress(content, 1)).decode()
        template = template.replace(f'_PACKED_{name} = ""', f'_PACKED_{name} = "{packed}"')
    return template


def _described(block: Block) -> dict[str, Any]:
    values = block_fields(block)
    if isinstance(block, TextBlock):
        values |= {"part_length": block.part_length, "is_evidence": block.is_evidence}
    if isinstance(block, NumberBlock) and block.treatment == "spline" and block.size > 1:
        # By interval, then by basis function: the cubic's coefficients, highest power first.
        values["cubics"] = cardinal_cubics(block.size).transpose(1, 2, 0)
    if isinstance(block, SurfaceBlock):
        values["products"] = block.products.T
        for key, side in (("first", block.first), ("second", block.second)):
            if isinstance(side, CategoryShapes):
                values[key]["spreads"] = side.spreads
    return values


@cache
def _character_classes() -> dict[str, str]:
    """Spelled out as ranges, because `re` knows no Unicode properties."""
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    properties = {
        "unspaced": f"[{UNSPACED_SCRIPTS}]+",
        "mark": r"\p{M}+",
        "word": rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]+",
    }
    return {
        name: "".join(
            f"{re.escape(run[0])}-{re.escape(run[-1])}"
            for run in regex.findall(pattern, everything)
        )
        for name, pattern in properties.items()
    }
