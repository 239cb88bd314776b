"""The attributes that the rules compare, extracted once per mention."""

import datetime
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from cdecr.algorithms import lexical
from cdecr.algorithms.arrays import Bools, Ints
from cdecr.data.collection import Collection
from cdecr.models.events.conflicts import arguments, polarity, time_anchors
from cdecr.models.events.conflicts.arguments import Arguments, Slot
from cdecr.models.events.conflicts.clauses import (
    find_phrase_start,
    find_trigger_head,
    get_clause,
    is_compound_modifier,
    is_main_clause,
    split_clauses,
)
from cdecr.models.events.conflicts.names import MAX_KEYS, collect_document_keys
from cdecr.models.events.conflicts.polarity import Factuality
from cdecr.models.events.conflicts.time_anchors import UNANCHORED, TimeAnchor
from cdecr.models.events.conflicts.tokens import Sentence, Tag, tag_sentence

NO_KEY = -1


class _MentionRecord(NamedTuple):
    anchor: TimeAnchor
    arguments: Arguments
    factuality: Factuality
    is_verb: bool
    is_main: bool
    is_presupposed: bool
    is_object: bool
    has_backward_expression: bool


@dataclass(frozen=True)
class KeyIndex:
    """The set of the (document, key) pairs of some texts, as sorted integers."""

    codes: Ints
    key_count: int

    @classmethod
    def from_texts(cls, texts: list[str], key_ids: dict[str, int]) -> KeyIndex:
        """Index the keys of `key_ids` that occur in each of `texts`."""
        codes = array("q", [np.iinfo(np.int64).max])  # the sentinel keeps every binary search in range
        for doc_index, text in enumerate(texts):
            known_key_ids = (key_ids[key] for key in collect_document_keys(text) if key in key_ids)
            codes.extend(doc_index * len(key_ids) + key_id for key_id in known_key_ids)
        return cls(np.sort(codes), len(key_ids))

    def contains_any(self, doc_indices: Ints, keys: Ints) -> Bools:
        """Return whether the text of each of `doc_indices` has any key of that row of `keys`, [row, MAX_KEYS]."""
        rows, columns = np.nonzero(keys != NO_KEY)
        codes = doc_indices[rows].astype(np.int64) * self.key_count + keys[rows, columns]
        is_present = self.codes[np.searchsorted(self.codes, codes)] == codes
        return np.bincount(rows[is_present], minlength=len(doc_indices)) > 0


@dataclass(frozen=True)
class MentionAttributes:
    """Arrays with one row per mention of a collection."""

    doc_index: Ints
    lemma: Ints  # indices into `lemmas`
    lemmas: pd.Index
    first_day: Ints
    last_day: Ints
    weekday: Ints
    tolerance: Ints
    factuality: Ints
    is_verb: Bools
    is_main: Bools  # the event of a main clause
    is_presupposed: Bools  # a definite noun
    is_object: Bools  # a definite noun that is a direct object
    has_backward_expression: Bools  # anywhere in the sentence
    keys: Ints  # [slot, mention, MAX_KEYS], padded with `NO_KEY`
    key_ids: dict[str, int]
    document_keys: KeyIndex

    def has_lemma_in(self, lemmas: frozenset[str]) -> Bools:
        """Return whether the trigger lemma of each mention is one of `lemmas`."""
        return self.lemmas.isin(lemmas)[self.lemma]


def extract_attributes(collection: Collection) -> MentionAttributes:
    """Return the attributes of every mention of `collection`, in time linear in the length of its text."""
    mention_count = len(collection.mentions)
    keys = np.full((len(Slot), mention_count, MAX_KEYS), NO_KEY, np.int32)
    key_ids: dict[str, int] = {}
    values = np.zeros((mention_count, len(TimeAnchor._fields) + len(_MentionRecord._fields[2:])), np.int32)
    for row, record in _iter_records(collection):
        values[row] = (*record.anchor, *record[2:])
        for slot, slot_keys in record.arguments.items():
            for column, key in enumerate(slot_keys):
                keys[slot, row, column] = key_ids.setdefault(key, len(key_ids))
    first_day, last_day, weekday, tolerance, factuality = values.T[:5].copy()
    is_verb, is_main, is_presupposed, is_object, has_backward_expression = values.T[5:] > 0
    trigger_ids, triggers = pd.factorize(collection.mentions.text)
    lemma_ids, lemmas = pd.factorize(pd.Index([lexical.get_head_lemma(trigger) for trigger in triggers], dtype=str))
    texts = (collection.documents.title.fillna("") + "\n" + collection.documents.text).tolist()
    return MentionAttributes(
        doc_index=collection.mentions.doc_index.to_numpy(np.int64),
        lemma=lemma_ids[trigger_ids],
        lemmas=lemmas,
        first_day=first_day,
        last_day=last_day,
        weekday=weekday,
        tolerance=tolerance,
        factuality=factuality,
        is_verb=is_verb,
        is_main=is_main,
        is_presupposed=is_presupposed,
        is_object=is_object,
        has_backward_expression=has_backward_expression,
        keys=keys,
        key_ids=key_ids,
        document_keys=KeyIndex.from_texts(texts, key_ids),
    )


