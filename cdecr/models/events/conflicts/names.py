"""Normalized keys by which a name or an identifying number is looked up in another document."""

import re
from functools import lru_cache

from cdecr.algorithms.lexicon import WORD_CACHE_SIZE
from cdecr.models.events.conflicts.tokens import TOKEN_PATTERN, is_common_word, parse_word_set

MAX_KEYS = 3

type Keys = tuple[str, ...]

STREET_WORDS = parse_word_set(
    "street st. road rd avenue ave boulevard blvd drive lane highway way court parkway square"
)
# A region can contain any locality, so a region is compared only with a region.
REGIONS = parse_word_set(
    """alabama alaska arizona arkansas california carolina colorado connecticut dakota delaware florida georgia
    hampshire hawaii idaho illinois indiana iowa jersey kansas kentucky louisiana maine maryland massachusetts michigan
    minnesota mississippi missouri montana nebraska nevada ohio oklahoma oregon pennsylvania tennessee texas utah
    vermont virginia wisconsin wyoming afghanistan algeria argentina australia austria bangladesh belgium bolivia brazil
    bulgaria canada chile china colombia congo croatia cuba denmark ecuador egypt england ethiopia finland france
    germany ghana greece guatemala haiti honduras hungary india indonesia iran iraq ireland israel italy japan jordan
    kenya korea lebanon libya malaysia mali mexico morocco myanmar nepal netherlands nigeria norway pakistan peru
    philippines poland portugal romania russia arabia scotland serbia somalia spain sudan sweden switzerland syria
    taiwan thailand tunisia turkey uganda ukraine venezuela vietnam wales yemen zealand zimbabwe"""
)
# Titles, institutions and areas that refer to an entity without identifying it.
_GENERIC_WORDS = STREET_WORDS | parse_word_set(
    """mr mr. mrs mrs. ms ms. dr dr. gov. sen. rep. lt. sgt. gen. inc inc. corp corp. co. ltd jr. president mayor
    governor senator minister prime secretary judge justice chief officer officers detective deputy deputies sheriff
    police department office county city state states united government congress senate house white parliament supreme
    council company group hospital medical center centre north south east west northern southern eastern western new
    u.s. us usa u.k. uk america american americans britain europe africa asia middle democrats republicans gop twitter
    facebook tv ceo"""
)
_ORGANIZATION_WORDS = parse_word_set(
    """foods dairy farms motors airlines airways air bank energy systems technologies holdings industries town rovers
    school college university church airport station stadium park market hotel mall river lake valley beach island"""
)
_NAME_SUFFIX = re.compile(r"(?<=\w{4})(?:ians?|ans?|ese|ish|is?|ia|a|y|e|s)$")
_SCORE = re.compile(r"([0-9]{1,3})[-\u2013]([0-9]{1,3})")
_AGE = re.compile(r"([0-9]{1,3})(?:[- ]year[- ]old)?")
_CAPITALIZED_RUN = re.compile(r"[A-Z](?<!\w.)\w++(?:[ -](?:of |and )?[A-Z]\w+){1,4}")


@lru_cache(WORD_CACHE_SIZE)
def normalize_key(word: str) -> str:
    """Return the key of the lower-case `word`. "Syria" and "Syrian" share a key, as do "3-1" and "1-3"."""
    if score := _SCORE.fullmatch(word):
        return "-".join(sorted(score.groups()))
    if age := _AGE.fullmatch(word):
        return age[1]
    return _NAME_SUFFIX.sub("", word.replace(".", ""))


def build_name_keys(words: list[str]) -> Keys:
    """Return up to `MAX_KEYS` keys of the name that consists of `words`, preferring words outside the dictionary."""
    parts = [part for word in words for part in word.split("-")]
    specific = [part for part in parts if part not in _GENERIC_WORDS and len(part.rstrip(".")) > 1]
    rare = [part for part in specific[:-1] if not is_common_word(part)]
    keys = rare or specific
    if rare and specific[-1] not in _ORGANIZATION_WORDS:
        keys = [*rare, specific[-1]]  # "Anna Baker" can be "Baker" in the other document
    if keys and len(words) > 2:
        keys = [*keys[1 - MAX_KEYS :], "".join(word[0] for word in words)]
    return tuple(map(normalize_key, keys[-MAX_KEYS:]))


def is_score(word: str) -> bool:
    """Return whether `word` is a score or a vote count such as "3-1"."""
    return bool(_SCORE.fullmatch(word))


def is_age(word: str) -> bool:
    """Return whether `word` is a number of up to three digits, with or without "-year-old"."""
    return bool(_AGE.fullmatch(word))


def collect_document_keys(text: str) -> set[str]:
    """Return every key that counts as occurring in `text`: its words in any case, and the initials of its names."""
    words = set(TOKEN_PATTERN.findall(text.replace("\u2019", "'")))
    words |= {part for word in words if "-" in word for part in word.split("-") if part}
    for run in _CAPITALIZED_RUN.findall(text):
        initials = "".join(filter(str.isupper, run))
        words |= {initials, initials[1:], initials[:-1]}
    return {normalize_key(word.lower()) for word in words}
