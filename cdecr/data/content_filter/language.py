"""Language identification that defaults to English when the evidence is weak."""

import re
from functools import cache

lazy from py3langid.langid import MODEL_FILE, LanguageIdentifier

ENGLISH = "en"
SAMPLE_CHARACTERS = 500  # from each of the start, the middle and the end of a long text
MIN_FUNCTION_WORD_FRACTION = 0.08
MIN_BYTES = 16  # of the UTF-8 words that are not capitalized
MIN_UPPER_CASE_WORDS = 10  # of a text without lower-case letters, in which names cannot be recognized
MIN_ODDS = 10.0  # of the most probable language against English

_WORD = re.compile(r"[^\s\d!-@\[-`{-~\u2010-\u205e]+")
_FUNCTION_WORDS = frozenset(  # frequent in English and rare in other languages
    {"the", "and", "that", "with", "this", "from", "which", "were", "said", "their", "they", "would", "been", "his"}
)
_ENGLISH_LABELS = frozenset({ENGLISH, "pcm", "zxx"})  # Nigerian Pidgin shares its vocabulary; zxx is "no language"


def detect_language(text: str) -> str:
    """Return the ISO 639 code of the language of `text`, or `ENGLISH` if `text` is too short or ambiguous.

    Names make a short English text look foreign. So the text must be classified as foreign both with and without
    its capitalized words.
    """
    sample = _sample_text(text)
    words = _WORD.findall(sample)
    function_word_count = sum(word.lower() in _FUNCTION_WORDS for word in words)
    if function_word_count >= MIN_FUNCTION_WORD_FRACTION * len(words):
        return ENGLISH
    if sample.isupper() and len(words) >= MIN_UPPER_CASE_WORDS:
        words = [word.lower() for word in words]
    uncapitalized = " ".join(word for word in words if not word[0].isupper())
    if len(uncapitalized.encode()) < MIN_BYTES or _classify_text(uncapitalized) == ENGLISH:
        return ENGLISH
    return _classify_text(sample)


def _sample_text(text: str) -> str:
    if len(text) <= 3 * SAMPLE_CHARACTERS:
        return text
    starts = 0, (len(text) - SAMPLE_CHARACTERS) // 2, len(text) - SAMPLE_CHARACTERS
    return " ".join(text[start : start + SAMPLE_CHARACTERS] for start in starts)


def _classify_text(text: str) -> str:
    ranking = _load_identifier().rank(text)
    language, probability = ranking[0]
    if language in _ENGLISH_LABELS or probability < MIN_ODDS * dict(ranking)[ENGLISH]:
        return ENGLISH
    return language


@cache
def _load_identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
