"""Tokenization and dictionary-based part-of-speech tagging of one sentence."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from cdecr.algorithms.lexicon import WORD_CACHE_SIZE, get_lemmas, get_verb_inflections

MIN_HEADLINE_WORDS = 4
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
MONTH_NUMBERS = {name: number for number, month in enumerate(MONTHS, 1) for name in (month, month[:3])} | {"sept": 9}

# The lookahead and the first alternative are fast paths, for whitespace and for a plain word.
TOKEN_PATTERN = re.compile(
    r"""(?=\S) (?: [A-Za-z]++(?=[ ,])
    | (?:[A-Za-z]\.){2,} | [A-Z]\.(?=\ [A-Z])
    | (?:Mrs?|Ms|Dr|St|Gov|Sen|Rep|Lt|Sgt|Gen|Inc|Corp|Co|Jr|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.
    | \d+(?:[,.:]\d+)+ | \d{1,3}[-\u2013]\d{1,3}(?![\w-]) | \d+[-\ ]year[-\ ]old
    | \w+(?=n't) | n't | 's\b | \w+(?:(?:-|'(?!s\b))\w+)* | \S)""",
    re.VERBOSE,
)


class Tag(Enum):
    """A coarse part of speech. `WORD` is any open-class word without another tag."""

    WORD = auto()
    NAME = auto()
    NUMBER = auto()
    TIME = auto()
    PAST = auto()
    AUXILIARY = auto()
    ADVERB = auto()
    DETERMINER = auto()
    POSSESSIVE = auto()
    PRONOUN = auto()
    PREPOSITION = auto()
    SUBORDINATOR = auto()
    CONJUNCTION = auto()
    COMMA = auto()
    PUNCTUATION = auto()


def parse_word_set(words: str) -> frozenset[str]:
    """Return the set of the whitespace-separated `words`."""
    return frozenset(words.split())


BE_FORMS = parse_word_set("is are was were be been being am")
MODALS = parse_word_set("will wo would can ca cannot could may might must shall should")
_CLOSED_CLASSES = {
    Tag.AUXILIARY: BE_FORMS | MODALS | parse_word_set("has have had having do does did"),
    Tag.ADVERB: parse_word_set(
        "not n't never also just now then later already yet still even ever soon again often always sometimes seldom"
    ),
    Tag.DETERMINER: parse_word_set("a an the this these those his her its their our my your no any each every another"),
    Tag.POSSESSIVE: parse_word_set("'s"),
    Tag.PRONOUN: parse_word_set("i you he she it we they him them me there nobody none nothing someone anyone"),
    Tag.PREPOSITION: parse_word_set(
        """in on at near of to by with from into for over about against during through across outside inside off up
        down out under between among around without than like toward towards per within along"""
    ),
    Tag.SUBORDINATOR: parse_word_set(
        """after before since until till when while as because although though but that which who whom whose where if
        unless whether following despite amid why how what once"""
    ),
    Tag.CONJUNCTION: parse_word_set("and or nor"),
    Tag.COMMA: parse_word_set(","),
    Tag.TIME: frozenset(WEEKDAYS) | parse_word_set("yesterday today tonight tomorrow"),
}
_CLOSED_CLASS_TAGS = {word: tag for tag, words in _CLOSED_CLASSES.items() for word in words}
_NUMBER_WORDS = parse_word_set("one two three four five six seven eight nine ten eleven twelve twenty dozens hundreds")


@dataclass(frozen=True, slots=True)
class Sentence:
    """Parallel lists with one item per token. `words` are lower-case, and `starts` are offsets into the sentence."""

    words: list[str]
    tags: list[Tag]
    starts: list[int]

    def get_word(self, index: int) -> str:
        """Return the word at `index`, or the empty string if `index` is out of range."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def get_tag(self, index: int) -> Tag:
        """Return the tag at `index`, or `Tag.PUNCTUATION` if `index` is out of range."""
        return self.tags[index] if 0 <= index < len(self.tags) else Tag.PUNCTUATION

    def get_token_index(self, offset: int) -> int:
        """Return the index of the last token that starts at or before `offset`, or 0 if none does."""
        return max(bisect_right(self.starts, offset) - 1, 0)


def tag_sentence(text: str) -> Sentence:
    """Tokenize and tag `text`. A dictionary word that is capitalized only by position or title case is no name."""
    matches = list(TOKEN_PATTERN.finditer(text.replace("\u2019", "'")))
    tokens = [match[0] for match in matches]
    tags = list(map(_tag_token, tokens))
    words = list(map(str.lower, tokens))
    is_title_case = (
        Tag.WORD not in tags and Tag.PAST not in tags and _count_common_names(words, tags) >= MIN_HEADLINE_WORDS
    )
    is_title_case = is_title_case and not any(token.islower() and len(token) > 4 for token in tokens)
    sentence = Sentence(words, tags, [match.start() for match in matches])
    for index in [index for index, tag in enumerate(tags) if tag is Tag.NAME]:
        word = words[index]
        previous_tag = sentence.get_tag(index - 1)
        is_initial = previous_tag is Tag.PUNCTUATION
        is_inside_name = previous_tag is Tag.NAME or sentence.get_tag(index + 1) is Tag.NAME
        if word.rstrip(".") in MONTH_NUMBERS and not is_inside_name and not (is_initial and word == "may"):
            tags[index] = Tag.TIME
        elif is_common_word(word) and (is_title_case or (is_initial and not is_inside_name)):
            tags[index] = _tag_token(word)
    return sentence


def _count_common_names(words: list[str], tags: list[Tag]) -> int:
    return sum(tag is Tag.NAME and is_common_word(word) for word, tag in zip(words, tags, strict=True))


@lru_cache(WORD_CACHE_SIZE)
def is_common_word(word: str) -> bool:
    """Return whether the lower-case `word`, or the last part of a hyphenated one, is in the English dictionary."""
    return word in _CLOSED_CLASS_TAGS or word in _NUMBER_WORDS or bool(get_lemmas(word.split("-")[-1]))


@lru_cache(WORD_CACHE_SIZE)
def get_verb_forms(word: str) -> frozenset[str]:
    """Return the Penn Treebank verb tags that the lower-case `word` can have."""
    inflections = map(get_verb_inflections, get_lemmas(word).get("VERB", ()))
    return frozenset(tag for forms in inflections for tag, spellings in forms.items() if word in spellings)


@lru_cache(WORD_CACHE_SIZE)
def _tag_token(token: str) -> Tag:
    word = token.lower()
    if word in _CLOSED_CLASS_TAGS and token not in ("May", "WHO"):
        return _CLOSED_CLASS_TAGS[word]
    if token[0].isdigit() or word in _NUMBER_WORDS:
        return Tag.NUMBER
    if not token[0].isalpha():
        return Tag.PUNCTUATION
    if token != word:
        return Tag.NAME
    if get_verb_forms(word) & {"VBD", "VBN"}:
        return Tag.PAST
    if word.endswith("ly") and "NOUN" not in get_lemmas(word) and not get_verb_forms(word):
        return Tag.ADVERB
    return Tag.WORD
