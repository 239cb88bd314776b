import json

from click.testing import CliRunner

from cdecr.cli.main import main


def run_command(*arguments, exit_code=0):
    """Run `cdecr` in this process, assert that it ends with `exit_code`, and return click's result."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def compute_scores(key_path, response_path, *options):
    return json.loads(run_command("score", key_path, response_path, *options, "--json").stdout)