def _iter_records(collection: Collection) -> Iterator[tuple[int, _MentionRecord]]:
    """Yield the row and the record of each mention that overlaps a token of its sentence."""
    dates = [None if pd.isna(date) else date for date in collection.documents.date]
    sentence_docs = collection.sentences.doc_index.tolist()
    sentence_starts = collection.sentences.start.to_numpy()[collection.mentions.sentence_index]
    spans = (collection.mentions[["start", "end"]].to_numpy() - sentence_starts[:, None]).tolist()
    for sentence_row, rows in collection.mentions.groupby("sentence_index").indices.items():
        sentence = tag_sentence(collection.sentence_texts[sentence_row])
        if sentence.words:
            extractor = _SentenceExtractor(sentence, dates[sentence_docs[sentence_row]])
            for row in rows.tolist():
                yield row, extractor.extract_record(*spans[row])


class _SentenceExtractor:
    """Holds the clauses of one sentence, which its mentions share."""

    def __init__(self, sentence: Sentence, date: datetime.date | None) -> None:
        self.sentence = sentence
        self.date = date
        self.clauses = split_clauses(sentence)
        self.has_backward_expression = time_anchors.has_backward_expression(sentence, date)

    def extract_record(self, start: int, end: int) -> _MentionRecord:
        """Return the record of the mention at the sentence offsets `start` up to `end`."""
        sentence = self.sentence
        first = sentence.get_token_index(start)
        head = find_trigger_head(sentence, self.clauses, first, end)
        clause = get_clause(self.clauses, head)
        is_verb = head in clause.verbs
        is_main = False
        is_presupposed = False
        is_object = False
        anchor = UNANCHORED
        if is_verb:
            mention_arguments = arguments.extract_verb_arguments(sentence, clause, head)
            factuality = polarity.classify_verb(sentence, clause, head)
        else:
            mention_arguments = arguments.extract_noun_arguments(sentence, clause, head)
            factuality = polarity.classify_noun(sentence, clause, head)
            anchor = time_anchors.find_modifier_anchor(sentence, clause, head, self.date)
            determiner = find_phrase_start(sentence, clause, head) - 1
            is_presupposed = (
                sentence.get_word(determiner) in ("the", "'s")
                and sentence.get_word(determiner - 1) not in ("on", "at")
                and (sentence.words[head].endswith("ing") or not is_compound_modifier(sentence, clause, head))
            )
            is_presupposed |= sentence.tags[head] is Tag.NAME  # "Hurricane Ida"
            is_object = is_presupposed and determiner - 1 in clause.verbs
        is_named_event = sentence.tags[head] is Tag.NAME
        if is_verb or (not is_named_event and time_anchors.is_clause_event(sentence, clause, head)):
            is_main = is_main_clause(sentence, clause)
            mention_arguments = arguments.extract_clause_arguments(sentence, clause) | mention_arguments
            if anchor == UNANCHORED and not (is_verb and sentence.words[head].endswith("ing")):
                anchor = time_anchors.find_clause_anchor(sentence, clause, self.date)
        if "n't" in sentence.words[first:head] or "not" in sentence.words[first:head]:
            factuality = Factuality.UNKNOWN  # the negation is part of the trigger: "did not survive"
        flags = is_verb, is_main, is_presupposed, is_object, self.has_backward_expression
        return _MentionRecord(anchor, mention_arguments, factuality, *flags)
