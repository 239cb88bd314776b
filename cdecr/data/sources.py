"""Detection of each document's source (its outlet) and URL among the user's columns."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from numbers import Real
from urllib.parse import urlsplit

import numpy as np
import pandas as pd

# Column names in descending order of precedence, in lowercase and without punctuation
_SOURCE_COLUMNS = """sourcename sourcetitle outlet outletname newsoutlet mediaoutlet medianame publisher publication
    newspaper sitename feedtitle site domain sourcedomain"""
_URL_COLUMNS = "url link canonicalurl articleurl weburl permalink source docid"

_NAME_KEYS = ("name", "title", "domain", "url")  # of an object, such as {"id": null, "name": "Herald"}
_NON_ALPHANUMERIC = re.compile(r"[\W_]+")
_HTTP_URL = re.compile(r"https?://\S+", re.IGNORECASE)


def find_sources(documents: pd.DataFrame) -> pd.Series:
    """Return the source of each row of `documents`, or a missing value.

    It is the first name in the column `source` or in one of `_SOURCE_COLUMNS`, or else the host of the row's URL.
    A host is replaced by the name that other rows with that host have, if they agree.
    """
    names = _coalesce_columns(documents, ["source", *_SOURCE_COLUMNS.split()], parse_source)
    hosts = [_parse_host(url) if isinstance(url, str) else None for url in find_urls(documents)]
    names_by_host = defaultdict[str | None, set[str]](set)
    for name, host in zip(names, hosts, strict=True):
        if name and host:
            names_by_host[host].add(name)
    name_by_host = {host: min(host_names) for host, host_names in names_by_host.items() if len(host_names) == 1}
    sources = [name or name_by_host.get(host, host) for name, host in zip(names, hosts, strict=True)]
    return pd.Series(sources, index=documents.index, dtype="str")


def find_urls(documents: pd.DataFrame) -> pd.Series:
    """Return the first HTTP or HTTPS URL in `_URL_COLUMNS` for each row of `documents`, or a missing value."""
    urls = _coalesce_columns(documents, _URL_COLUMNS.split(), _parse_url)
    return pd.Series(urls, index=documents.index, dtype="str")


def parse_source(cell: object) -> str | None:
    """Return the source that `cell` names, or None.

    `cell` is a name, a number, a URL, an object with one of `_NAME_KEYS`, or a list of one of these.
    """
    cell = _unwrap_list(cell)
    if isinstance(cell, Mapping):
        return next(filter(None, (parse_source(cell.get(key)) for key in _NAME_KEYS)), None)
    if isinstance(cell, Real) and not isinstance(cell, bool) and pd.notna(cell):
        return str(cell).removesuffix(".0")
    if not isinstance(cell, str):
        return None
    return _parse_host(cell.strip()) or " ".join(cell.split()) or None


def _coalesce_columns(
    documents: pd.DataFrame, column_names: Iterable[str], parse_cell: Callable[[object], str | None]
) -> list[str | None]:
    """Return for each row the first value that `parse_cell` finds in `column_names`. An exact name takes precedence."""
    columns_by_name = defaultdict[str, list[pd.Series]](list)
    for name, column in documents.items():
        normalized_name = _NON_ALPHANUMERIC.sub("", str(name).casefold())
        columns = columns_by_name[normalized_name]
        columns.insert(0 if name == normalized_name else len(columns), column)
    values: list[str | None] = [None] * len(documents)
    for column in chain.from_iterable(columns_by_name[name] for name in column_names):
        values = [value or parse_cell(cell) for value, cell in zip(values, column, strict=True)]
    return values


def _unwrap_list(cell: object) -> object:
    """Return the only item of a list, which is an array if it was read from Parquet. Other cells are unchanged."""
    return cell[0] if isinstance(cell, list | np.ndarray) and len(cell) == 1 else cell


def _parse_url(cell: object) -> str | None:
    cell = _unwrap_list(cell)
    return cell.strip() if isinstance(cell, str) and _parse_host(cell.strip()) else None


def _parse_host(url: str) -> str | None:
    """Return the lowercase host of `url` without `www.`, or None if `url` is not a valid HTTP or HTTPS URL."""
    if not _HTTP_URL.fullmatch(url):
        return None
    try:
        host = urlsplit(url).hostname
    except ValueError:
        return None
    return host.removeprefix("www.") if host else None
