"""The registry of output formats."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from cdecr.data.article import Article
from cdecr.io.formats.brat import serialize_brat
from cdecr.io.formats.conll2012 import serialize_conll
from cdecr.io.formats.conllu_writer import serialize_conllu
from cdecr.io.formats.graphml import EventTables, serialize_graphml
from cdecr.io.formats.rst_rs3 import serialize_rs3
from cdecr.io.tabular.articles import serialize_csv, serialize_jsonl

logger = logging.getLogger(__name__)

_FIELD_DESCRIPTIONS = {
    "title": "titles",
    "date": "dates",
    "columns": "other columns",
    "mentions": "mentions",
    "discourse_tree": "trees",
}


@dataclass(frozen=True)
class OutputFormat:
    """A serializer, and the fields of `Article` that its output omits."""

    serialize: Callable[[Sequence[Article]], str | Mapping[str, str]]
    unsupported_fields: tuple[str, ...] = ()


FORMATS = {
    "jsonl": OutputFormat(serialize_jsonl),
    "csv": OutputFormat(serialize_csv),
    "conll": OutputFormat(serialize_conll, ("title", "date", "columns", "discourse_tree")),
    "conllu": OutputFormat(serialize_conllu, ("columns", "discourse_tree")),
    "brat": OutputFormat(serialize_brat, ("title", "date", "columns", "discourse_tree")),
    "rs3": OutputFormat(serialize_rs3, ("title", "date", "columns", "mentions")),
    "graphml": OutputFormat(serialize_graphml),
}


def serialize_articles(
    articles: Sequence[Article], format_name: str, tables: EventTables | None = None
) -> str | Mapping[str, str]:
    """Serialize `articles` as `FORMATS[format_name]`, and warn about data that the format cannot store.

    Args:
        tables: The result that `articles` were converted from. Only GraphML stores its further tables.

    Returns:
        The content of one file, or the contents of a directory's files by name.
    """
    if format_name == "graphml":
        return serialize_graphml(articles, tables)
    output_format = FORMATS[format_name]
    omitted_fields = [
        _FIELD_DESCRIPTIONS[field]
        for field in output_format.unsupported_fields
        if any(getattr(article, field) for article in articles)
    ]
    if omitted_fields:
        logger.warning("The format %s cannot store the %s.", format_name, ", ".join(omitted_fields))
    return output_format.serialize(articles)
