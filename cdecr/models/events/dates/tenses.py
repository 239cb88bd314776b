"""Whether a clause or a noun refers to the past or to the future."""

from cdecr.models.events.conflicts.clauses import Clause, get_clause
from cdecr.models.events.conflicts.time_anchors import has_past_verb
from cdecr.models.events.conflicts.tokens import MODALS, Sentence, Tag, parse_word_set
from cdecr.models.events.dates.resolution import Tense

MAX_PREPOSITION_GAP_TOKENS = 8  # from a preposition to the head of its noun phrase

SCHEDULING_WORDS = parse_word_set("scheduled set slated planned")

_PROSPECTIVE_WORDS = SCHEDULING_WORDS | parse_word_set("expected due plans plan planning poised going")
_FUTURE_AUXILIARIES = parse_word_set("will wo shall")
_PAST_AUXILIARIES = parse_word_set("was were had did")
_FUTURE_CUES = _PROSPECTIVE_WORDS | MODALS | parse_word_set("coming upcoming prepare preparing")
_FUTURE_PREPOSITIONS = parse_word_set("ahead before until eve")


def classify_clause_tense(sentence: Sentence, clauses: list[Clause], clause: Clause) -> Tense:
    """Return the tense of `clause`, which has a verb. A participle has that of the previous one of `clauses`."""
    verb = clause.verbs[0]
    verb_words = [sentence.words[index] for index in clause.verbs]
    if sentence.get_word(verb - 1) == "to":
        return Tense.FUTURE if sentence.get_word(verb - 2) in _PROSPECTIVE_WORDS else Tense.UNKNOWN
    if verb_words[0] in _FUTURE_AUXILIARIES or verb_words[-1] in ("scheduled", "slated", "expected"):
        return Tense.FUTURE
    if verb_words[0] in MODALS:
        return Tense.UNKNOWN
    previous_clause = get_clause(clauses, max(clause.start - 1, 0))
    is_coordinated = sentence.get_tag(verb - 1) is Tag.CONJUNCTION
    if is_coordinated and any(sentence.words[index] in MODALS for index in previous_clause.verbs):
        return Tense.UNKNOWN  # "will be held in May and broadcast in June"
    if verb_words[0] in _PAST_AUXILIARIES or has_past_verb(sentence, clause):
        return Tense.PAST
    inherits_past = verb_words[0].endswith("ing") and has_past_verb(sentence, previous_clause)
    return Tense.PAST if inherits_past else Tense.UNKNOWN


def classify_noun_tense(sentence: Sentence, noun: int) -> Tense:
    """Return the tense of the token `noun`: past if `sentence` has a past form and nothing points to the future."""
    if not _FUTURE_PREPOSITIONS.isdisjoint(sentence.words[max(noun - MAX_PREPOSITION_GAP_TOKENS, 0) : noun]):
        return Tense.UNKNOWN
    has_past_form = Tag.PAST in sentence.tags or not _PAST_AUXILIARIES.isdisjoint(sentence.words)
    return Tense.PAST if has_past_form and _FUTURE_CUES.isdisjoint(sentence.words) else Tense.UNKNOWN
