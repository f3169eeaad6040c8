"""Run a sentence encoder with ONNX Runtime. It comes from a folder, or from Hugging Face."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from maxent_core.base import progress
from maxent_core.base.arrays import Floats
from maxent_core.base.errors import InputError, quoted

USUAL_ENCODER = "Xenova/all-MiniLM-L6-v2"
HOW_TO_INSTALL = (
    'The encoder is an optional extra. In the project\'s folder, run: pip install ".[encoder]"'
)
_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_POOLING_FILE = "1_Pooling/config.json"
_MOST_TOKENS = 256
_BATCH_TOKENS = 1024


_allowed: set[str] = set()


def allow_only(*names: str) -> None:
    """For a shared server, whose visitors must not name its folders or make it download things."""
    _allowed.update(names)


def is_installed() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))


class Encoder:
    def __init__(self, folder: Path, model_file: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(
            folder / model_file, providers=["CPUExecutionProvider"]
        )
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        pooling = folder / _POOLING_FILE
        self._takes_first = pooling.is_file() and json.loads(pooling.read_bytes()).get(
            "pooling_mode_cls_token"
        )
        digest = hashlib.sha256((folder / "tokenizer.json").read_bytes())
        with (folder / model_file).open("rb") as file:
            self.digest = hashlib.file_digest(file, lambda: digest).hexdigest()[:24]

    def encode(self, texts: Sequence[str]) -> Floats:
        """Vectors of length 1. Batches hold texts of one length, so that no padding is computed."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch(list(texts))]
        by_length = defaultdict(list)
        for row, ids in enumerate(tokens):
            by_length[len(ids)].append(row)
        vectors: dict[int, Floats] = {}
        for length, rows in by_length.items():
            size = max(_BATCH_TOKENS // length, 1)
            for batch in (rows[start : start + size] for start in range(0, len(rows), size)):
                vectors.update(
                    zip(batch, self._run(np.array([tokens[row] for row in batch])), strict=True)
                )
        return np.array([vectors[row] for row in range(len(texts))], np.float32)

    def _run(self, ids: np.ndarray) -> Floats:
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        fed = {
            given.name: offered[given.name].astype(np.int64) for given in self._session.get_inputs()
        }
        pooled = self._session.run(None, fed)[0]
        if pooled.ndim == 3:
            pooled = pooled[:, 0] if self._takes_first else pooled.mean(axis=1)
        return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)


@lru_cache(maxsize=2)
def load_encoder(name: str) -> Encoder:
    if _allowed and name not in _allowed:
        raise InputError(f"This server offers only the encoder {' or '.join(sorted(_allowed))}.")
    if not is_installed():
        raise InputError(HOW_TO_INSTALL)
    folder = Path(name) if Path(name).is_dir() else _download(name)
    model_file = next((file for file in _MODEL_FILES if (folder / file).is_file()), None)
    if model_file is None or not (folder / "tokenizer.json").is_file():
        raise InputError(
            f"The encoder {quoted(name, 200)} needs tokenizer.json and "
            f"{' or '.join(_MODEL_FILES)}. Choose one that is exported to ONNX, such as "
            f"{USUAL_ENCODER}."
        )
    try:
        encoder = Encoder(folder, model_file)
        encoder.encode(["trial"])
    except Exception as error:  # neither library has a common error type
        raise InputError(
            f"The files of {quoted(name, 200)} are damaged, or not a sentence encoder."
        ) from error
    return encoder


def _download(name: str) -> Path:
    import huggingface_hub as hub

    def cached(file: str) -> str | None:
        found = hub.try_to_load_from_cache(name, file)
        return found if isinstance(found, str) else None

    def fetch_if_there(file: str) -> bool:
        progress.report(f"Downloading {file} of the encoder {name}")
        with suppress(hub.errors.EntryNotFoundError):
            return bool(hub.hf_hub_download(name, file))
        return False

    try:
        # What is in the cache stays in use, so a model keeps the encoder that it was trained with.
        if not ((tokenizer := cached("tokenizer.json")) and any(map(cached, _MODEL_FILES))):
            tokenizer = hub.hf_hub_download(name, "tokenizer.json")
            fetch_if_there(_POOLING_FILE)
            any(map(fetch_if_there, _MODEL_FILES))
    except (OSError, ValueError, hub.errors.EntryNotFoundError) as error:
        raise InputError(
            f"{quoted(name, 200)} is not a folder, and could not be fetched from Hugging Face. "
            f"Check the name (such as {USUAL_ENCODER}) and the connection, or name a folder."
        ) from error
    return Path(tokenizer).parent
