"""Tiny encoders, and a mock of Hugging Face on loopback."""

import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants
from onnx import TensorProto, helper, numpy_helper

from maxent_core.features import encoder_loading

NAME = "some/encoder"
NETWORK, WEIGHTS = "onnx/model.onnx", "onnx/model.onnx_data"
WORDS = ["[UNK]", "bill", "high", "router", "dead", "size"]
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "pre_tokenizer": {"type": "Whitespace"},
    "model": {
        "type": "WordLevel",
        "unk_token": "[UNK]",
        "vocab": {w: WORDS.index(w) for w in WORDS},
    },
}


def table(seed):
    """A vector for each word, or for each position."""
    return np.random.default_rng(seed).normal(size=(len(WORDS), 64)).astype(np.float32)


def tiny_encoder(
    seed=0, weights_in=None, second_input=None, sentence=False, ints="INT64", vectors=None
):
    """The files of a network that looks each word up in `table(seed)`.

    `second_input` adds rows of `table(99)`. `sentence` adds an output: the tokens' maximum.
    `vectors` replaces the words and their table.
    """
    vectors = vectors or dict(zip(WORDS, table(seed), strict=True))
    words, files = numpy_helper.from_array(np.float32(list(vectors.values())), "words"), {}
    if weights_in:
        files[f"onnx/{weights_in}"], words.data_location = words.raw_data, TensorProto.EXTERNAL
        words.external_data.add(key="location", value=weights_in)
        words.ClearField("raw_data")
    inputs, outputs, tensors = ["input_ids"], ["tokens"], [words]
    nodes = [helper.make_node("Gather", ["words", "input_ids"], ["tokens"])]
    if second_input:
        inputs, outputs = [*inputs, second_input], ["sums"]
        tensors.append(numpy_helper.from_array(table(99), "places"))
        nodes.append(helper.make_node("Gather", ["places", second_input], ["added"]))
        nodes.append(helper.make_node("Add", ["tokens", "added"], ["sums"]))
    if sentence:
        outputs.append("sentence_embedding")
        nodes.append(helper.make_node("ReduceMax", ["tokens"], outputs[1:], axes=[1], keepdims=0))
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info(n, getattr(TensorProto, ints), ["b", "t"]) for n in inputs],
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in outputs],
        tensors,
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    vocabulary = TOKENIZER["model"] | {"vocab": {word: n for n, word in enumerate(vectors)}}
    tokenizer = json.dumps(TOKENIZER | {"model": vocabulary}).encode()
    return {"tokenizer.json": tokenizer, NETWORK: model.SerializeToString(), **files}


def in_folder(folder, files):
    for file, contents in files.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(contents)
    return str(folder)


def forget_encoders():
    """As a new process would."""
    encoder_loading._loaded.cache_clear()
    encoder_loading._snapshot.cache_clear()
    encoder_loading._found.clear()


class Hub(ThreadingHTTPServer):
    """Hangs up on paths that hold `drops`, and halfway on those that hold `cuts`.

    `refusal` is a part of a path, with the status and the error code that it gets.
    """

    drops = cuts = refusal = None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address, self.commits, self.requests = f"http://127.0.0.1:{self.server_port}", {}, []

    def push(self, files):
        commit = hashlib.sha1(repr(files).encode()).hexdigest()
        self.commits = {commit: files} | self.commits
        return commit

    def answer(self, path):
        """The status, the error code, the commit and the body."""
        if self.refusal and self.refusal[0] in path:
            return *self.refusal[1:], "", b""
        if f"/{NAME}/" not in path:
            return 404, "RepoNotFound", "", b""
        action, revision, *file = path.partition(f"/{NAME}/")[2].split("/", 2)
        commit = next(iter(self.commits)) if revision == "main" else revision
        if commit not in self.commits:
            return 404, "RevisionNotFound", "", b""
        files = self.commits[commit]
        if action == "resolve":
            body = files.get(file[0], b"")
            return (200, "", commit, body) if body else (404, "EntryNotFound", commit, b"")
        about = {"authors": [], "date": "2025-01-01T00:00:00.000Z", "title": "", "message": ""}
        lists = {
            "tree": [{"type": "file", "path": file, "size": 1, "oid": "0"} for file in files],
            "commits": [{"id": commit, **about} for commit in self.commits],
        }
        return 200, "", commit, json.dumps(lists[action]).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.requests.append(path)
        if hub.drops and hub.drops in path:
            return
        status, code, commit, body = hub.answer(path)
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if hub.cuts and hub.cuts in path else body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with Hub() as server:
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(time, "sleep", lambda seconds: None)  # between the client's retries
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
    forget_encoders()
