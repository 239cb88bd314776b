"""Whether a mention presents its event as factual, negated or hypothetical."""

from enum import IntEnum

from cdecr.models.events.conflicts.clauses import INDEFINITE_ARTICLES, Clause, find_phrase_start, is_compound_modifier
from cdecr.models.events.conflicts.tokens import Sentence, Tag, parse_word_set

_NEGATIONS = parse_word_set("not n't never cannot")
_NEGATIVE_SUBJECTS = parse_word_set("no nobody none neither no-one")
_NEGATION_CANCELLERS = parse_word_set("only just until till because since")
_NEGATIVE_GOVERNORS = parse_word_set(
    "refuse refuses refused refusing fail fails failed failing decline declines declined"
)
_PLAN_NOUNS = parse_word_set("plan plans intention intentions")
_DENIAL_VERBS = parse_word_set("deny denies denied denying")
_CONDITIONALS = parse_word_set("if unless whether")
_QUESTION_GOVERNORS = parse_word_set("ask asked know known unknown clear unclear confirm determine say see sure")
_POSSIBILITY_MODALS = parse_word_set("could might may")
_UNDECIDED_MODALS = parse_word_set("would should must can")
_HYPOTHETICAL_MODIFIERS = parse_word_set("any every possible potential hypothetical future")
_HYPOTHETICAL_GOVERNORS = parse_word_set("event case fear fears risk risks threat possibility chance danger prospect")
_PREVENTION_VERBS = parse_word_set(
    "prevent prevents prevented preventing avoid avoided avert averted simulate simulated"
)
_HABITUAL_ADVERBS = parse_word_set("often usually typically rarely seldom sometimes commonly frequently annually")
_GENERIC_PREDICATES = parse_word_set("common rare frequent uncommon")
_PAST_AUXILIARIES = parse_word_set("was were had did has have")


class Factuality(IntEnum):
    """`UNKNOWN` covers infinitives, "would" and "may have", and conflicts with no other value."""

    FACTUAL = 0
    UNKNOWN = 1
    NEGATED = 2
    HYPOTHETICAL = 3


def classify_verb(sentence: Sentence, clause: Clause, verb: int) -> Factuality:
    """Return the factuality of the verb at the index `verb` of `clause`."""
    first_verb = clause.verbs[0]
    group_start = first_verb - 1 if sentence.get_tag(first_verb - 1) is Tag.ADVERB else first_verb
    group = sentence.words[group_start:verb]
    opener = sentence.words[clause.start]
    if sentence.get_word(first_verb - 1) in ("to", "of"):
        return _classify_infinitive(sentence, first_verb - 1)
    if _is_negated(sentence, clause, group):
        is_cancelled = not _NEGATION_CANCELLERS.isdisjoint([*group, sentence.get_word(clause.end)])
        is_counterfactual = "have" in group[1:]  # "should not have"
        return Factuality.UNKNOWN if is_cancelled or is_counterfactual else Factuality.NEGATED
    if _is_denied(sentence, clause):
        return Factuality.NEGATED
    if not _POSSIBILITY_MODALS.isdisjoint(group):
        return Factuality.UNKNOWN if "have" in group else Factuality.HYPOTHETICAL
    is_question = sentence.get_word(clause.start - 1) in _QUESTION_GOVERNORS
    if (opener in ("if", "unless") and not is_question) or _is_habitual(sentence, clause):
        return Factuality.HYPOTHETICAL
    if not _UNDECIDED_MODALS.isdisjoint(group):
        is_conditional = "if" in (sentence.words[0], sentence.get_word(clause.end))
        return Factuality.HYPOTHETICAL if is_conditional else Factuality.UNKNOWN
    return Factuality.UNKNOWN if opener in _CONDITIONALS else Factuality.FACTUAL


