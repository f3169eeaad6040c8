"""Run a sentence encoder with ONNX Runtime."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.features import encoder_files, encoder_hub
from maxent_core.features.encoder_recipe import (
    POOLING_FILE,
    Recipe,
    declared_recipe,
    format_1_pooling,
)
from maxent_core.features.encoder_scripts import Scripts

USUAL_ENCODER = "Xenova/all-MiniLM-L6-v2"
HOW_TO_INSTALL = (
    'The encoder is an optional extra. In the project\'s folder, run: pip install ".[encoder]"'
)
_BATCH_TOKENS = 512
# Each takes the memory of a batch.
_MOST_THREADS = 8
# An export by sentence-transformers or Optimum has it: the vector after pooling and later layers.
_SENTENCE_OUTPUT = "sentence_embedding"
_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")


def is_installed() -> bool:
    return all(map(find_spec, ("onnx", "onnxruntime", "tokenizers", "huggingface_hub")))


class Encoder:
    """`digest` identifies the tokenizer, network and weights. The recipe shapes a vector too."""

    def __init__(self, name: str, folder: Path, is_quantised: bool, commit: str | None) -> None:
        self.name, self.commit, self._folder = name, commit, folder
        places = encoder_files.network_places(is_quantised)
        network = encoder_files.network_in(folder, places)
        tokenizer = folder / encoder_files.TOKENIZER_FILE
        if network is None or not tokenizer.is_file():
            raise encoder_files.lacks_files(name, places)
        with running(name):
            weights = encoder_files.weight_files(network)
            if missing := [file.name for file in weights if not file.is_file()]:
                raise self._refusal(
                    f"keeps weights in {quoted_listing(missing)}, which is not beside its network"
                )
            self._session = _session(network, is_quantised)
            self._tokenizer_json = tokenizer.read_bytes()
            digest = hashlib.sha256(self._tokenizer_json)
            # What model files of formats 1 and 2 store: it leaves the files of weights out.
            self.format_2_digest = _extended(digest, [network])
            self.digest = _extended(digest, weights)
        if stray := [i.name for i in self._session.get_inputs() if i.name not in _INPUTS]:
            raise self._refusal(f"needs inputs that a text does not give: {quoted_listing(stray)}")
        self._tokenizer = cache(self._tokenizer_up_to)

    def declared_recipe(self) -> Recipe:
        if self.name == USUAL_ENCODER:
            return Recipe()  # known, so that it never needs the hub a second time
        with self._reading_settings():
            if self.commit:
                declared = encoder_hub.declared_at(self.name, self.commit)
            else:
                declared = encoder_files.declared_in(self._folder)
            recipe = declared_recipe(Path(self.name).name, declared)
        outputs = [output.name for output in self._session.get_outputs()]
        return replace(recipe, output=_SENTENCE_OUTPUT if _SENTENCE_OUTPUT in outputs else None)

    @cached_property
    def _pieces(self) -> dict[int, str]:
        """The text of each token, in the tokenizer's order."""
        with running(self.name):
            tokenizer = self._tokenizer(Recipe.most_tokens)
            return {n: tokenizer.decode([n]) for n in sorted(tokenizer.get_vocab().values())}

    @cached_property
    def scripts(self) -> Scripts:
        return Scripts(self._pieces.values())

    @cached_property
    def words(self) -> list[str]:
        """The tokens that are words when they stand alone, unlike endings such as "ing"."""
        words = {n: word for n, own in self._pieces.items() if (word := own.strip())[:1].isalpha()}
        with running(self.name):
            found = self._tokens([f" {word}" for word in words.values()], Recipe())
        return [word for (n, word), ids in zip(words.items(), found, strict=True) if n in ids]

    def format_1_pooling(self) -> tuple[str, ...]:
        with self._reading_settings():
            return format_1_pooling(encoder_files.declared_in(self._folder, [POOLING_FILE]))

    def encode(self, texts: Sequence[str], recipe: Recipe) -> Floats:
        """Vectors of length 1."""
        with running(self.name):
            tokens = self._tokens([recipe.worded(text) for text in texts], recipe)
            skip = self._unpooled_tokens(recipe)

            def encoded(batch: list[int]) -> Iterator[tuple[int, Floats]]:
                found = self._run(np.array([tokens[row] for row in batch]), recipe)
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

    def _run(self, ids: np.ndarray, recipe: Recipe) -> Floats:
        ones = np.ones_like(ids)
        positions = ones.cumsum(axis=1) - 1 + recipe.first_position
        offered = dict(zip(_INPUTS, (ids, ones, np.zeros_like(ids), positions), strict=True))
        fed = {
            given.name: offered[given.name].astype(np.int32 if "int32" in given.type else np.int64)
            for given in self._session.get_inputs()
        }
        output = recipe.output or self._session.get_outputs()[0].name
        return self._session.run([output], fed)[0].astype(np.float32, copy=False)

    def _refusal(self, fault: str) -> InputError:
        return InputError(
            f"The encoder {quoted(self.name, 200)} {fault}. Use another export of it.",
            Cure("encoder"),
        )

    @contextmanager
    def _reading_settings(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(
                f"Can't use the configuration files of the encoder {quoted(self.name, 200)} "
                f"({error}). Correct them, or choose another.",
                Cure("encoder"),
            ) from error


@contextmanager
def running(name: str) -> Iterator[None]:
    """Blame the encoder's files for an error of the libraries that read them."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # they have no common error type
        raise InputError(
            f"The files of {quoted(name, 200)} are damaged, or not a sentence encoder.",
            Cure("encoder"),
        ) from error


def _extended(digest: Any, files: list[Path]) -> str:
    for path in files:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()[:24]


def _session(network: Path, is_quantised: bool) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # in case the caller has imported it before us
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
