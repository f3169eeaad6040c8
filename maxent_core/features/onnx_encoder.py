"""Run a sentence encoder with ONNX Runtime."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, quoted
from maxent_core.features import encoder_files
from maxent_core.features.encoder_recipe import (
    POOLING_FILE,
    Recipe,
    declared_recipe,
    format_1_pooling,
)

USUAL_ENCODER = "Xenova/all-MiniLM-L6-v2"
HOW_TO_INSTALL = (
    'The encoder is an optional extra. In the project\'s folder, run: pip install ".[encoder]"'
)
_BATCH_TOKENS = 512
# Each takes the memory of a batch.
_MOST_THREADS = 8

_allowed: set[str] = set()


def allow_only(*names: str) -> None:
    """For a shared server, whose visitors must not name its folders or make it download things."""
    _allowed.update(names)


def is_installed() -> bool:
    return all(map(find_spec, ("onnx", "onnxruntime", "tokenizers", "huggingface_hub")))


class Encoder:
    """`digest` identifies the tokenizer and the network. A vector also depends on the recipe."""

    def __init__(self, name: str, is_quantised: bool) -> None:
        places = encoder_files.QUANTISED if is_quantised else encoder_files.FULL
        self._name, self._folder = name, encoder_files.encoder_folder(name, places)
        network = encoder_files.network_in(self._folder, places)
        tokenizer = self._folder / encoder_files.TOKENIZER_FILE
        if network is None or not tokenizer.is_file():
            raise encoder_files.lacks_files(name, places)
        with self._running():
            self._session = _session(network, is_quantised)
            self._tokenizer_json = tokenizer.read_bytes()
            digest = hashlib.sha256(self._tokenizer_json)
            with network.open("rb") as file:
                self.digest = hashlib.file_digest(file, lambda: digest).hexdigest()[:24]
        self._tokenizer = cache(self._tokenizer_up_to)

    def declared_recipe(self) -> Recipe:
        if self._name == USUAL_ENCODER:
            return Recipe()  # known, so that it never needs the hub a second time
        with self._reading_settings():
            declared = encoder_files.all_declared(self._name, self._folder)
            return declared_recipe(Path(self._name).absolute().name, declared)

    def format_1_pooling(self) -> tuple[str, ...]:
        with self._reading_settings():
            return format_1_pooling(encoder_files.declared_in(self._folder, [POOLING_FILE]))

    def encode(self, texts: Sequence[str], recipe: Recipe) -> Floats:
        """Vectors of length 1."""
        with self._running():
            tokens = self._tokens([recipe.worded(text) for text in texts], recipe)
            skip = self._unpooled_tokens(recipe)

            def encoded(batch: list[int]) -> Iterator[tuple[int, Floats]]:
                found = self._run(np.array([tokens[row] for row in batch]))
                if found.ndim == 3:
                    found = recipe.pooled(found, min(skip, found.shape[1] - 1))
                return zip(batch, found / np.linalg.norm(found, axis=1, keepdims=True), strict=True)

            with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
                vectors = dict(chain.from_iterable(pool.map(encoded, _batches(tokens))))
        return np.array([vectors[row] for row in range(len(texts))], np.float32)

    def _tokenizer_up_to(self, most_tokens: int) -> Any:
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_str(self._tokenizer_json.decode())
        tokenizer.padding, tokenizer.truncation = None, Truncation(most_tokens)
        return tokenizer.compile()

    def _tokens(self, texts: list[str], recipe: Recipe) -> list[list[int]]:
        return [found.ids for found in self._tokenizer(recipe.most_tokens).encode_batch(texts)]

    def _unpooled_tokens(self, recipe: Recipe) -> int:
        if recipe.pools_prefix or not recipe.prefix:
            return 0
        prefix, marks = self._tokens([recipe.worded(""), ""], recipe)
        has_end_mark = prefix[-1:] == marks[-1:]
        return len(prefix) - 1 if has_end_mark else len(prefix)

    def _run(self, ids: np.ndarray) -> Floats:
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        fed = {
            given.name: offered[given.name].astype(np.int64) for given in self._session.get_inputs()
        }
        return self._session.run(None, fed)[0]

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # neither library has a common error type
            raise InputError(
                f"The files of {quoted(self._name, 200)} are damaged, or not a sentence encoder.",
                Cure("encoder"),
            ) from error

    @contextmanager
    def _reading_settings(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(
                f"Can't use the configuration files of the encoder {quoted(self._name, 200)} "
                f"({error}). Correct them, or choose another.",
                Cure("encoder"),
            ) from error


def _session(network: Path, is_quantised: bool) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # A batch to each core: cores that shared one would wait for each other after every operation.
    options.intra_op_num_threads = 1
    source: Path | bytes = network
    if is_quantised:
        from maxent_core.features.encoder_quantised import rounding_by_token

        source = rounding_by_token(network)
    return onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def _batches(tokens: list[list[int]]) -> Iterator[list[int]]:
    """Rows whose texts are of one length, so that no padding is computed."""
    by_length = defaultdict(list)
    for row, ids in enumerate(tokens):
        by_length[len(ids)].append(row)
    for length, rows in by_length.items():
        size = max(_BATCH_TOKENS // length, 1)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


@lru_cache(maxsize=2)
def load_encoder(name: str, is_quantised: bool) -> Encoder:
    if _allowed and name not in _allowed:
        raise InputError(
            f"This server offers only the encoder {' or '.join(sorted(_allowed))}.", Cure("encoder")
        )
    if not is_installed():
        raise InputError(HOW_TO_INSTALL)
    return Encoder(name, is_quantised)
