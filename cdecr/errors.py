"""Errors that the user can fix. Each message names the location, the cause and the fix."""

lazy from pydantic import ValidationError


class CdecrError(Exception):
    """The base class. Commands print these errors as one line, without a traceback."""


class ConfigError(CdecrError):
    """A param is unknown, missing or out of range."""


class InputError(CdecrError):
    """A corpus or another input file is missing or malformed."""


class TableError(CdecrError):
    """A table is missing, corrupt or has the wrong schema."""


class ModelError(CdecrError):
    """An encoder or a trained model cannot be loaded, or does not match its input."""


class DaskError(CdecrError):
    """A Dask cluster is unreachable, or cannot run the tasks."""


def format_validation_error(error: ValidationError) -> str:
    """Return all problems of pydantic's `error` on one line, each after the path of its field."""
    messages = []
    for problem in error.errors():
        location = ".".join(map(str, problem["loc"]))
        cause = problem["msg"].removeprefix("Value error, ")
        messages.append(f"{location}: {cause}" if location else cause)
    return "; ".join(messages)
