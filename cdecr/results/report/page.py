"""Assembly of a result, the stylesheet and the scripts into one HTML page."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path
from string import Template

from cdecr.results.report.columns import iterate_column_elements
from cdecr.results.report.payload import build_payload
from cdecr.results.result import Result

# They are concatenated in this order into one module. Only the last one renders anything at load time.
_SCRIPT_NAMES = [
    "columns.js",
    "data.js",
    "entities.js",
    "changes.js",
    "corrections.js",
    "pending_store.js",
    "scope.js",
    "search.js",
    "route.js",
    "pagination.js",
    "widgets.js",
    "highlight.js",
    "rows.js",
    "lists.js",
    "timeline.js",
    "outlets.js",
    "details.js",
    "entity_views.js",
    "correction_tools.js",
    "correction_list.js",
    "keyboard.js",
    "report.js",
]


def write_report(result: Result, path: Path) -> None:
    """Write the HTML report of `result` to `path`. The data is streamed, so the page is never in memory as a whole.

    Its Content Security Policy allows only the inline script and stylesheet, by their hashes, and no request.
    """
    style = _read_static_file("report.css")
    script = "\n".join(map(_read_static_file, _SCRIPT_NAMES))
    values = {
        "style": style,
        "style_hash": _compute_policy_hash(style),
        "script": script,
        "script_hash": _compute_policy_hash(script),
    }
    prefix, suffix = _read_static_file("report.html").split("$data")
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(Template(prefix).substitute(values))
        file.writelines(iterate_column_elements(build_payload(result)))
        file.write(Template(suffix).substitute(values))


def _read_static_file(name: str) -> str:
    return files("cdecr.results.report").joinpath("static", name).read_text(encoding="utf-8")


def _compute_policy_hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
