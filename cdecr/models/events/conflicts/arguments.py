"""The names and identifying numbers that are direct arguments of a mention."""

from enum import IntEnum

from cdecr.models.events.conflicts.clauses import (
    INDEFINITE_ARTICLES,
    REPORTING_VERBS,
    Clause,
    find_phrase_start,
    is_passive,
)
from cdecr.models.events.conflicts.names import (
    REGIONS,
    STREET_WORDS,
    Keys,
    build_name_keys,
    is_age,
    is_score,
    normalize_key,
)
from cdecr.models.events.conflicts.tokens import Sentence, Tag, parse_word_set

MAX_NAME_TOKENS = 6
MAX_APPOSITION_TOKENS = 9
MAX_GAP_TOKENS = 6

_PATIENT_SUBJECT_VERBS = parse_word_set("die dies died")
_LOCAL_AUTHORITIES = parse_word_set("police firefighters officers deputies")
_SUBJECT_PRONOUNS = parse_word_set("it he she they")
_INSTITUTIONS = parse_word_set("council board court government parliament legislature")
_SETTLEMENTS = parse_word_set("town city village port suburb")
_SUBJECT_GAP_TAGS = (Tag.ADVERB, Tag.TIME)


class Slot(IntEnum):
    """An argument role. Two mentions are compared slot by slot."""

    AGENT = 0
    PATIENT = 1
    LOCALITY = 2
    REGION = 3
    STREET = 4
    VENUE = 5
    AGENT_AGE = 6
    PATIENT_AGE = 7
    SCORE = 8
    FLIGHT = 9
    EVENT_NAME = 10


type Arguments = dict[Slot, Keys]

_AGE_SLOTS = {Slot.AGENT: Slot.AGENT_AGE, Slot.PATIENT: Slot.PATIENT_AGE}


def extract_verb_arguments(sentence: Sentence, clause: Clause, verb: int) -> Arguments:
    """Return the agent and patient of the verb at the index `verb`, with their ages."""
    arguments: Arguments = {}
    has_patient_subject = is_passive(sentence, clause, verb) or sentence.words[verb] in _PATIENT_SUBJECT_VERBS
    _add_subject(arguments, Slot.PATIENT if has_patient_subject else Slot.AGENT, sentence, clause.verbs[0])
    after_verbs = clause.verbs[-1] + 1
    if not has_patient_subject:
        _add_object(arguments, Slot.PATIENT, sentence, after_verbs, clause.end)
    elif "by" in sentence.words[after_verbs : clause.end]:
        _add_object(arguments, Slot.AGENT, sentence, sentence.words.index("by", after_verbs) + 1, clause.end)
    return arguments


def extract_noun_arguments(sentence: Sentence, clause: Clause, head: int) -> Arguments:
    """Return the possessor, name modifier and adjacent prepositional arguments of the noun at `head`."""
    arguments: Arguments = {}
    start = find_phrase_start(sentence, clause, head)
    if sentence.get_tag(start - 1) is Tag.POSSESSIVE and sentence.get_tag(start - 2) is Tag.NAME:
        possessor = build_name_keys(sentence.words[_find_name_start(sentence, start - 1) : start - 1])
        arguments[Slot.AGENT] = arguments[Slot.PATIENT] = possessor
    modifiers = [sentence.words[index] for index in range(start, head + 1) if sentence.tags[index] is Tag.NAME]
    if modifiers and sentence.get_word(start - 1) not in INDEFINITE_ARTICLES:
        arguments[Slot.EVENT_NAME] = build_name_keys(modifiers)
    if sentence.get_word(head + 1) in ("of", "by"):
        slot = Slot.PATIENT if sentence.words[head + 1] == "of" else Slot.AGENT
        _add_object(arguments, slot, sentence, head + 2, clause.end)
    if sentence.get_word(start - 1) in INDEFINITE_ARTICLES and sentence.get_tag(start - 2) is Tag.PAST:
        first_verb = start - 3 if sentence.get_word(start - 3) in ("has", "have") else start - 2
        _add_subject(arguments, Slot.AGENT, sentence, first_verb)  # "X has announced a recall"
    _add_location(arguments, sentence, head + 1)
    for index in range(start, head):
        _add_number(arguments, sentence, index)
    return arguments


def extract_clause_arguments(sentence: Sentence, clause: Clause) -> Arguments:
    """Return the locations, score and flight number of `clause`."""
    arguments: Arguments = {}
    modifier_arguments: Arguments = {}
    for index in range(clause.start, clause.end):
        tag = sentence.tags[index]
        if tag is Tag.PREPOSITION:
            _add_location(arguments, sentence, index)
        elif tag is Tag.NUMBER:
            _add_number(arguments, sentence, index)
        elif tag is Tag.NAME and sentence.get_tag(index - 1) is not Tag.NAME:
            end = _find_name_end(sentence, index)
            is_modifier = sentence.get_word(index - 1) in INDEFINITE_ARTICLES and sentence.get_tag(end) is Tag.WORD
            is_authority = sentence.get_word(end) in _LOCAL_AUTHORITIES
            if (is_authority or is_modifier) and not _is_demonym(sentence.words[end - 1]):
                _add_location_name(modifier_arguments, sentence.words[index:end], Slot.LOCALITY)
    return modifier_arguments | arguments


def _is_demonym(word: str) -> bool:
    return word not in REGIONS and word.endswith(("an", "ish", "ese", "i", "ch", "ic"))


def _find_name_start(sentence: Sentence, end: int) -> int:
    start = end
    while start > end - MAX_NAME_TOKENS and sentence.get_tag(start - 1) is Tag.NAME:
        start -= 1
    return start


