"""The rule that extends a conflict between the lead events of two documents to their other mentions."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
lazy from scipy import sparse

from cdecr.algorithms.arrays import Bools, Floats, Ints
from cdecr.algorithms.cosine_similarity import compute_paired_dot
from cdecr.algorithms.pair_graph import factorize_pairs
from cdecr.data.collection import Collection
from cdecr.models.events.conflicts.arguments import Slot
from cdecr.models.events.conflicts.attributes import KeyIndex, MentionAttributes
from cdecr.models.events.conflicts.clauses import REPORTING_VERBS
from cdecr.models.events.conflicts.pair_rules import compare_arguments
from cdecr.models.events.conflicts.polarity import Factuality
from cdecr.models.events.conflicts.tokens import parse_word_set
from cdecr.models.events.conflicts.word_overlap import compare_word_overlap

BATCH_SIZE = 50_000  # document pairs
MAX_LEAD_CHARACTERS = 400
MAX_LEAD_MENTIONS = 10
MIN_DISTANT_DAYS = 45
MIN_BACKWARD_DAYS = 7
BACKWARD_SCOPE_SENTENCES = 2

# A lead that updates a count has a new date, but reports the same event.
_UPDATE_PATTERN = re.compile(r"\b(?:toll|(?:another|second|third|\w+th) (?:person|victim|man|woman|suspect))\b", re.I)
# Events that follow another event, often by months.
_AFTERMATH_LEMMAS = parse_word_set(
    """reopen rebuild restore repair recover sentence convict acquit jail plead trial appeal charge indict arrest sue
    lawsuit settle fine compensate inquest inquiry investigate conclude blame cause remember commemorate mourn honor"""
)


@dataclass(frozen=True)
class _Leads:
    """The lead of each document: its first sentence, and the second if the first is a headline."""

    texts: list[str]
    is_lead_mention: Bools
    events: pd.DataFrame  # `doc_index`, `lemma` and `mention_index` of factual lead mentions, except reporting verbs
    opening_events: pd.DataFrame  # the same for the first `MAX_LEAD_CHARACTERS` of each document

    def has_mention_in(self, attributes: MentionAttributes, is_flagged: Bools) -> Bools:
        """Return whether the lead of each document has a mention for which `is_flagged` is true."""
        return np.bincount(attributes.doc_index[self.is_lead_mention & is_flagged], minlength=len(self.texts)) > 0


def find_lead_conflicts(collection: Collection, attributes: MentionAttributes, first: Ints, second: Ints) -> Bools:
    """Return whether each pair (`first`, `second`) is from similar reports of different events.

    A pair with independent evidence of coreference is exempt.
    """
    leads = _find_leads(collection, attributes)
    doc_indices = attributes.doc_index.astype(np.int32)
    first_docs, second_docs, pair_ids = factorize_pairs(
        np.minimum(doc_indices[first], doc_indices[second]), np.maximum(doc_indices[first], doc_indices[second])
    )
    days = np.array([np.nan if pd.isna(date) else date.toordinal() for date in collection.documents.date])
    is_reversed = days[first_docs] > days[second_docs]
    earlier = np.where(is_reversed, second_docs, first_docs)
    later = np.where(is_reversed, first_docs, second_docs)
    overlap = compare_word_overlap(collection, leads.texts, first_docs, second_docs)
    is_distinct = _compare_documents(attributes, leads, overlap, days, earlier, later)
    conflicts = (is_distinct & (first_docs != second_docs))[pair_ids]
    rows = np.flatnonzero(conflicts)
    conflicts[rows] = ~_has_independent_evidence(collection, attributes, leads, days, first[rows], second[rows])
    return conflicts


def _find_leads(collection: Collection, attributes: MentionAttributes) -> _Leads:
    bounds = collection.get_row_offsets(collection.sentences).tolist()
    sentence_ends = collection.sentences.end.tolist()
    texts = []
    for doc_index, text in enumerate(collection.documents.text):
        last_sentence = bounds[doc_index]
        has_next_sentence = last_sentence + 1 < bounds[doc_index + 1]
        if has_next_sentence and _is_headline(collection.sentence_texts[last_sentence]):
            last_sentence += 1
        texts.append(text[: min(sentence_ends[last_sentence], MAX_LEAD_CHARACTERS)])
    is_lead_mention = collection.mentions.start.to_numpy() < np.array(list(map(len, texts)))[attributes.doc_index]
    is_event = ~attributes.has_lemma_in(REPORTING_VERBS) & (attributes.factuality == Factuality.FACTUAL)
    is_opening_mention = collection.mentions.start.to_numpy() < MAX_LEAD_CHARACTERS
    events = _build_event_table(attributes, is_event & is_lead_mention)
    return _Leads(texts, is_lead_mention, events, _build_event_table(attributes, is_event & is_opening_mention))


def _is_headline(sentence_text: str) -> bool:
    return not sentence_text.rstrip("\"'\u201d").endswith(".")


def _build_event_table(attributes: MentionAttributes, is_selected: Bools) -> pd.DataFrame:
    rows = np.flatnonzero(is_selected)
    events = pd.DataFrame(
        {"doc_index": attributes.doc_index[rows], "lemma": attributes.lemma[rows], "mention_index": rows}
    )
    return events.groupby("doc_index").head(MAX_LEAD_MENTIONS)


def _compare_documents(
    attributes: MentionAttributes, leads: _Leads, overlap: pd.DataFrame, days: Floats, earlier: Ints, later: Ints
) -> Bools:
    """Return whether the documents `earlier` and `later`, with their word `overlap`, report different events."""
    is_distant = days[later] - days[earlier] >= MIN_DISTANT_DAYS

    same_lemma = _compare_same_lemmas(attributes, leads.events, earlier, later)
    is_update = np.array([bool(_UPDATE_PATTERN.search(text)) for text in leads.texts])
    has_date_conflict = same_lemma.has_date_conflict & (is_distant | ~(is_update[earlier] | is_update[later]))
    is_repeated_news = is_distant & same_lemma.is_news_in_later
    is_background = same_lemma.is_background | (same_lemma.is_definite_object & ~is_distant)
    is_distinct = (has_date_conflict | same_lemma.has_argument_conflict | is_repeated_news) & ~is_background

    main_verbs = _compare_main_verbs(attributes, leads, earlier, later)
    is_backward = attributes.has_backward_expression | attributes.has_lemma_in(_AFTERMATH_LEMMAS)
    refers_back = leads.has_mention_in(attributes, is_backward | attributes.is_presupposed)
    is_follow_up = leads.has_mention_in(attributes, is_backward | (attributes.is_presupposed & ~attributes.is_object))
    has_name_conflict = (main_verbs.participant | main_verbs.location) & ~refers_back[earlier] & ~refers_back[later]
    is_new_event = is_distant & ~is_follow_up[later] & ~_has_lead_lemma(attributes, leads, earlier, later)
    is_distinct |= ~same_lemma.is_shared & has_name_conflict & (overlap.is_similar | overlap.has_disjoint_names)
    is_distinct |= overlap.is_similar & (is_new_event | main_verbs.number)

    is_template = overlap.is_template & ~is_background
    rows = np.flatnonzero(is_template)
    openings = _compare_same_lemmas(attributes, leads.opening_events, earlier[rows], later[rows])
    is_distinct |= is_template & overlap.has_disjoint_names
    is_distinct.iloc[rows[openings.has_argument_conflict]] = True
    return is_distinct.to_numpy()


def _compare_same_lemmas(
    attributes: MentionAttributes, events: pd.DataFrame, earlier: Ints, later: Ints
) -> pd.DataFrame:
    """Return, for each pair of documents, whether any two of their `events` with one lemma meet each condition."""
    later_events = events.rename(columns={"doc_index": "later_doc_index", "mention_index": "later_mention_index"})
    is_background = attributes.is_presupposed & ~attributes.is_object
    is_news = attributes.is_main & ~attributes.has_backward_expression
    flags: dict[str, Bools] = {}
    for batch in np.array_split(np.arange(len(earlier)), len(earlier) // BATCH_SIZE + 1):
        documents = pd.DataFrame({"row": batch, "doc_index": earlier[batch], "later_doc_index": later[batch]})
        pairs = documents.merge(events).merge(later_events)
        rows, first, second = pairs[["row", "mention_index", "later_mention_index"]].to_numpy(np.int64).T
        conflicts = compare_arguments(attributes, first, second)
        has_argument_conflict = conflicts["participant"] | conflicts["location"] | conflicts["number"]
        is_compatible = ~has_argument_conflict & ~conflicts["date"]
        is_new = ~(attributes.is_presupposed[first] & attributes.is_presupposed[second])
        conditions = {
            "is_shared": np.ones(len(rows), bool),
            "has_date_conflict": conflicts["date"] & is_new,
            "has_argument_conflict": has_argument_conflict,
            "is_background": (is_background[first] | is_background[second]) & is_compatible,
            "is_definite_object": (attributes.is_object[first] | attributes.is_object[second]) & is_compatible,
            "is_news_in_later": is_news[second],
        }
        for name, is_met in conditions.items():
            flags.setdefault(name, np.zeros(len(earlier), bool))[rows[is_met]] = True
    return pd.DataFrame(flags)


def _has_lead_lemma(attributes: MentionAttributes, leads: _Leads, earlier: Ints, later: Ints) -> Bools:
    """Return whether any mention of the document `later` has the lemma of a lead event of `earlier`."""
    shape = len(leads.texts), len(attributes.lemmas)
    lead_lemmas = sparse.csr_array((np.ones(len(leads.events)), (leads.events.doc_index, leads.events.lemma)), shape)
    all_lemmas = sparse.csr_array((np.ones(len(attributes.doc_index)), (attributes.doc_index, attributes.lemma)), shape)
    return compute_paired_dot(all_lemmas, later, earlier, lead_lemmas) > 0


def _compare_main_verbs(attributes: MentionAttributes, leads: _Leads, earlier: Ints, later: Ints) -> pd.DataFrame:
    """Return the result of `compare_arguments` for the first verbs of the leads of each pair of documents."""
    verbs = leads.events[attributes.is_verb[leads.events.mention_index]].drop_duplicates("doc_index")
    main_verb = np.full(len(leads.texts), -1)
    main_verb[verbs.doc_index] = verbs.mention_index
    rows = np.flatnonzero((main_verb[earlier] >= 0) & (main_verb[later] >= 0))
    conflicts = compare_arguments(attributes, main_verb[earlier[rows]], main_verb[later[rows]])
    return pd.DataFrame(conflicts, index=rows).reindex(range(len(earlier)), fill_value=False)


def _has_independent_evidence(
    collection: Collection, attributes: MentionAttributes, leads: _Leads, days: Floats, first: Ints, second: Ints
) -> Bools:
    """Return whether a mention of each pair refers to something other than the lead event of its document."""
    lead_keys = KeyIndex.from_texts(leads.texts, attributes.key_ids)
    is_backward = _find_backward_mentions(collection, attributes, leads)
    has_evidence = is_backward[first] & is_backward[second]
    for anchors, partners in ((first, second), (second, first)):
        anchor_docs = attributes.doc_index[anchors]
        partner_docs = attributes.doc_index[partners]
        days_later = np.nan_to_num(days[anchor_docs] - days[partner_docs], nan=MIN_BACKWARD_DAYS)
        has_evidence |= is_backward[anchors] & (days_later >= MIN_BACKWARD_DAYS)
        for slot in (Slot.AGENT, Slot.PATIENT, Slot.LOCALITY, Slot.VENUE, Slot.EVENT_NAME):
            keys = attributes.keys[slot, anchors]
            index = attributes.document_keys if slot is Slot.EVENT_NAME else lead_keys
            has_evidence |= index.contains_any(partner_docs, keys) & ~lead_keys.contains_any(anchor_docs, keys)
    return has_evidence


def _find_backward_mentions(collection: Collection, attributes: MentionAttributes, leads: _Leads) -> Bools:
    """Return whether each mention is within `BACKWARD_SCOPE_SENTENCES` after a backward time expression.

    An expression in the lead covers only the subordinate mentions of its own sentence.
    """
    sentence_indices = collection.mentions.sentence_index.to_numpy()
    is_body_expression = attributes.has_backward_expression & ~leads.is_lead_mention
    expression_sentences = pd.Series(np.where(is_body_expression, sentence_indices, -np.inf))
    last_expression_sentences = expression_sentences.groupby(attributes.doc_index).cummax().to_numpy()
    is_subordinate = attributes.has_backward_expression & ~attributes.is_main
    return is_subordinate | (sentence_indices - last_expression_sentences <= BACKWARD_SCOPE_SENTENCES)
