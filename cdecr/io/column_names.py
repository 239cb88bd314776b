"""Case-insensitive and whitespace-insensitive matching of column names, and the usual names of article fields."""

import re
from collections.abc import Sequence

from cdecr.errors import InputError

_NON_ALPHANUMERIC = re.compile(r"[\W_]+")
_USUAL_NAMES_BY_FIELD = {
    "id": "id",
    "text": """text content body article articlebody articlecontent articletext bodytext contenttext fulltext maintext
        plaintext rawtext storytext textcontent html articlehtml bodyhtml contenthtml rawhtml""",
    "title": "title headline heading articletitle webtitle",
    "date": """date published publishedat publisheddate publishedon publishedtime publishdate publishtime pubdate
        publicationdate datepublish datepublished articledate webpublicationdate datetime""",
}
_FIELD_BY_USUAL_NAME = {name: field for field, names in _USUAL_NAMES_BY_FIELD.items() for name in names.split()}


def normalize_column_name(name: str) -> str:
    """Return `name` case-folded and stripped, with each run of whitespace replaced by an underscore."""
    return "_".join(name.casefold().split())


def find_column(column_names: Sequence[str], expected_name: str, location: str) -> str | None:
    """Return the item of `column_names` that equals `expected_name`, exactly or else after normalization.

    Returns None if there is no match. Several matches raise an `InputError` that starts with `location`.
    """
    if expected_name in column_names:
        return expected_name
    normalized_name = normalize_column_name(expected_name)
    matches = [name for name in column_names if normalize_column_name(name) == normalized_name]
    if len(matches) > 1:
        raise InputError(
            f"{location}: both {matches[0]!r} and {matches[1]!r} match the column name {expected_name!r}. "
            "Rename one of them."
        )
    return matches[0] if matches else None


def get_usual_field(column_name: str) -> str | None:
    """Return the article field for which `column_name` is a usual name, ignoring case and punctuation, or None."""
    return _FIELD_BY_USUAL_NAME.get(_NON_ALPHANUMERIC.sub("", column_name.casefold()))
