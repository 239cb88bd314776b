"""Rule-based analysis of a mention's text, without a syntactic parser."""

import re
from dataclasses import dataclass
from enum import IntEnum

_WORD = re.compile(r"(?!(?<=['\u2019])s\b)\w+")  # excludes the possessive 's
_POSTMODIFIER_START = re.compile(
    r"(?<=\w)(?:,| ?[(\u2014:;]"
    r"|\s(?:of|in|on|at|for|with|from|by|to|who|whom|whose|which|that|where|when|about|as|between|under|near)\b)"
)
_DEFINITE_DETERMINERS = {"the", "this", "that", "these", "those"}
_INDEFINITE_DETERMINERS = {"a", "an"}
_DETERMINERS = _DEFINITE_DETERMINERS | _INDEFINITE_DETERMINERS


class MentionForm(IntEnum):
    """The class of a mention. `ME` to `THAT` are pronouns.

    Trained rankers depend on the values, and through `SurfaceForm.normalized_text` on the names of the pronouns.
    """

    BARE = 0
    ME = 1
    US = 2
    YOU = 3
    HIM = 4
    HER = 5
    IT = 6
    THEM = 7
    THAT = 8
    CAPITALIZED = 9
    DEFINITE = 10
    POSSESSED = 11
    INDEFINITE = 12


_PRONOUNS_BY_FORM = {
    MentionForm.ME: "i me my mine myself",
    MentionForm.US: "we us our ours ourselves 's \u2019s",
    MentionForm.YOU: "you your yours yourself yourselves thou thee thy thine thyself ye",
    MentionForm.HIM: "he him his himself",
    MentionForm.HER: "she her hers herself",
    MentionForm.IT: "it its itself",
    MentionForm.THEM: "they them their theirs themselves em 'em",
    MentionForm.THAT: "this that these those here there",
}
_FORM_BY_PRONOUN = {pronoun: form for form, pronouns in _PRONOUNS_BY_FORM.items() for pronoun in pronouns.split()}


def get_pronoun_form(text: str) -> MentionForm | None:
    """Return the form of the pronoun `text`, or None if it is not a pronoun. Uppercase "US" is the country."""
    if text == "US":
        return None
    return _FORM_BY_PRONOUN.get(text.strip().lower())


@dataclass(frozen=True)
class SurfaceForm:
    """The text of a mention, split into words.

    Attributes:
        core_words: The words up to and including the head.
        head_offset: The character offset of the head in `text`.
    """

    text: str
    words: list[str]
    core_words: list[str]
    head_offset: int

    @classmethod
    def from_text(cls, text: str) -> SurfaceForm:
        """Analyze `text`. Its head is the last word before a preposition, a relative clause or a comma."""
        words = _WORD.findall(text) or [text]
        core_text = _POSTMODIFIER_START.split(text, 1)[0]
        core_matches = list(_WORD.finditer(core_text))
        if not core_matches:
            return cls(text, words, core_words=words, head_offset=0)
        return cls(text, words, [match[0] for match in core_matches], core_matches[-1].start())

    @property
    def head(self) -> str:
        """The head word, in lowercase."""
        return self.core_words[-1].lower()

    @property
    def form(self) -> MentionForm:
        if pronoun_form := get_pronoun_form(self.text):
            return pronoun_form
        if self.core_words[-1][0].isupper():
            return MentionForm.CAPITALIZED
        first_word = self.words[0].lower()
        if first_word in _DEFINITE_DETERMINERS:
            return MentionForm.DEFINITE
        if first_word in _FORM_BY_PRONOUN:
            return MentionForm.POSSESSED
        if first_word in _INDEFINITE_DETERMINERS:
            return MentionForm.INDEFINITE
        return MentionForm.BARE

    @property
    def normalized_text(self) -> str:
        """The words in lowercase, without determiners. All pronouns of one form share a placeholder."""
        if pronoun_form := get_pronoun_form(self.text):
            return f"<{pronoun_form.name}>"
        words = [word.lower() for word in self.words]
        return " ".join(word for word in words if word not in _DETERMINERS) or words[0]

    @property
    def initials(self) -> str:
        """The first letters of the capitalized words, without definite determiners."""
        return "".join(
            word[0] for word in self.words if word[0].isupper() and word.lower() not in _DEFINITE_DETERMINERS
        )
