"""Reducing full noun phrases to the spans that ECB+ annotates: a head word, or the whole name that it belongs to."""

from collections.abc import Iterable, Sequence

from cdecr.io.corpora.singleton_mentions import HEAD_COLUMN, RELATION_COLUMN, UPOS_COLUMN
from cdecr.io.formats.conll2012_parser import TokenMention

NAME_RELATIONS = frozenset({"flat", "compound", "amod", "nummod"})
NON_ENTITY_TAGS = frozenset({"VERB", "AUX"})


def reduce_to_minimal_spans(
    sentences: Sequence[Sequence[Sequence[str]]], mentions: Iterable[TokenMention]
) -> list[TokenMention]:
    """Return the minimal span of each of `mentions`, except verbs and coordinations.

    Args:
        sentences: The CoNLL-U columns of each word of each sentence of a document.
        mentions: Their first and last words are indices into the document.
    """
    rows: list[Sequence[str]] = []
    parents: list[int] = []
    for sentence in sentences:
        parents += [len(rows) + int(row[HEAD_COLUMN]) - 1 if row[HEAD_COLUMN] != "0" else -1 for row in sentence]
        rows += sentence

    minimal_mentions = []
    for first_word, last_word, cluster in mentions:
        words = range(first_word, last_word + 1)
        head = next(word for word in words if parents[word] not in words)
        is_coordination = any(parents[word] == head and rows[word][RELATION_COLUMN] == "conj" for word in words)
        if is_coordination or rows[head][UPOS_COLUMN] in NON_ENTITY_TAGS:
            continue
        name_words = [head]
        if rows[head][UPOS_COLUMN] == "PROPN":
            for parent in name_words:  # the list grows
                name_words += [word for word in words if parents[word] == parent and _is_name_part(rows[word])]
        minimal_mentions.append((min(name_words), max(name_words), cluster))
    return minimal_mentions


def _is_name_part(row: Sequence[str]) -> bool:
    return row[RELATION_COLUMN] in NAME_RELATIONS and not row[1].islower()
