"""What a model file holds, field by field, and how older versions become the current one.

The keys on the left are the format. They stay as they are when an attribute is renamed.
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from maxent_core.config import Config
from maxent_core.config.given import GivenFile
from maxent_core.data.readings import recalled_readings
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.continuous import NumberBlock
from maxent_core.features.encoder import EncoderBlock
from maxent_core.features.feature_map import FeatureMap
from maxent_core.features.interaction import InteractionBlock
from maxent_core.features.matrix import MatrixBlock
from maxent_core.features.sparse_column import SparseColumnBlock
from maxent_core.features.surface import CategoryShapes, NumberShapes, SurfaceBlock
from maxent_core.features.text import TextBlock
from maxent_core.model.classifier import Model, OffTopic, TrainedOn
from maxent_core.model.profile import Bins, Profile, Words
from maxent_core.model.row_hashes import RowHashes, bits_of
from maxent_core.model.term_means import TermMeans
from maxent_core.reading.cells.reading import Reading
from maxent_core.reading.options import Origin
from maxent_core.stats.two_samples import Means, Shares

# JSON values, with arrays among them at any depth.
Fields = dict[str, Any]

# For each kind of block, or part of one: its class, and the attribute behind each stored key.
_BLOCKS: dict[str, tuple[type, dict[str, str]]] = {
    "text": (
        TextBlock,
        {
            "columns": "columns",
            "case": "case",
            "word_ngrams": "word_ngrams",
            "char_ngrams": "char_ngrams",
            "word_terms": "word_terms",
            "char_terms": "char_terms",
            "idf": "idf",
            "length": "length",
            "earlier_words": "earlier_words",
            "earlier_chars": "earlier_chars",
            "addresses": "addresses",
            "meaning_only": "meaning_only",
        },
    ),
    "number": (
        NumberBlock,
        {
            "column": "column",
            "treatment": "treatment",
            "size": "size",
            "values": "values",
            "positions": "positions",
            "lowest": "lowest",
            "highest": "highest",
            "has_blanks": "has_blanks",
            "codes": "codes",
        },
    ),
    "category": (
        CategoryBlock,
        {"column": "column", "case": "case", "levels": "levels", "spellings": "spellings"},
    ),
    "interaction": (
        InteractionBlock,
        {
            "columns": "columns",
            "first": "first",
            "second": "second",
            "first_codes": "first_codes",
            "second_codes": "second_codes",
        },
    ),
    "encoder": (
        EncoderBlock,
        {
            "columns": "columns",
            "name": "name",
            "commit": "commit",
            "is_quantised": "is_quantised",
            "digest": "digest",
            "size": "size",
            "pooling": "pooling",
            "most_tokens": "most_tokens",
            "prefix": "prefix",
            "pools_prefix": "pools_prefix",
            "lowercase": "lowercase",
            "output": "output",
            "first_position": "first_position",
        },
    ),
    "surface": (SurfaceBlock, {"first": "first", "second": "second", "order": "order"}),
    "number shapes": (
        NumberShapes,
        {"column": "column", "ranks": "ranks", "means": "means", "codes": "codes"},
    ),
    "category shapes": (CategoryShapes, {"block": "block", "common": "common", "shares": "shares"}),
    "sparse": (SparseColumnBlock, {"column": "column", "indices": "indices"}),
    "matrix": (MatrixBlock, {"size": "size"}),
}
_KINDS = {block: kind for kind, (block, _) in _BLOCKS.items()}


def block_fields(block: object) -> Fields:
    kind = _KINDS[type(block)]
    values = {key: getattr(block, name) for key, name in _BLOCKS[kind][1].items()}
    return {"kind": kind} | {
        k: block_fields(v) if type(v) in _KINDS else v for k, v in values.items()
    }


def _block(fields: Fields) -> Any:
    def restored(value: Any) -> Any:
        if isinstance(value, dict):
            return _block(value)
        return tuple(value) if isinstance(value, list) else value

    block, attributes = _BLOCKS[fields["kind"]]
    return block(**{name: restored(fields[key]) for key, name in attributes.items()})


def _means_fields(means: TermMeans) -> Fields:
    """The profile's many short arrays are lists, which spares the file an entry for each."""

    def shares(own: Shares) -> Fields:
        return {"values": own.values.tolist(), "rows": own.rows.tolist(), "units": own.units}

    def profile(own: Profile) -> Fields:
        scores = own.scores
        return {
            "bins": {
                column: {"edges": bins.edges, "cells": bins.cells, "shares": shares(bins.shares)}
                for column, bins in own.bins.items()
            },
            "words": own.words and {"words": own.words.words, "shares": shares(own.words.shares)},
            "scores": {
                "values": scores.values,
                "variances": scores.variances,
                "units": scores.units,
            },
            "answers": own.answers and shares(own.answers),
        }

    kept = means.profile and profile(means.profile)
    return {"scores": means.scores, "prior": means.prior, "profile": kept}


