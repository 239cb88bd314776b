import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from click.testing import CliRunner

from cdecr.cli import main
from cdecr.io.writers import FORMATS
from tests.helpers import EXAMPLES

MAIN_SCRIPT = "from cdecr.cli.main import main; main()"


class ForbiddenHandler(BaseHTTPRequestHandler):
    """Answers every request with status 403, as a blocking proxy does."""

    def do_HEAD(self):
        self.send_error(403)

    do_GET = do_HEAD  # noqa: N815


def test_format_choices_match_writers():
    assert list(main._OUTPUT_FORMAT.choices) == list(FORMATS)


def test_help_does_not_import_heavy_modules():
    command = [sys.executable, "-X", "importtime", "-c", MAIN_SCRIPT, "--help"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    imported_modules = {line.split()[-1] for line in process.stderr.splitlines()}
    assert "resolve" in process.stdout
    assert not imported_modules & {"torch", "transformers", "pandas"}


def test_commands_without_model_do_not_import_torch():
    script = """
import sys
from cdecr.cli import convert, explain, main, score, show
print({"torch", "transformers"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_unusable_device_gives_one_line_error(tmp_path):
    outcome = CliRunner().invoke(main.main, ["resolve", str(EXAMPLES), "--out", str(tmp_path), "--device", "cuda:99"])
    assert outcome.exit_code == 1
    assert outcome.stderr.splitlines()[-1].startswith("Error: Cannot use the device cuda:99: torch finds")


def test_failed_encoder_download_gives_one_line_error(tmp_path):
    output_directory = tmp_path / "out"
    command = [sys.executable, "-c", MAIN_SCRIPT, "resolve", EXAMPLES, "--out", output_directory]
    with HTTPServer(("127.0.0.1", 0), ForbiddenHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        environment |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        process = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        server.shutdown()
    [_, error] = process.stderr.splitlines()
    assert process.returncode == 1
    for expected in ("Cannot load the encoder", "network", "--encoder"):
        assert expected in error
    assert not output_directory.exists()
