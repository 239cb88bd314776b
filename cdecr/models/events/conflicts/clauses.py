"""Segmentation of a tagged sentence into clauses with at most one verb group each."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from operator import attrgetter

from cdecr.models.events.conflicts.tokens import BE_FORMS, MODALS, Sentence, Tag, get_verb_forms, parse_word_set

MAX_CLAUSE_TOKENS = 40
MAX_MODIFIER_TOKENS = 5
MAX_TRIGGER_TOKENS = 8

REPORTING_VERBS = parse_word_set(
    """say says said saying tell tells told report reports reported announce announces announced confirm confirms
    confirmed according add adds added state stated claim claims claimed believe believes believed"""
)
INDEFINITE_ARTICLES = parse_word_set("a an another")
_BOUNDARY_MARKS = parse_word_set('; : " \u201c \u201d ( ) \u2014 \u2013 - |')
_CLAUSAL_PREPOSITIONS = parse_word_set("for over about from during than like without")
_NOMINAL_PREDECESSORS = (Tag.DETERMINER, Tag.POSSESSIVE, Tag.PREPOSITION)
_MODIFIER_TAGS = (Tag.WORD, Tag.NAME, Tag.NUMBER, Tag.TIME, Tag.PAST)
_DO_FORMS = parse_word_set("do does did")
_OPEN_CLASS_TAGS = (Tag.WORD, Tag.PAST)
_get_start = attrgetter("start")


@dataclass(slots=True)
class Clause:
    """The tokens `start` up to `end`. `verbs` has the indices of the auxiliaries and the coordinated main verbs."""

    start: int
    end: int
    verbs: list[int] = field(default_factory=list)


def split_clauses(sentence: Sentence) -> list[Clause]:
    """Return consecutive clauses that cover `sentence`, each of at most `MAX_CLAUSE_TOKENS` tokens."""
    clauses = [Clause(0, 0)]
    for index in range(len(sentence.words)):
        clause = clauses[-1]
        if index > clause.start and _is_boundary(sentence, clause, index):
            clause = _start_clause(clauses, index)
        if _is_verb(sentence, clause, index):
            if clause.verbs and not _is_in_verb_group(sentence, clause.verbs[-1], index):
                clause = _start_clause(clauses, _find_clause_start(sentence, clause.verbs[-1], index))
            clause.verbs.append(index)
    clauses[-1].end = len(sentence.words)
    return clauses


def get_clause(clauses: list[Clause], index: int) -> Clause:
    """Return the one of the consecutive `clauses` that has the token `index`."""
    return clauses[bisect_right(clauses, index, key=_get_start) - 1]


def find_trigger_head(sentence: Sentence, clauses: list[Clause], first: int, end: int) -> int:
    """Return the first verb, or else the last open-class word, from the token `first` to the offset `end`."""
    stop = min(max(bisect_left(sentence.starts, end), first + 1), first + MAX_TRIGGER_TOKENS)
    candidates = [index for index in range(first, stop) if sentence.tags[index] in _OPEN_CLASS_TAGS]
    for index in candidates:
        if index in get_clause(clauses, index).verbs:
            return index
    return candidates[-1] if candidates else stop - 1


def find_phrase_start(sentence: Sentence, clause: Clause, head: int) -> int:
    """Return the index of the first premodifier of the noun at `head`. The determiner, if any, precedes that index."""
    start = head
    limit = max(clause.start, head - MAX_MODIFIER_TOKENS)
    while start > limit and sentence.tags[start - 1] in _MODIFIER_TAGS and start - 1 not in clause.verbs:
        start -= 1
    return start


def is_compound_modifier(sentence: Sentence, clause: Clause, noun: int) -> bool:
    """Return whether the word at the index `noun` modifies the next noun, as in "death toll"."""
    return sentence.get_tag(noun + 1) is Tag.WORD and noun + 1 not in clause.verbs


def is_passive(sentence: Sentence, clause: Clause, verb: int) -> bool:
    """Return whether the verb at the index `verb` is a participle after a form of "be" or before "by"."""
    has_be = any(sentence.words[index] in BE_FORMS for index in clause.verbs if index < verb)
    return sentence.tags[verb] is Tag.PAST and (has_be or sentence.get_word(verb + 1) == "by")


def is_main_clause(sentence: Sentence, clause: Clause) -> bool:
    """Return whether `clause` is independent, or is the complement of a reporting verb."""
    if not clause.verbs:
        return False
    verb = clause.verbs[0]
    if sentence.words[clause.start] == "that":
        return verb > clause.start + 1 and not REPORTING_VERBS.isdisjoint(
            sentence.words[max(clause.start - 3, 0) : verb]
        )
    opener = sentence.tags[clause.start]
    if opener is Tag.SUBORDINATOR or (clause.start > 0 and (opener is Tag.PREPOSITION or verb == clause.start)):
        return verb == clause.start and opener is Tag.AUXILIARY
    is_reduced_relative = sentence.tags[verb] is Tag.PAST and sentence.get_tag(verb + 1) is Tag.PREPOSITION
    return not (is_reduced_relative and sentence.get_tag(clause.end) in (Tag.AUXILIARY, Tag.PAST))


def _start_clause(clauses: list[Clause], start: int) -> Clause:
    clauses[-1].end = start
    clauses.append(Clause(start, start))
    return clauses[-1]


def _is_boundary(sentence: Sentence, clause: Clause, index: int) -> bool:
    word = sentence.words[index]
    if sentence.tags[index] is Tag.SUBORDINATOR or word in _BOUNDARY_MARKS or index - clause.start >= MAX_CLAUSE_TOKENS:
        return True
    if word in _CLAUSAL_PREPOSITIONS:
        return bool(clause.verbs) and sentence.get_tag(index + 1) is not Tag.NAME
    if clause.verbs and sentence.words[clause.verbs[-1]] in REPORTING_VERBS:
        return sentence.tags[index] is not Tag.TIME and word != "on"
    return False


def _is_verb(sentence: Sentence, clause: Clause, index: int) -> bool:
    tag = sentence.tags[index]
    if tag is Tag.AUXILIARY:
        return True
    if tag is not Tag.PAST and tag is not Tag.WORD:
        return False
    forms = get_verb_forms(sentence.words[index])
    if not forms:
        return False
    previous = index - 1
    while previous > clause.start and sentence.tags[previous] is Tag.ADVERB:
        previous -= 1
    previous_word = sentence.get_word(previous)
    previous_tag = sentence.get_tag(previous)
    if "VB" in forms and (previous_word == "to" or previous_word in MODALS or previous_word in _DO_FORMS):
        return True
    if tag is Tag.PAST:
        return previous_tag not in _NOMINAL_PREDECESSORS
    if sentence.get_tag(index - 1) is Tag.ADVERB and previous_tag is Tag.WORD and not clause.verbs:
        return True
    if "VBG" in forms:
        has_object = sentence.get_tag(index + 1) in (Tag.DETERMINER, Tag.NAME, Tag.NUMBER, Tag.PRONOUN)
        is_participle = has_object and previous_tag in (Tag.PREPOSITION, Tag.SUBORDINATOR, Tag.PAST, Tag.CONJUNCTION)
        return previous_tag in (Tag.AUXILIARY, Tag.COMMA) or is_participle
    if sentence.words[index] in ("say", "says") or previous_tag is Tag.PRONOUN:
        return True
    if sentence.words[clause.start] == "if" and not clause.verbs and sentence.get_tag(index + 1) is Tag.COMMA:
        return True
    has_object = sentence.get_tag(index + 1) in (Tag.DETERMINER, Tag.NAME, Tag.NUMBER, Tag.WORD)
    return "VBZ" in forms and has_object and not clause.verbs and previous_tag in (Tag.NAME, Tag.WORD)


def _is_in_verb_group(sentence: Sentence, previous_verb: int, index: int) -> bool:
    between = [tag for tag in sentence.tags[previous_verb + 1 : index] if tag is not Tag.ADVERB]
    if sentence.tags[previous_verb] is Tag.AUXILIARY:
        return not between
    return between == [Tag.CONJUNCTION]


def _find_clause_start(sentence: Sentence, previous_verb: int, index: int) -> int:
    """Return the last comma or conjunction between the two verbs, or else the start of the second verb group."""
    if sentence.words[index - 1] == "to":
        return index - 1
    for start in range(index - 1, previous_verb, -1):
        if sentence.tags[start] in (Tag.COMMA, Tag.CONJUNCTION):
            return start
    return index