def classify_noun(sentence: Sentence, clause: Clause, head: int) -> Factuality:
    """Return the factuality of the noun at `head`. A definite noun presupposes its event in any clause."""
    start = find_phrase_start(sentence, clause, head)
    determiner = sentence.get_word(start - 1)
    if sentence.tags[head] not in (Tag.WORD, Tag.PAST) or is_compound_modifier(sentence, clause, head):
        is_name = sentence.tags[head] is Tag.NAME
        is_definite = determiner in ("the", "'s")
        return Factuality.FACTUAL if is_name or is_definite else Factuality.UNKNOWN
    if determiner == "no":
        is_negated = start == head and sentence.get_tag(start - 2) is not Tag.DETERMINER
        return Factuality.NEGATED if is_negated else Factuality.UNKNOWN
    is_gerund = sentence.words[head].endswith("ing") and start == head
    if is_gerund and (determiner in _DENIAL_VERBS or _classify_infinitive(sentence, head - 1) is Factuality.NEGATED):
        return Factuality.NEGATED
    if sentence.get_word(head - 1) in _HYPOTHETICAL_MODIFIERS:
        return Factuality.HYPOTHETICAL
    is_indefinite = determiner in INDEFINITE_ARTICLES
    is_definite = not is_indefinite and sentence.get_tag(start - 1) in (Tag.DETERMINER, Tag.POSSESSIVE)
    if is_definite or Tag.NAME in sentence.tags[start : head + 1]:
        return Factuality.FACTUAL
    governor = start - 2 if is_indefinite else start - 1
    if sentence.get_word(governor) == "of" and sentence.get_word(governor - 1) in _HYPOTHETICAL_GOVERNORS:
        return Factuality.HYPOTHETICAL
    if sentence.get_word(governor) in _PREVENTION_VERBS:
        return Factuality.HYPOTHETICAL
    is_subject = governor <= clause.start and sentence.get_tag(governor) is not Tag.PREPOSITION
    if not is_subject:
        return Factuality.FACTUAL
    is_hypothetical = (
        bool(clause.verbs) and classify_verb(sentence, clause, clause.verbs[-1]) is Factuality.HYPOTHETICAL
    )
    is_generic = not is_indefinite and _is_habitual(sentence, clause)
    return Factuality.HYPOTHETICAL if is_hypothetical or is_generic else Factuality.FACTUAL


def _classify_infinitive(sentence: Sentence, marker: int) -> Factuality:
    governor = sentence.get_word(marker - 1)
    preceding = sentence.words[max(marker - 3, 0) : marker]
    has_no_plan = governor in _PLAN_NOUNS and ("no" in preceding or not _NEGATIONS.isdisjoint(preceding))
    if governor in _NEGATIVE_GOVERNORS or governor == "not" or has_no_plan:
        return Factuality.NEGATED
    is_conditional = governor in ("were", "was") and "if" in sentence.words[max(marker - 6, 0) : marker]
    return Factuality.HYPOTHETICAL if is_conditional else Factuality.UNKNOWN


def _is_negated(sentence: Sentence, clause: Clause, verb_group: list[str]) -> bool:
    subject = sentence.words[clause.start : min(clause.start + 2, clause.verbs[0])]
    return not _NEGATIONS.isdisjoint(verb_group) or not _NEGATIVE_SUBJECTS.isdisjoint(subject)


def _is_denied(sentence: Sentence, clause: Clause) -> bool:
    """Return whether `clause` is the complement of "deny", as in "denied (reports) that she resigned"."""
    has_complementizer = sentence.words[clause.start] == "that"
    preceding = sentence.words[max(clause.start - (4 if has_complementizer else 2), 0) : clause.start]
    is_complement = has_complementizer or clause.start == clause.verbs[0]
    return is_complement and not _DENIAL_VERBS.isdisjoint(preceding) and _NEGATIONS.isdisjoint(preceding)


def _is_habitual(sentence: Sentence, clause: Clause) -> bool:
    words = sentence.words[clause.start : clause.end]
    if clause.verbs and (
        sentence.tags[clause.verbs[0]] is Tag.PAST or words[clause.verbs[0] - clause.start] in _PAST_AUXILIARIES
    ):
        return False
    has_period = "year" in words and sentence.get_word(clause.start + words.index("year") - 1) in ("every", "each")
    has_generic_predicate = "are" in words and not _GENERIC_PREDICATES.isdisjoint(words)
    return has_period or has_generic_predicate or not _HABITUAL_ADVERBS.isdisjoint(words)
