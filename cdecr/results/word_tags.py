"""Lexicon-based part-of-speech tagging with one character per token, so that regular expressions can match phrases.

    N  noun            M  proper name      9  number             J  adjective         R  pronoun
    V  finite or base  E  past/participle  G  -ing form          X  auxiliary         A  adverb
    D  determiner      H  possessive det.  '  possessive marker  U  verb particle     C  and, or
    P  preposition     O  of               T  to                 S  subordinator      W  who, which
    K  that            ,  comma            "  quotation mark     |  other punctuation

The lexicon also returns `n` (noun or base verb), `s` (plural or third person), `v` (base verb), `d` (determiner or
pronoun) and `a` (as), which the context resolves.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from cdecr.algorithms.lexicon import WORD_CACHE_SIZE, Spellings, get_lemmas

# The lookahead and the first alternative are fast paths, for whitespace and for a word that starts no phrase below.
_TOKEN = re.compile(
    r"""(?=\S) (?: (?!(?:at|more|about|around|up|over|nearly|almost|in|as|such|due)\ ) [a-z]{1,40}+(?=[ ,])
    | (?:https?://|www\.|pic\.twitter\.)\S{1,200}
    | (?i:at\ least|more\ than|(?:about|around|up\ to|over|nearly|almost)(?=\ \$?\d{1,3}\b))
    | (?i:in\ (?:relation|response|addition)\ to|in\ connection\ with|in\ front\ of|as\ well\ as|such\ as|due\ to)\b
    | (?:[A-Za-z]\.){2,6}(?:-\w{1,40})?
    | (?:Mrs?|Ms|Dr|St|[JS]r|Gov|Sens?|Reps?|Gen|Lt|Sgt|Col|Rev|Inc|Corp|Co|No|vs?|[A-Z])\.(?=\s)
    | (?:Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.(?=\ \d)
    | [$£€@\#]?\w{1,40}(?:(?:[-&/]|(?<=\d)[.,:](?=\d)|['\u2019](?![sS]\b))\w{1,40}){0,5}%?
    | ['\u2019][sS]\b | \S)""",
    re.VERBOSE,
)
_CLOSED_CLASSES = {
    "D": "the a an this each every any no such",
    "d": "these those some several another all both many",
    "H": "his her their its my our your",
    "R": """he she it they we i you him them us me there himself herself itself themselves someone anyone everyone
        nobody something anything everything nothing""",
    "X": """is are was were be been being am has have had having do does did will would can could may might must shall
        should cannot""",
    "A": """not never also just still then now already again even only ever once later earlier soon often almost so
        too very here ago yesterday today tonight tomorrow instead however meanwhile""",
    "U": "up down out off away back",
    "C": "and or & nor",
    "P": """in on at by for from with into onto over under against across through throughout during between among
        about around near outside inside toward towards within without along via upon behind beyond per""",
    "O": "of",
    "T": "to",
    "S": """after before while when because if although though but since until unless whether where why how what
        whose whom amid despite following including according like yet than""",
    "W": "who which",
    "K": "that",
    "J": "more most other former last next first second third least own same few",
    "a": "as",
    "N": "police people officials",
    "9": "one two three four five six seven eight nine ten eleven twelve",
    "'": "'s \u2019s",
    ",": ",",
    '"': "\" “ ” \u2018 \u2019 '",
}
_TAG_BY_WORD = {word: tag for tag, words in _CLOSED_CLASSES.items() for word in words.split()}
_TAG_BY_WORD |= dict.fromkeys(["at least", "more than", "up to"], "J")
_TAG_BY_WORD |= dict.fromkeys(["in relation to", "in response to", "in connection with", "in front of"], "P")
_TAG_BY_WORD |= dict.fromkeys(["in addition to", "as well as", "such as", "due to"], "S")
_CAPITALIZED_NAMES = frozenset({"US", "WHO", "May", "Will", "IS", "A."})
_PROSE_WORD = re.compile(r"(?<!\S)(?!with|from|into|over|after)[a-z]{4}")
_CONTRACTION = re.compile(r"['\u2019](?:(t)|re|ve|ll|d|m)$")
_CONTEXT_RULES = [
    (re.compile(pattern), tag)
    for pattern, tag in [
        (r"(?<=[RWK])'", "X"),  # it's
        (r"d(?=[GWPEXV])", "R"),  # those who
        (r"d", "D"),
        (r"(?<=[EVR])a", "P"),  # served as
        (r"a", "S"),
        (r"(?<=[DH'9J])E(?=[NMJnsG9])|(?<=[DH'])E|(?<=[PO])E(?=[NJns])", "J"),  # the alleged attack
        (r"(?<=[DH])A(?=[JE])", "J"),
        (r"(?<=M)v(?![DHRT])", "N"),  # the lexicon lacks the noun reading of some verbs
        (r"v", "V"),
        (r"(?<=[DH'J])[GV]", "N"),  # the shooting
        (r"(?:(?<=[XRW])|(?<=[XRW]A))[ns]|(?<=T)n(?![OXE])", "V"),  # will visit
        (r"(?<=[NMns])[ns](?=[DHR])|(?<=M)s(?=[M9J])|(?<=s)n(?=[M9JN])", "V"),  # Trump blames the media
        (r"[ns]", "N"),
        (r"(?:(?<=[DH'J]N)|(?<=[DH'J]M)|(?<=[DH'J]MM))G(?=[OXE,|]|$)|G(?=O)", "N"),  # the synagogue shooting
        (r"(?<=[DH])A(?=9)|(?<=P)A(?=9)", "J"),  # for nearly nine minutes
        (r"H(?![NMJ9G\"])", "R"),  # her
    ]
]


@dataclass(frozen=True, slots=True)
class TaggedSentence:
    """Token `i` is `words[i]`, has the tag `tags[i]` and starts at `text[starts[i]]`."""

    text: str
    words: list[str]
    starts: list[int]
    tags: str


def tag_sentence(text: str) -> TaggedSentence:
    """Tokenize and tag `text`. Capitalization marks a proper name, except at the start and in title-case headlines."""
    matches = list(_TOKEN.finditer(text))
    words = [match[0] for match in matches]
    is_title_case = _PROSE_WORD.search(text) is None and len(words) > 4
    lexical_tags = list(map(_tag_uncased_word if is_title_case else _tag_word, words))
    if words and (lexical_tags[1:2] != ["M"] or words[0].endswith("ing")):
        lexical_tags[0] = _tag_uncased_word(words[0])
    for index, word in enumerate(words):
        if word in "'\u2019" and index and words[index - 1].endswith("s") and text[matches[index].start() - 1] == "s":
            lexical_tags[index] = "'"
    tags = "".join(lexical_tags)
    for pattern, tag in _CONTEXT_RULES:
        tags = pattern.sub(tag, tags)
    return TaggedSentence(text, words, [match.start() for match in matches], tags)


@lru_cache(WORD_CACHE_SIZE)
def _tag_word(word: str) -> str:
    is_closed_class = word.lower() in _TAG_BY_WORD and word not in _CAPITALIZED_NAMES
    is_proper_name = word[0].isupper() and not is_closed_class and not _CONTRACTION.search(word)
    return "M" if is_proper_name else _get_lexicon_tag(word)


@lru_cache(WORD_CACHE_SIZE)
def _tag_uncased_word(word: str) -> str:
    is_known = word.lower() in _TAG_BY_WORD or get_lemmas(word.lower())
    return _get_lexicon_tag(word) if is_known and word not in _CAPITALIZED_NAMES else _tag_word(word)


def _get_lexicon_tag(word: str) -> str:
    word = word.lower()
    if word in _TAG_BY_WORD:
        return _TAG_BY_WORD[word]
    if contraction := _CONTRACTION.search(word):
        return "X" if contraction[1] else "R"
    if (not word[-1].isalnum() and len(word) == 1) or word.startswith(("http", "www.", "pic.")):
        return "|"
    if word.lstrip("$£€")[:1].isdigit():
        return "9"
    lemmas = get_lemmas(word)
    if "VERB" in lemmas:
        return _tag_verb_form(word, lemmas)
    if set(lemmas) == {"ADV"} or ("ADV" in lemmas and word.endswith("ly") and "NOUN" not in lemmas):
        return "A"
    if ("ADJ" in lemmas and "NOUN" not in lemmas) or ("-" in word and word.endswith("ed")):
        return "J"
    return "E" if not lemmas and word.endswith("ed") else "N"


def _tag_verb_form(word: str, lemmas: Spellings) -> str:
    is_inflected = lemmas["VERB"][0] != word
    if is_inflected and word.endswith("ing"):
        return "N" if word in {"morning", "evening", "building"} else "G"
    if is_inflected and not word.endswith("s"):
        return "E"
    if "NOUN" in lemmas:
        return "s" if is_inflected else "n"
    if is_inflected:
        return "V"
    return "n" if "ADJ" in lemmas else "v"
