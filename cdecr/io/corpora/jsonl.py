"""Labeled event corpora in JSON Lines, which are read and normalized like the input of `cdecr resolve`."""

from dataclasses import replace
from pathlib import Path

from cdecr.data.article import Article
from cdecr.data.document import SPLITS, Document
from cdecr.data.text_normalization import NormalizedText
from cdecr.errors import InputError
from cdecr.io.corpora.splits import Splits
from cdecr.io.tabular.articles import read_located_jsonl


def read_jsonl_corpus(directory: Path) -> Splits:
    """Read train.jsonl, dev.jsonl and test.jsonl in `directory`. Only test may lack cluster labels."""
    splits = {}
    for split in SPLITS:
        path = directory / f"{split}.jsonl"
        splits[split] = read_jsonl(path)
        mentions = [*document.mentions for document in splits[split]]
        if not mentions:
            raise InputError(f'{path} has no event mentions. List them under "mentions" in each document.')
        if split != "test" and all(mention.cluster is None for mention in mentions):
            raise InputError(f'{path} has no labels. Give mentions of the same event the same "cluster".')
    return splits


def read_jsonl(path: Path) -> list[Document]:
    """Return the normalized document, with its events and entities, for each line of the file `path`."""
    return [_convert_article(location, article) for location, article in read_located_jsonl(path)]


def _convert_article(location: str, article: Article) -> Document:
    if not article.text.strip():
        raise InputError(f"{location}: the text is blank. Add a text, or remove the line.")
    is_exhaustive = article.columns.get("exhaustive", True)  # whether every event of the text is annotated
    if not isinstance(is_exhaustive, bool):
        raise InputError(f"{location}: exhaustive is {is_exhaustive!r:.40}; expected true or false.")
    normalized = NormalizedText.from_article(article)
    document = normalized.to_document("event")
    entities = normalized.to_document("entity", lambda _: document.sentences).mentions
    return replace(document, entities=tuple(entities), annotated_spans=None if is_exhaustive else ())