def _find_name_end(sentence: Sentence, start: int) -> int:
    end = start
    while end < start + MAX_NAME_TOKENS and sentence.get_tag(end) is Tag.NAME:
        end += 1
    return end


def _add_subject(arguments: Arguments, slot: Slot, sentence: Sentence, first_verb: int) -> None:
    end = first_verb
    while end > first_verb - MAX_GAP_TOKENS and (
        sentence.get_tag(end - 1) in _SUBJECT_GAP_TAGS or sentence.get_word(end - 1) == "on"
    ):
        end -= 1
    if sentence.get_word(end - 1) in _SUBJECT_PRONOUNS:
        end = _find_speaker_end(sentence, end - 1)
    if sentence.get_word(end - 1) == "who":
        end -= 2 if sentence.get_tag(end - 2) is Tag.COMMA else 1
    elif sentence.get_tag(end - 1) is Tag.COMMA:
        end = _skip_appositions(sentence, end - 1)
    if sentence.get_word(_find_name_start(sentence, end) - 1) in ("of", "from"):
        end = _find_name_start(sentence, end) - 1
    if sentence.get_word(end - 1) in _INSTITUTIONS:
        end -= 1
    start = _find_name_start(sentence, end)
    if start < end and sentence.get_tag(start - 1) is not Tag.PREPOSITION:
        arguments[slot] = build_name_keys(sentence.words[start:end])
    while start > end - MAX_NAME_TOKENS and sentence.get_tag(start - 1) in (Tag.NAME, Tag.WORD):
        start -= 1
    _add_age(arguments, slot, sentence, start - 1, end)


def _find_speaker_end(sentence: Sentence, pronoun: int) -> int:
    """Return the end of X in "X said (on Monday that) it", or else the end of the pronoun."""
    for index in range(pronoun - 1, max(pronoun - 5, 0), -1):
        if sentence.words[index] in REPORTING_VERBS:
            return index
    return pronoun + 1


def _skip_appositions(sentence: Sentence, closing_comma: int) -> int:
    """Return the end of the phrase that the appositions up to `closing_comma` modify."""
    end = closing_comma
    for index in range(closing_comma - 1, max(closing_comma - MAX_APPOSITION_TOKENS, 0), -1):
        if sentence.tags[index] is Tag.COMMA:
            end = index
            if sentence.tags[index - 1] is not Tag.NUMBER:
                break
    return end if end < closing_comma else closing_comma + 1


def _add_object(arguments: Arguments, slot: Slot, sentence: Sentence, first: int, limit: int) -> None:
    start = first
    while start < min(first + 4, limit) and sentence.tags[start] in (Tag.DETERMINER, Tag.WORD, Tag.NUMBER):
        start += 1
    is_apposition = start > first and sentence.get_tag(start) is Tag.COMMA
    if is_apposition and start + 1 < _find_name_end(sentence, start + 1) < limit:
        start += 1
    end = _find_name_end(sentence, start)
    if start < min(end, limit) and sentence.get_tag(end) not in (Tag.WORD, Tag.POSSESSIVE):
        arguments[slot] = build_name_keys(sentence.words[start:end])
    _add_age(arguments, slot, sentence, first, end)


def _add_age(arguments: Arguments, slot: Slot, sentence: Sentence, start: int, end: int) -> None:
    """Add the age in or after the noun phrase `start` up to `end`. The keys accept a difference of one year."""
    ages = [word for word in sentence.words[max(start, 0) : max(end, 0)] if word.endswith("old") and is_age(word)]
    if sentence.get_tag(end) is Tag.COMMA and sentence.get_word(end + 2) in (",", "."):
        ages.append(sentence.words[end + 1])
    if ages and is_age(ages[0]):
        age = int(normalize_key(ages[0]))
        arguments[_AGE_SLOTS[slot]] = (str(age - 1), str(age), str(age + 1))


def _add_location(arguments: Arguments, sentence: Sentence, preposition: int) -> None:
    word = sentence.get_word(preposition)
    if word not in ("in", "at", "near", "on", "outside"):
        return
    start = preposition + 1
    for index in range(start + 1, start + 4):  # "in the Australian town of X"
        if sentence.get_word(index) in _SETTLEMENTS and sentence.get_word(index + 1) == "of":
            start = index + 2
    if sentence.get_word(start) in ("the", "central", "downtown", "northern", "southern", "eastern", "western"):
        start += 1
    end = _find_name_end(sentence, start)
    if start == end or sentence.get_tag(end) is Tag.POSSESSIVE:
        return
    if word == "on" and sentence.words[end - 1] not in STREET_WORDS:
        return
    is_venue = word == "at" or sentence.words[start - 1] == "the"
    _add_location_name(arguments, sentence.words[start:end], Slot.VENUE if is_venue else Slot.LOCALITY)
    if sentence.get_tag(end) is Tag.COMMA:
        region = sentence.words[end + 1 : _find_name_end(sentence, end + 1)]
        if region and region[-1] in REGIONS:
            _add_location_name(arguments, region, Slot.REGION)


def _add_location_name(arguments: Arguments, words: list[str], default_slot: Slot) -> None:
    slot = default_slot
    if words[-1] in STREET_WORDS:
        slot = Slot.STREET
    elif words[-1] in REGIONS:
        slot = Slot.REGION
    if keys := build_name_keys(words):
        arguments.setdefault(slot, keys)


def _add_number(arguments: Arguments, sentence: Sentence, index: int) -> None:
    word = sentence.words[index]
    if is_score(word):
        arguments.setdefault(Slot.SCORE, (normalize_key(word),))
    elif sentence.get_word(index - 1) == "flight" and word.isdigit():
        arguments.setdefault(Slot.FLIGHT, (word,))
