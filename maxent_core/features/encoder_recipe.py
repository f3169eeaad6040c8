"""How an encoder turns a text into one vector, as the files of sentence-transformers declare it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from maxent_core.base.arrays import Floats, Ints

POOLING_FILE = "1_Pooling/config.json"
_SENTENCE_FILE = "sentence_bert_config.json"
_PROMPT_FILE = "config_sentence_transformers.json"
_TOKENIZER_FILE = "tokenizer_config.json"
_NETWORK_FILE = "config.json"
DECLARING_FILES = (POOLING_FILE, _SENTENCE_FILE, _PROMPT_FILE, _TOKENIZER_FILE, _NETWORK_FILE)
# The JSON of those that an encoder has, by file name.
Declarations = Mapping[str, Any]

_USUAL_TOKENS = 256
# Attention takes memory by the square of the length.
_MOST_TOKENS = 2048
# From vectors [text, token, number] and the tokens' places, counted from 1.
_POOLINGS: dict[str, Callable[[Floats, Ints], Floats]] = {
    "cls": lambda vectors, places: vectors[:, 0],
    "max": lambda vectors, places: vectors.max(axis=1),
    "mean": lambda vectors, places: vectors.mean(axis=1),
    "mean_sqrt_len_tokens": lambda vectors, places: vectors.sum(axis=1) / len(places) ** 0.5,
    "weightedmean": lambda vectors, places: np.average(vectors, axis=1, weights=places),
    "lasttoken": lambda vectors, places: vectors[:, -1],
}
# Older files have a switch for each, and join the vectors in this order.
_SWITCHES = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
# These number a text's tokens from one more than the padding token's id.
_POSITIONS_AFTER_PADDING = ("roberta", "xlm-roberta", "camembert", "mpnet")
# These need "query: ", and say so only in the prose of their model cards.
_E5 = re.compile(r"(?<![a-z0-9])e5[-_](small|base|large)(?!.*instruct)", re.IGNORECASE)


@dataclass(frozen=True)
class Recipe:
    pooling: tuple[str, ...] = ("mean",)
    most_tokens: int = _USUAL_TOKENS
    prefix: str = ""
    pools_prefix: bool = True
    lowercase: bool = False
    # The network's output that is used; None for its first. One of tokens' vectors is pooled.
    output: str | None = None
    # For a network that is given `position_ids`.
    first_position: int = 0

    def __post_init__(self) -> None:
        if not (self.pooling and set(self.pooling) <= set(_POOLINGS)):
            raise ValueError(f"the pooling must be among {', '.join(_POOLINGS)}")
        if not (isinstance(self.most_tokens, int) and 0 < self.most_tokens <= _MOST_TOKENS):
            raise ValueError("the maximum length must be a number of tokens")
        if not isinstance(self.prefix, str):
            raise ValueError("the prompt must be a text")

    def worded(self, text: str) -> str:
        return (self.prefix + text).lower() if self.lowercase else self.prefix + text

    def pooled(self, vectors: Floats, skip: int) -> Floats:
        """One vector a text, from its tokens' vectors after the first `skip`."""
        places = np.arange(skip, vectors.shape[1]) + 1
        return np.hstack([_POOLINGS[mode](vectors[:, skip:], places) for mode in self.pooling])


def declared_recipe(name: str, declared: Declarations) -> Recipe:
    pooling = declared.get(POOLING_FILE, {})
    switched_on = [mode for switch, mode in _SWITCHES.items() if pooling.get(switch)]
    modes = pooling.get("pooling_mode") or switched_on or "mean"
    return Recipe(
        (modes,) if isinstance(modes, str) else tuple(modes),
        _most_tokens(declared),
        _prefix(name, declared),
        bool(pooling.get("include_prompt", True)),
        bool(declared.get(_SENTENCE_FILE, {}).get("do_lower_case")),
        first_position=_first_position(declared.get(_NETWORK_FILE, {})),
    )


def format_1_pooling(declared: Declarations) -> tuple[str, ...]:
    """What a model of file format 1, which stores no pooling, was trained with."""
    return ("cls",) if declared.get(POOLING_FILE, {}).get("pooling_mode_cls_token") else ("mean",)


def _first_position(network: Mapping[str, Any]) -> int:
    counts_after_padding = network.get("model_type") in _POSITIONS_AFTER_PADDING
    return int(network.get("pad_token_id", 1)) + 1 if counts_after_padding else 0


def _most_tokens(declared: Declarations) -> int:
    if stated := declared.get(_SENTENCE_FILE, {}).get("max_seq_length"):
        return min(stated, _MOST_TOKENS)
    limits = (
        declared.get(_TOKENIZER_FILE, {}).get("model_max_length"),
        declared.get(_NETWORK_FILE, {}).get("max_position_embeddings"),
        # A bare export says what the network can take, but not what length it was tuned for.
        _MOST_TOKENS if _SENTENCE_FILE in declared else _USUAL_TOKENS,
    )
    return int(min(limit for limit in limits if limit and limit > 0))


def _prefix(name: str, declared: Declarations) -> str:
    settings = declared.get(_PROMPT_FILE, {})
    prompts = {use.lower(): prompt for use, prompt in (settings.get("prompts") or {}).items()}
    if default := settings.get("default_prompt_name"):
        return prompts[default.lower()]
    if prompts.get("classification"):
        return prompts["classification"]
    # If documents take a prefix too, the encoder has never seen a text without one.
    if prompts.get("query") and (prompts.get("document") or prompts.get("passage")):
        return prompts["query"]
    names = (name, declared.get(_NETWORK_FILE, {}).get("_name_or_path") or "")
    return "query: " if any(map(_E5.search, names)) else ""
