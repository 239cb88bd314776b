"""The name in an entity mention, normalized so that it can be compared across documents."""

import re
from collections.abc import Container
from typing import NamedTuple

from cdecr.models.entities.mention_spans import find_phrase_start
from cdecr.models.events.conflicts.tokens import parse_word_set

MAX_ACRONYM_LENGTH = 5

_WORD = re.compile(r"\w+(?:[.'\u2019&]\w+)*")
_POSSESSIVE = re.compile(r"['\u2019]s\b")
_DETERMINER = re.compile(r"(?:[Tt]he|[Aa]n?) ")
_PERSON_POSTMODIFIER = re.compile(r" of | \(|,(?! [JS]r\b)")
_PEOPLE_SUFFIX = re.compile(r"(?:[cei]ans|crats|ists)$")  # of "African Americans" or "Democrats", which is no surname
_CONNECTORS = parse_word_set("of and the for on at de la")
_NAME_PARTICLES = parse_word_set("de del da la le van von der bin al el")
_GENERATION_SUFFIXES = parse_word_set("jr sr ii iii")
_COMPANY_SUFFIXES = parse_word_set("inc corp corporation co ltd llc plc")
_FEMALE_HONORIFICS = parse_word_set("mrs ms miss")
_TITLES = _FEMALE_HONORIFICS | parse_word_set(
    """mr dr sir rev gov sen rep lt sgt gen col capt adm prof president governor senator representative congressman
    congresswoman mayor minister secretary chancellor speaker leader chairman chairwoman chair director chief officer
    commissioner sheriff detective judge justice general attorney ambassador professor reverend captain coach ceo lady
    spokesman spokeswoman adviser advisor counsel actor actress republican democrat"""
)
# A phrase of only these words, such as "City Council", refers to another entity in each story.
_GENERIC_WORDS = parse_word_set(
    """city county town council police fire department office hall sheriff high school board university college
    hospital center district court main street committee company government"""
)


class Name(NamedTuple):
    """A normalized name. All fields are lowercase, and empty for a mention without a name.

    Attributes:
        key: For a person, up to two given names and the surname.
        short_form: The surname or the initials of a full name, which can stand for it.
        qualifier: The middle initials or the region, which distinguish namesakes.
    """

    key: str = ""
    short_form: str = ""
    qualifier: str = ""


def split_words(text: str) -> list[str]:
    """Return the words of the mention `text`, without a leading preposition or article, possessives and periods."""
    phrase = text[find_phrase_start(text) :]
    determiner = _DETERMINER.match(phrase)
    phrase = _POSSESSIVE.sub("", phrase[determiner.end() if determiner else 0 :])
    return [word.replace(".", "").replace("\u2019", "'") for word in _WORD.findall(phrase)]


def parse_person_name(text: str, proper_words: Container[str]) -> Name:
    """Return the name at the end of the mention `text`. A single word must be one of `proper_words`."""
    words = [word for word in split_words(_PERSON_POSTMODIFIER.split(text)[0]) if word not in _NAME_PARTICLES]
    suffixes = [words.pop().lower()] if words and words[-1].lower() in _GENERATION_SUFFIXES else []
    start = len(words)
    while start and words[start - 1][0].isupper() and words[start - 1].lower() not in _TITLES:
        start -= 1
    if start == len(words) or (len(words) == 1 and words[0] not in proper_words):
        return Name()

    *given_names, surname = words[start:]
    surname = surname.lower()
    if _PEOPLE_SUFFIX.search(surname):
        return Name(" ".join(words[start:]).lower())
    initials = [word.lower() for word in given_names[1:] if word.isupper()]
    given_names = given_names[:1] + [word for word in given_names[1:] if not word.isupper()]
    if given_names:
        key = " ".join([*given_names[-2:], surname, *suffixes]).lower()
        return Name(key, "" if suffixes else surname, "".join(initials))
    # "Mrs. Trump" must not be resolved to the most frequent Trump.
    is_female = start > 0 and words[start - 1].lower() in _FEMALE_HONORIFICS
    return Name(" ".join([*["ms"] * is_female, surname, *suffixes]))


def parse_other_name(text: str, proper_words: Container[str], is_organization: bool) -> Name:
    """Return the name that the mention `text` consists of.

    Args:
        proper_words: The words that are names on their own.
        is_organization: Whether one common noun may follow a name, as in "Minneapolis police".
    """
    phrase, _, qualifier = text.partition(", ")
    words = split_words(phrase)
    if len(words) > 1 and words[-1].lower() in _COMPANY_SUFFIXES:
        words.pop()
    content_words = [word for word in words if word not in _CONNECTORS]
    has_common_head = is_organization and len(content_words) > 1 and content_words[-1].islower()
    name_words = content_words[: len(content_words) - has_common_head]
    has_capital = any(map(str.isupper, "".join(name_words)))
    has_common_word = any(word.isalpha() and word.islower() for word in name_words)
    if has_common_word or not has_capital or _GENERIC_WORDS.issuperset(map(str.lower, content_words)):
        return Name()
    if len(name_words) == 1 and name_words[0] not in proper_words:
        return Name()
    has_initials = len(name_words) > 1 and not has_common_head
    initials = "".join(word[0] for word in name_words).lower() if has_initials else ""
    return Name(" ".join(words).lower(), initials, " ".join(split_words(qualifier)).lower()[:2])


def drop_given_name(key: str, known_keys: Container[str]) -> str:
    """Return the person's `key` with one given name: the first if `known_keys` has that name, or else the second.

    The first word of "Ann Lee Roe" may be a given name, but that of "Striker Lee Roe" is not.
    """
    words = key.split()
    if len(words) < 3 + (words[-1] in _GENERATION_SUFFIXES):
        return key
    without_middle_name = " ".join([words[0], *words[2:]])
    return without_middle_name if without_middle_name in known_keys else " ".join(words[1:])


def are_compatible(first_key: str, second_key: str, is_person: bool) -> bool:
    """Return whether the two keys can be variants of one name. Two persons must not differ in their given names."""
    shorter, longer = sorted([first_key.removeprefix("ms ").split(), second_key.removeprefix("ms ").split()], key=len)
    if not is_person:
        initials = "".join(word[0] for word in longer if word not in _CONNECTORS)
        return set(shorter) <= set(longer) or shorter == [initials] or "".join(shorter) == "".join(longer)
    if len(shorter) == 1:
        return shorter == longer or (shorter[0] in longer and not _PEOPLE_SUFFIX.search(longer[-1]))
    surname_length = 1 + (longer[-1] in _GENERATION_SUFFIXES)
    prefixes = {word[:2] for word in longer[:-surname_length]}
    has_given_name = any(word[:2] in prefixes for word in shorter[:-surname_length])
    return has_given_name and shorter[-surname_length:] == longer[-surname_length:]
