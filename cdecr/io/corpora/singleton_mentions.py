"""Noun phrases from a dependency tree, which approximate the singletons that OntoGUM does not annotate."""

from collections.abc import Iterator, Sequence

NOUN_TAGS = frozenset({"NOUN", "PROPN"})
ARGUMENT_RELATIONS = frozenset({"nsubj", "obj", "iobj", "obl", "nmod"})
LEADING_RELATIONS = frozenset({"case", "cc", "mark", "punct"})  # of dependents that precede the phrase

# Column indices of CoNLL-U
UPOS_COLUMN = 3
HEAD_COLUMN = 6
RELATION_COLUMN = 7


def extract_singleton_spans(
    word_rows: Sequence[Sequence[str]], mention_spans: Sequence[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    """Yield the first and last word index of the phrase of each argument noun that heads no annotated mention.

    Args:
        word_rows: The CoNLL-U columns of each word of one sentence.
        mention_spans: The first and last word index of each annotated mention, relative to the sentence.
    """
    heads = [int(row[HEAD_COLUMN]) - 1 for row in word_rows]
    relations = [row[RELATION_COLUMN].split(":")[0] for row in word_rows]
    for index, row in enumerate(word_rows):
        if row[UPOS_COLUMN] not in NOUN_TAGS or relations[index] not in ARGUMENT_RELATIONS:
            continue
        if any(first <= index <= last and not first <= heads[index] <= last for first, last in mention_spans):
            continue
        subtree = _collect_subtree(index, heads)
        first_word = min(word for word in subtree if word == index or relations[word] not in LEADING_RELATIONS)
        last_word = max(word for word in subtree if relations[word] != "punct")
        yield first_word, last_word


def _collect_subtree(root: int, heads: Sequence[int]) -> list[int]:
    subtree = []
    pending = [root]
    while pending:
        word = pending.pop()
        subtree.append(word)
        pending += [child for child, head in enumerate(heads) if head == word]
    return subtree
