"""Loads encoders from a mock hub on 127.0.0.1, and prints the outcome of each scenario as JSON.

Usage: python -m tests.nn.hub_scenarios ENCODER_DIRECTORY, with an empty HF_HOME. huggingface_hub reads HF_ENDPOINT
once, on import, so the scenarios share a process of their own.
"""

import hashlib
import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

lazy from cdecr.config import EncoderConfig
lazy from cdecr.errors import ModelError
lazy from cdecr.nn import hub
lazy from cdecr.nn.encoder import TransformerEncoder

PINNED_COMMIT = "a" * 40
MAIN_COMMIT = "b" * 40


class MockHubHandler(BaseHTTPRequestHandler):
    """Serves `server.files` as each model test/NAME, where NAME selects a fault. `main` has moved to `MAIN_COMMIT`."""

    def do_GET(self):
        self.server.request_paths.append(self.path)
        name, _, resource = self.path.partition("?")[0].partition("/test/")[2].partition("/")
        operation, _, location = resource.partition("/")
        revision, _, file_name = location.partition("/")
        if name == "unanswered":
            self.rfile.read()  # until the client disconnects
        elif name == "dropped":
            pass
        elif name == "mirrored" and revision == PINNED_COMMIT:
            self.send_error(403)
        elif name and operation in ("", "revision"):
            self.send_content(json.dumps({"id": f"test/{name}", "sha": MAIN_COMMIT}).encode(), MAIN_COMMIT)
        elif operation == "resolve" and file_name in self.server.files:
            commit_hash = MAIN_COMMIT if revision == "main" else revision
            is_truncated = name == "truncated" and file_name == "model.safetensors"
            self.send_content(self.server.files[file_name], commit_hash, is_truncated)
        else:
            self.send_response(404)
            self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()

    do_HEAD = do_GET  # noqa: N815

    def send_content(self, content, commit_hash, is_truncated=False):
        self.send_response(200)
        self.send_header("X-Repo-Commit", commit_hash)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content[:100] if is_truncated else content)

    def log_message(self, *_):
        pass


def write_cached_main(name, files):
    """Put `files` in the cache as the revision `main` of test/`name`."""
    directory = Path(os.environ["HF_HOME"], "hub", f"models--test--{name}")
    contents = {f"snapshots/{MAIN_COMMIT}/{file_name}": content for file_name, content in files.items()}
    for relative_path, content in (contents | {"refs/main": MAIN_COMMIT.encode()}).items():
        (directory / relative_path).parent.mkdir(parents=True, exist_ok=True)
        (directory / relative_path).write_bytes(content)


def run_scenarios(server, encoder_directory):
    config = EncoderConfig(
        name=str(encoder_directory), device="cpu", precision="float32", window_tokens=8, discourse_layer_range=(0, 1)
    )
    pinned = TransformerEncoder(config).compute_fingerprint().model_copy(update={"revision": PINNED_COMMIT})

    def load_encoder(name, expected=pinned):
        try:
            encoder = TransformerEncoder(config.model_copy(update={"name": f"test/{name}"}), expected)
            outcome = {"revision": encoder.revision}
        except ModelError as error:
            outcome = {"error": str(error)}
        outcome["requests"] = server.request_paths.copy()
        server.request_paths.clear()
        return outcome

    write_cached_main("cached", server.files)
    write_cached_main("changed", server.files | {"config.json": server.files["config.json"].replace(b"gelu", b"relu")})
    write_cached_main("incomplete", {"config.json": server.files["config.json"]})
    time.sleep = lambda _: None  # between the attempts to resume a download

    # These come first, because huggingface_hub makes its telemetry request only once in a process.
    outcomes = {"cached unpinned": load_encoder("cached", None), "cached": load_encoder("cached")}
    for name in ("pinned", "mirrored", "changed", "incomplete"):
        outcomes[name] = load_encoder(name)
        outcomes[f"{name} again"] = load_encoder(name)
    outcomes["unpinned"] = load_encoder("unpinned", None)
    outcomes["unpinned again"] = load_encoder("unpinned", None)
    outcomes["dropped"] = load_encoder("dropped")
    outcomes["truncated"] = load_encoder("truncated")
    hub.RESPONSE_TIMEOUT_SECONDS = 0.5
    outcomes["unanswered"] = load_encoder("unanswered")
    server.shutdown()
    server.server_close()
    outcomes["refused"] = load_encoder("refused")
    return outcomes


def main():
    encoder_directory = Path(sys.argv[1])
    server = ThreadingHTTPServer(("127.0.0.1", 0), MockHubHandler)
    server.files = {path.name: path.read_bytes() for path in encoder_directory.iterdir()}
    server.request_paths = []
    assert "huggingface_hub" not in sys.modules
    os.environ["HF_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(json.dumps(run_scenarios(server, encoder_directory)))


if __name__ == "__main__":
    main()
