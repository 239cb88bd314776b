"""Selection of one extractive label for each event."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from cdecr.algorithms import lexical
from cdecr.algorithms.arrays import Bools, Floats, Ints
from cdecr.data.collection import Collection
from cdecr.models.events.conflicts.tokens import MONTH_NUMBERS
from cdecr.results.label_candidates import extract_candidates, format_candidate, mask_relative_times
from cdecr.results.word_tags import TaggedSentence, tag_sentence

MAX_MENTIONS = 100  # per event; a larger event is sampled at equal intervals
CONTEXT_CHARACTERS = 120  # on each side of the trigger
CONTEXT_WEIGHT = 0.4  # of a term that is near a mention but in none of its candidates
MAX_TERM_COST = 0.22
TIME_TERM_COST = 0.1
CONFIDENCE_WEIGHT = 1.0
TRIGGER_WEIGHT = 1.6
PENALTY_WEIGHT = 1.3
NAME_WEIGHT = 0.6
SINGLETON_FALLBACK_PENALTY = 1.5
FALLBACK_PENALTY = 2.3  # the words around a trigger often describe another event
MIN_NAME_SUPPORT = 0.3
OVERLAP_PENALTY = 1.5
DUPLICATE_PENALTY = 10.0
MAX_COMPARED_LABELS = 20  # of larger events, per trigger lemma

_TIME_TERMS = frozenset(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
    | {"morning", "afternoon", "night", "week", "month", "year", "last", "recent"}
)
_IGNORED_TERMS = _TIME_TERMS | {"mr", "ms", "president", "former"}
_NAME_TAGS = re.compile("M+")
_PHRASE_BOUNDARY = re.compile(r"[,.;]| (?:on|in|at|to|and|after|for|where|last)\b")


class _Mention(NamedTuple):
    doc_index: int
    trigger: str
    document_text: str  # shared with the other mentions of the document
    context_start: int
    context_end: int
    confidence: float
    penalties: dict[str, float]  # by the text of each candidate
    sentence: TaggedSentence | None


class _UsedLabels:
    """The terms of the labels that larger events have selected."""

    def __init__(self) -> None:
        self._all_terms = set[frozenset[str]]()
        self._terms_by_trigger = defaultdict[str, list[frozenset[str]]](list)

    def add_label(self, terms: frozenset[str], trigger_lemma: str) -> None:
        self._all_terms.add(terms)
        if len(self._terms_by_trigger[trigger_lemma]) < MAX_COMPARED_LABELS:
            self._terms_by_trigger[trigger_lemma].append(terms)

    def compute_penalty(self, terms: frozenset[str], trigger_lemma: str) -> float:
        """Return a penalty for the fraction of `terms` in one used label that has the same `trigger_lemma`."""
        if terms in self._all_terms:
            return DUPLICATE_PENALTY
        shared_count = max((len(terms & used) for used in self._terms_by_trigger[trigger_lemma]), default=0)
        return OVERLAP_PENALTY * (shared_count / max(len(terms), 1)) ** 2


def label_events(collection: Collection, mention_indices: Ints, event_indices: Ints, confidences: Floats) -> list[str]:
    """Return the label of each event, in time linear in the text length and the number of mentions.

    An event with one mention gets its best-formed candidate. The other events choose in descending order of
    document count, and avoid a label with the same terms as an earlier one.

    Args:
        mention_indices: Distinct indices into `collection.mentions`, in ascending order.
        event_indices: The event of each of `mention_indices`, numbered from 0 without gaps.
        confidences: For each of `mention_indices`, a score in [0, 1] for its membership in its event.
    """
    sizes = np.bincount(event_indices)
    ranks = pd.Series(event_indices).groupby(event_indices).cumcount().to_numpy()
    is_sampled = ranks % np.ceil(sizes / MAX_MENTIONS)[event_indices] == 0
    labels = [""] * len(sizes)
    mentions_by_event = defaultdict[int, list[_Mention]](list)
    is_singleton = sizes[event_indices[is_sampled]] == 1
    mentions = _extract_mentions(
        collection, mention_indices[is_sampled], confidences[is_sampled].round(2), is_singleton
    )
    for event_index, mention in zip(event_indices[is_sampled].tolist(), mentions, strict=True):
        if sizes[event_index] == 1:
            labels[event_index] = min((penalty, -len(text), text) for text, penalty in mention.penalties.items())[2]
        else:
            mentions_by_event[event_index].append(mention)

    document_counts = collection.mentions.doc_index.iloc[mention_indices].groupby(event_indices).nunique().tolist()
    used_labels = _UsedLabels()
    for event_index in sorted(mentions_by_event, key=lambda event_index: -document_counts[event_index]):
        event_mentions = mentions_by_event.pop(event_index)
        label, trigger_lemma = _select_label(event_mentions, used_labels)
        used_labels.add_label(_extract_lemmas(label) - _IGNORED_TERMS, trigger_lemma)
        labels[event_index] = _append_location(label, event_mentions) if document_counts[event_index] > 1 else label
    return labels


def _extract_mentions(
    collection: Collection, mention_indices: Ints, confidences: Floats, is_singleton: Bools
) -> Iterator[_Mention]:
    """Yield the candidates of each of `mention_indices`. Where `is_singleton`, only those of the lowest penalty."""
    mentions = collection.mentions.iloc[mention_indices]
    texts = collection.documents.text.iloc[mentions.doc_index.unique()].to_dict()
    sentence_spans = collection.sentences.iloc[mentions.sentence_index][["start", "end"]].to_numpy()
    tag_cached_sentence = lru_cache(maxsize=1)(lambda text: tag_sentence(mask_relative_times(text)))
    spans = np.c_[mentions[["doc_index", "start", "end"]], sentence_spans]
    for row, confidence, is_alone in zip(spans.tolist(), confidences.tolist(), is_singleton.tolist(), strict=True):
        doc_index, start, end, sentence_start, sentence_end = row
        trigger = " ".join(texts[doc_index][start:end].split())
        if start < sentence_start or end > sentence_end or not trigger:
            yield _Mention(doc_index, trigger, texts[doc_index], start, end, confidence, {trigger: 1.0}, None)
            continue
        sentence_text = texts[doc_index][sentence_start:sentence_end]
        sentence = tag_cached_sentence(sentence_text)
        context_start = max(start - CONTEXT_CHARACTERS, sentence_start)
        context_end = min(end + CONTEXT_CHARACTERS, sentence_end)
        start -= sentence_start
        end -= sentence_start
        if sentence.text[start:end] != sentence_text[start:end]:
            sentence = tag_sentence(sentence_text)
        candidates = extract_candidates(
            sentence, start, end, SINGLETON_FALLBACK_PENALTY if is_alone else FALLBACK_PENALTY
        )
        if is_alone:
            min_penalty = min(candidate.penalty for candidate in candidates)
            candidates = [candidate for candidate in candidates if candidate.penalty == min_penalty]
        penalties = {format_candidate(sentence, candidate, start, end): candidate.penalty for candidate in candidates}
        yield _Mention(
            doc_index, trigger, texts[doc_index], context_start, context_end, confidence, penalties, sentence
        )


def _select_label(mentions: Sequence[_Mention], used_labels: _UsedLabels) -> tuple[str, str]:
    """Return the text and trigger lemma of the candidate with the highest support, less its penalties."""
    lemmas_by_text = {text: _extract_lemmas(text) for mention in mentions for text in mention.penalties}
    terms_by_text = {text: lemmas - _IGNORED_TERMS for text, lemmas in lemmas_by_text.items()}
    term_support = _compute_term_support(mentions, terms_by_text)
    trigger_lemmas = [lexical.get_head_lemma(mention.trigger) for mention in mentions]
    trigger_counts = Counter(trigger_lemmas)
    max_trigger_count = max(trigger_counts.values())
    # Few mentions cannot support many terms, so a small event gets the fuller label.
    term_cost = MAX_TERM_COST * (1 - 4 / max(len({mention.doc_index for mention in mentions}), 3))
    scored_labels = []
    for mention, trigger_lemma in zip(mentions, trigger_lemmas, strict=True):
        mention_score = CONFIDENCE_WEIGHT * mention.confidence
        mention_score += TRIGGER_WEIGHT * math.sqrt(trigger_counts[trigger_lemma] / max_trigger_count)
        for text, penalty in mention.penalties.items():
            terms = terms_by_text[text] - {trigger_lemma}
            term_score = math.fsum(term_support[term] - term_cost for term in terms)
            text_after_first_word = text.partition(" ")[2]
            name_lemmas = map(lexical.lemmatize_word, lexical.extract_names_and_numbers(text_after_first_word))
            names = terms.intersection(name_lemmas)
            name_score = NAME_WEIGHT * max((max(term_support[name], MIN_NAME_SUPPORT) for name in names), default=0)
            # The square root keeps a long label with many supported terms from outweighing its penalties.
            score = 2 * math.sqrt(max(term_score + 0.5, 0)) + mention_score + name_score - PENALTY_WEIGHT * penalty
            score -= TIME_TERM_COST * len(_TIME_TERMS & lemmas_by_text[text])
            score -= used_labels.compute_penalty(terms_by_text[text], trigger_lemma)
            scored_labels.append((-round(score, 6), len(text), text, trigger_lemma))
    return min(scored_labels)[2:]


def _append_location(label: str, mentions: Sequence[_Mention]) -> str:
    """If `label` has no name, append a location that the sentences of `mentions` name in most of their documents."""
    if _extract_names(tag_sentence(label)):
        return label
    texts = {mention.doc_index: mention.document_text for mention in mentions}
    occurrences = {
        (name, mention.doc_index)
        for mention in mentions
        if mention.sentence
        for name in _extract_names(mention.sentence)
    }
    for name, document_count in Counter(name for name, _ in sorted(occurrences)).most_common():
        if 2 * document_count > len(texts) and name not in label and _is_location(name, texts.values()):
            return f"{label} ({name})"
    return label


def _extract_names(sentence: TaggedSentence) -> list[str]:
    """Return each run of proper names in `sentence`, except for weekdays and titles."""
    names = (" ".join(sentence.words[match.start() : match.end()]) for match in _NAME_TAGS.finditer(sentence.tags))
    return [name for name in names if _extract_lemmas(name) - _IGNORED_TERMS]


def _is_location(name: str, texts: Iterable[str]) -> bool:
    """Return whether `name` is the whole object of "in" in any of `texts`, and is no month."""
    continuations = (continuation for text in texts for continuation in text.split(f" in {name}")[1:])
    return name.lower().rstrip(".") not in MONTH_NUMBERS and any(map(_PHRASE_BOUNDARY.match, continuations))


def _compute_term_support(
    mentions: Sequence[_Mention], terms_by_text: Mapping[str, frozenset[str]]
) -> dict[str, float]:
    """Return for each term the square root of the fraction of the other documents that have it at a mention.

    If all `mentions` are in one document, the fraction is that of the other mentions.
    """
    is_cross_document = mentions[0].doc_index != mentions[-1].doc_index
    weights_by_source = defaultdict[int, dict[str, float]](dict)
    for index, mention in enumerate(mentions):
        weights = weights_by_source[mention.doc_index if is_cross_document else index]
        for term in _extract_lemmas(mention.document_text[mention.context_start : mention.context_end]):
            weights.setdefault(term, CONTEXT_WEIGHT)
        for text in mention.penalties:
            weights.update(dict.fromkeys(terms_by_text[text], 1.0))
    totals = defaultdict[str, float](float)
    for weights in weights_by_source.values():
        for term, weight in weights.items():
            totals[term] += weight
    other_count = max(len(weights_by_source) - 1, 1)
    return {term: math.sqrt(max(total - 1, 0) / other_count) for term, total in totals.items()}


def _extract_lemmas(text: str) -> frozenset[str]:
    return frozenset(lexical.extract_content_lemmas(text))