def _means_from(fields: Fields) -> TermMeans:
    def shares(own: Fields) -> Shares:
        values, rows = np.array([own["values"], own["rows"]], float)
        return Shares(values, rows, float(own["units"]))

    def profile(own: Fields) -> Profile:
        scores, words = own["scores"], own["words"]
        return Profile(
            {
                column: Bins(list(map(float, bins["edges"])), bins["cells"], shares(bins["shares"]))
                for column, bins in own["bins"].items()
            },
            words and Words(words["words"], shares(words["shares"])),
            Means(scores["values"], scores["variances"], float(scores["units"])),
            own["answers"] and shares(own["answers"]),
        )

    kept = fields.get("profile")
    return TermMeans(fields["scores"], fields["prior"], kept and profile(kept))


def model_fields(model: Model) -> Fields:
    return {
        "classes": model.classes,
        "config": model.config.to_dict(),
        # The settings only name their files. This one goes along, for reports and updates.
        "drawn_curves": (drawn := model.config.prior_curves) and drawn.packed(),
        "temperature": model.temperature,
        "origin": model.origin and asdict(model.origin),
        "roles": model.features.roles,
        "readings": {name: reading.to_dict() for name, reading in model.readings.items()},
        "bias": model.features.bias,
        "weights": model.weights,
        "prior_mean": model.prior_mean,
        "scales": model.scales,
        "training_rows": model.training_rows,
        "trained_on": model.trained_on and asdict(model.trained_on),
        "row_hashes": [table.to_dict() for table in model.row_hashes],
        "doubts_even_chances": model.doubts_even_chances,
        "term_means": model.term_means and _means_fields(model.term_means),
        "off_topic": model.off_topic
        and {
            "label": model.off_topic.label,
            "weights": model.off_topic.weights,
            "lift": model.off_topic.lift,
        },
        "pins": model.pin_file
        and {"name": model.pin_file.name, "rows": model.pin_file.read().decode()},
        "blocks": [block_fields(block) for block in model.features.blocks],
    }


def model_from(fields: Fields) -> Model:
    blocks, settings = tuple(map(_block, fields["blocks"])), fields["config"]
    if drawn := settings.get("prior_curves"):
        settings = settings | {"prior_curves": GivenFile.unpacked(drawn, fields["drawn_curves"])}
    return Model(
        features=FeatureMap(fields["roles"], blocks, float(fields["bias"])),
        classes=tuple(fields["classes"]),
        weights=fields["weights"],
        config=Config.from_dict(settings),
        prior_mean=fields["prior_mean"],
        temperature=float(fields["temperature"]),
        origin=Origin.from_dict(fields["origin"]),
        readings={name: Reading.from_dict(kept) for name, kept in fields["readings"].items()},
        scales=fields["scales"] and tuple(fields["scales"]),
        training_rows=fields["training_rows"],
        trained_on=fields["trained_on"] and TrainedOn(**fields["trained_on"]),
        row_hashes=tuple(map(RowHashes.from_dict, fields["row_hashes"])),
        doubts_even_chances=bool(fields["doubts_even_chances"]),
        term_means=fields["term_means"] and _means_from(fields["term_means"]),
        off_topic=(none := fields["off_topic"])
        and OffTopic(none["label"], none["weights"], float(none["lift"])),
        pin_file=(pins := fields["pins"]) and GivenFile.of(pins["name"], pins["rows"].encode()),
    )


def _version_1_to_2(fields: Fields) -> None:
    readings = recalled_readings(fields["roles"], Origin.from_dict(fields["origin"]))
    fields["readings"] = {name: reading.to_dict() for name, reading in readings.items()}
    fields.update(scales=None, training_rows=None, trained_on=None, row_marks=np.zeros(0))
    for block in fields["blocks"]:
        if block["kind"] in ("text", "category"):
            block["case"] = "lower" if block.pop("lowercase") else "keep"
        if block["kind"] == "text":
            block.update(earlier_words=[], earlier_chars=[])
        if block["kind"] == "pairs":
            block["kind"] = "sparse"
        if block["kind"] == "encoder":
            block.update(
                pooling=None, most_tokens=256, prefix="", pools_prefix=True, lowercase=False
            )
            block["is_quantised"], fields["config"]["encoder_weights"] = False, "full"


def _version_2_to_3(fields: Fields) -> None:
    """Version 2 held the lowest 5,000 of the rows' exact hashes, which could give a row away."""
    hashes = fields.pop("row_marks")
    coverage = float(np.nextafter(hashes.max(), 1)) if len(hashes) == 5000 else 1.0
    # How often its rows repeat is not known. Separate samples of short texts share about a tenth.
    table = RowHashes(bits_of(hashes / coverage), 0.1, coverage, folds_text=False)
    fields["row_hashes"] = [table.to_dict()] if len(hashes) else []
    fields.update(doubts_even_chances=True, term_means=None, off_topic=None, pins=None)
    for block in fields["blocks"]:
        if block["kind"] == "encoder":
            block.update(commit=None, output=None, first_position=0)
        if block["kind"] == "text":
            block.update(addresses=None, meaning_only=[])
        if block["kind"] == "interaction":
            block.update(first_codes=[], second_codes=[])
        for part in (block["first"], block["second"]) if block["kind"] == "surface" else (block,):
            if part["kind"] in ("number", "number shapes"):
                part["codes"] = []
            if (category := part.get("block", part))["kind"] == "category":
                category["spellings"] = []


# By the version that each starts from. A step changes the fields in place.
MIGRATIONS: Mapping[int, Callable[[Fields], None]] = {1: _version_1_to_2, 2: _version_2_to_3}
VERSION = len(MIGRATIONS) + 1
