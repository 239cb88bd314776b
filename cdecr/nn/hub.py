"""Finding a revision of a model in Hugging Face's local cache, and on the hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy import httpx2
lazy import huggingface_hub

MAIN_REVISION = "main"
RESPONSE_TIMEOUT_SECONDS = 15
MAX_ETAG_TIMEOUT_SECONDS = 300  # a caching mirror may fetch a whole file before it responds

_CONFIG_NAME = "config.json"


class HubConnectionError(Exception):
    """The connection to the hub failed, so a request for another revision would fail too."""


def find_cached_snapshot(name: str, revision: str) -> Path | None:
    """Return the cache's directory for `revision` of the model `name`, if it has one. Its name is the commit hash.

    Loading from this directory makes no request. Loading by `name` makes one for telemetry even with
    `local_files_only`.
    """
    config_path = huggingface_hub.try_to_load_from_cache(name, _CONFIG_NAME, revision=revision)
    return Path(config_path).parent if isinstance(config_path, str) else None


def limit_etag_timeout() -> None:
    """Lower `HF_HUB_ETAG_TIMEOUT` to `MAX_ETAG_TIMEOUT_SECONDS` for this process.

    With a value such as 1500000000, which is meant as no timeout, a new connection raises `OverflowError`.
    """
    constants = huggingface_hub.constants
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_ETAG_TIMEOUT_SECONDS)


def fetch_commit_hash(name: str, revision: str) -> str | None:
    """Ask the hub for the commit hash of `revision` of the model `name`.

    This is a single request with its own timeout. A download instead retries for minutes, and some of its requests
    have no timeout.

    Raises:
        HubConnectionError: If the connection fails, or `RESPONSE_TIMEOUT_SECONDS` pass without a response.
        OSError: If the hub refuses the request, or `HF_HUB_OFFLINE` is set.
    """
    url = huggingface_hub.hf_hub_url(name, _CONFIG_NAME, revision=revision)
    with wrap_connection_errors():
        return huggingface_hub.get_hf_file_metadata(url, timeout=RESPONSE_TIMEOUT_SECONDS).commit_hash


@contextmanager
def wrap_connection_errors() -> Iterator[None]:
    """Convert an error in the block to `HubConnectionError` if a failed request is in its chain of causes.

    transformers replaces such an error with an `OSError` whose message blames the model's name.
    """
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause is not None and not isinstance(cause, httpx2.RequestError):
            cause = cause.__cause__
        if cause is None:
            raise
        endpoint = huggingface_hub.constants.ENDPOINT
        raise HubConnectionError(f"The connection to {endpoint} failed ({type(cause).__name__}: {cause}).") from error
