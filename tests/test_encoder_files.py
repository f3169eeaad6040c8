"""Downloads, from a mock of Hugging Face on loopback."""

import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from maxent_core import InputError
from maxent_core.features.encoder_files import all_declared, encoder_folder

NAME, COMMIT = "some/encoder", "c0" * 20
FILES = {
    "tokenizer.json": b"{}",
    "onnx/model.onnx": b"a network's many bytes",
    "1_Pooling/config.json": b'{"pooling_mode_cls_token": true}',
    "sentence_bert_config.json": b'{"max_seq_length": 128}',
}
DECLARED = {
    "1_Pooling/config.json": {"pooling_mode_cls_token": True},
    "sentence_bert_config.json": {"max_seq_length": 128},
}


class Hub(BaseHTTPRequestHandler):
    """Hangs up on paths that hold `server.drops`, and halfway on those that hold `server.cuts`."""

    def do_GET(self):
        hub, path = self.server, self.path.replace(COMMIT, "main").partition("?")[0]
        hub.requests.append(path)
        if hub.drops and hub.drops in path:
            return
        tree = [{"type": "file", "path": file, "size": 1, "oid": "0"} for file in hub.files]
        served = {f"/{NAME}/resolve/main/{file}": body for file, body in hub.files.items()}
        served[f"/api/models/{NAME}/tree/main"] = json.dumps(tree).encode()
        body = served.get(path, b"")
        self.send_response(200 if body else 404)
        if not body:
            self.send_header("X-Error-Code", "EntryNotFound" if NAME in path else "RepoNotFound")
        self.send_header("X-Repo-Commit", COMMIT)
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
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.requests, server.drops, server.cuts = dict(FILES), [], None, None
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(time, "sleep", lambda seconds: None)  # between the client's retries
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def fetch(name=NAME):
    folder = encoder_folder(name)
    return (folder / "onnx/model.onnx").read_bytes(), all_declared(name, folder)


def test_what_was_downloaded_once_needs_no_connection(hub):
    assert fetch() == (FILES["onnx/model.onnx"], DECLARED)
    hub.requests.clear()
    assert fetch() == (FILES["onnx/model.onnx"], DECLARED)
    assert hub.requests == []


@pytest.mark.parametrize(
    ("fault", "path", "message"),
    [
        ("drops", "/", "can't be reached"),
        ("drops", "1_Pooling", "did not finish"),
        ("drops", "model.onnx", "did not finish"),
        ("cuts", "tree", "can't be reached"),
        *(("cuts", file, "did not finish") for file in FILES),
    ],
)
def test_a_lost_connection_is_named_and_the_next_try_gets_everything(hub, fault, path, message):
    setattr(hub, fault, path)
    with pytest.raises(InputError, match=message):
        fetch()
    setattr(hub, fault, None)
    assert fetch() == (FILES["onnx/model.onnx"], DECLARED)


def test_offline_a_partial_cache_is_not_taken_for_the_whole(hub, monkeypatch):
    folder = encoder_folder(NAME)
    (folder / "1_Pooling/config.json").unlink()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert encoder_folder(NAME) == folder
    with pytest.raises(InputError, match="can't be reached"):
        all_declared(NAME, folder)
    (folder / "onnx/model.onnx").unlink()
    with pytest.raises(InputError, match="can't be reached"):
        encoder_folder(NAME)


@pytest.mark.parametrize("name", ["some/other", "./no/such/folder"])
def test_a_wrong_name_is_not_blamed_on_the_connection(hub, name):
    with pytest.raises(InputError, match="Check the name"):
        fetch(name)


def test_a_model_without_onnx_files_is_refused_before_any_download(hub):
    del hub.files["onnx/model.onnx"]
    with pytest.raises(InputError, match="exported to ONNX"):
        fetch()
    assert not any("resolve" in path for path in hub.requests)
