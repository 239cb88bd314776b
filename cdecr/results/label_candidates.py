"""Extraction of the clauses or noun phrases that can label one event mention.

The patterns match the tags of `word_tags`. Those for the left context match the reversed tags, starting at the trigger.
"""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from cdecr.algorithms import lexical
from cdecr.results.word_tags import TaggedSentence

CONTEXT_TOKENS = 24  # on each side of the trigger
MIN_WORDS = 4
MAX_WORDS = 14
NOMINAL_PENALTY = 0.15  # a clause says more than a noun phrase
FALLBACK_TOKENS = 7  # on each side of the trigger

_REPORTING_VERBS = frozenset(
    """say tell claim add announce report write tweet warn argue state suggest insist note declare confirm allege admit
    acknowledge assert predict explain rule conclude complain shout yell ask deny testify reveal""".split()  # noqa: SIM905
)
_LIGHT_VERBS = frozenset(
    {"hold", "sign", "issue", "file", "make", "impose", "give", "launch", "release", "publish", "deliver", "post"}
)
_NOUNS_WITH_INFINITIVE = frozenset(
    {"plan", "decision", "refusal", "failure", "promise", "pledge", "order", "effort", "attempt", "move", "vote"}
    | {"threat", "call", "bid", "proposal", "request", "agreement", "deal", "push", "bill", "offer", "plot"}
)
_WEEKDAY = r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
_TIME_WORD = re.compile(rf"{_WEEKDAY}|morning|afternoon|evening|night|week|month|year")
_RELATIVE_TIME_CUE = re.compile(r"day|week|month|year|night|morning")
# A match is an adverbial unless it has a `governor`, as in "since Monday" and "Super Tuesday".
_RELATIVE_TIME = re.compile(
    rf"""\ (?P<governor>(?:since|until|by|for|from|of|to|and|or|before|after|through|than|in|during|over|within
      |[Tt]he|[Aa]|its|his|her|their|Black|Super|Bloody|Good|Easter|Palm|Ash)\ )?
    (?:on\ )? (?:(?:early|earlier|late|later)\ (?:on\ )?)?
    (?: (?:(?:last|this|next)\ )?{_WEEKDAY} | yesterday | today
      | (?:last|this|next)\ (?:weekend|week|month|year|night|morning) )
    (?:\ (?:morning|afternoon|evening|night))?+ (?![\w'\u2019-]|\ (?:and|or|to)\ {_WEEKDAY}|\ (?:Times|Night)\b)""",
    re.VERBOSE,
)
_PERSONAL_PRONOUN = re.compile(r"(?:I|[Ww]e|[Yy]ou|me|us|[Mm]y|[Oo]ur|[Yy]our)(?:['\u2019]\w+)?")
_IRREALIS_WORD = re.compile(r"would|could|might|should|may|if|not|never|\w+n['\u2019]t")
_OPENING_SINGLE_QUOTE = re.compile(r"(?<=\s)['\u2018]")
_CLOSING_SINGLE_QUOTE = re.compile(r"(?<=\S)['\u2019](?!\w)")

_NOUN_PHRASE = r"[NM9][NMJ9]*(?:(?:'|(?<=M)CM|(?<=J)CJ)[NMJ9]*)*[DH]?"
_MODIFIERS = re.compile(r"[NMJ9]*(?:'[NMJ9]+)*[DH]?")
_NEAREST_SUBJECT = re.compile(_NOUN_PHRASE)
_SIMPLE_SUBJECT = re.compile(rf"R|{_NOUN_PHRASE}(?:O(?:{_NOUN_PHRASE}|D))*")
_COMPLEX_SUBJECT = re.compile(rf"{_NOUN_PHRASE}(?:(?:[OPC]|[PT][EG]){_NOUN_PHRASE})+")
_NAMED_LOCATION = re.compile(r"M+D?PN")
_LIST_CONTINUATION = re.compile(r"(?<=M)(?:,[NMJ]{1,6}(?:,[NMJ]{1,6})*,?)?CM")
_VERB_GROUP = re.compile(r"[XA]*(?:T[EVGJN][XA]*)*")
_COORDINATED_VERB = re.compile(r"C,?[NMJ9DHOPU']{0,8}?[EVX](?![DH])")
_RELATIVE_PRONOUN = re.compile(r"[WK],?")
_APPOSITIVE = re.compile(r",[^,|]{1,14},(?=[NM])")
_MAIN_CLAUSE = re.compile(r",[^,|KW]{0,6}[EVX][^,|SKW]{0,5}[DNM9](?=[,|SK]|$)")
_VERB_COMPLEMENT = re.compile(r"""(?:[NMJ9DHROPUA'"G]|T[VE]?|C(?=[DNMJ9]+(?![DNMJ9]|A?[XEV]))|(?<=J),(?=J))*""")
_CLAUSE_COMPLEMENT = re.compile(r"""(?:A?,(?="))?[^,|SW]*""")
_NOUN_COMPLEMENT = re.compile(
    r"""(?:(?:[OP](?:GP?)?|TV?|G[PT]?|E[PT])[DH]?[NMJ9'"]*[NM9]"?(?:C[NM]+(?![NMXEV]))?|(?<=[NM])M+)*"""
)
_PHRASE_END = re.compile(r"""[NM9RUJ]"?(?=[PTCSWK,|]|A|(?<=[NM])[GEXV]|$)|(?<=[PO][NJ])G(?=P)""")
_PRONOUN_OR_IRREALIS_TAGS = frozenset("RHXAS")
_LEADING_FUNCTION_TAGS = "CSKWA,|\"'OT"
_TRAILING_FUNCTION_TAGS = "CSKW,|'OTPDHX"


class Candidate(NamedTuple):
    """A label as ranges of token indices (start, exclusive end). `penalty` is 0 for a well-formed label."""

    ranges: tuple[tuple[int, int], ...]
    penalty: float


def mask_relative_times(text: str) -> str:
    """Return the sentence `text` with spaces for adverbials such as "on Monday", which mean nothing in a label."""
    if not _RELATIVE_TIME_CUE.search(text):
        return text
    return _RELATIVE_TIME.sub(lambda match: match[0] if match["governor"] else " " * len(match[0]), text)


def extract_candidates(sentence: TaggedSentence, start: int, end: int, fallback_penalty: float) -> list[Candidate]:
    """Return at least one candidate for the trigger `sentence.text[start:end]`. Each contains the trigger's tokens.

    If no clause or noun phrase is well-formed, the words around the trigger are added with `fallback_penalty`.
    """
    first = max(bisect_right(sentence.starts, start) - 1, 0)
    stop = max(bisect_left(sentence.starts, end), first + 1)
    if _is_verbal(sentence.tags, first, stop):
        prefixes = _find_subjects(sentence, first)
        ends = _find_clause_ends(sentence, first, stop)
    else:
        prefixes = _find_modifiers(sentence, first)
        ends = _find_noun_phrase_ends(sentence, stop)
    candidates = [
        _build_candidate(sentence, (*ranges[:-1], (ranges[-1][0], end_index)), prefix_penalty + end_penalty)
        for ranges, prefix_penalty in prefixes
        for end_index, end_penalty in ends
    ]
    if min(candidate.penalty for candidate in candidates) >= 1:
        context_range = _find_context_range(sentence.tags, first, stop)
        candidates.append(_build_candidate(sentence, (context_range,), fallback_penalty))
    return candidates


def format_candidate(sentence: TaggedSentence, candidate: Candidate, start: int, end: int) -> str:
    """Return the text of `candidate` on one line, without unbalanced quotation marks outside the trigger."""
    spans = [
        (sentence.starts[first], sentence.starts[stop - 1] + len(sentence.words[stop - 1]))
        for first, stop in candidate.ranges
    ]
    last_start, last_end = spans.pop()
    before = " ".join([*(sentence.text[left:right] for left, right in spans), sentence.text[last_start:start]])
    after = sentence.text[end:last_end]
    context = before + after
    if context.count("“") != context.count("”") or context.count('"') % 2:
        before = re.sub('["“”]', "", before)
        after = re.sub('["“”]', "", after)
    has_single_quote = "'" in context or "\u2018" in context
    if has_single_quote and not _CLOSING_SINGLE_QUOTE.search(sentence.text, last_start, last_end):
        before = _OPENING_SINGLE_QUOTE.sub("", before)
        after = _OPENING_SINGLE_QUOTE.sub("", after)
    label = " ".join(f"{before}{sentence.text[start:end]}{after}".split())
    return label[0].upper() + label[1:] if label[:2].islower() else label


def _is_verbal(tags: str, first: int, stop: int) -> bool:
    if tags[first] in "EVGX":
        return True
    if first and tags[first] == "J":
        return tags[first - 1] in "XNM" and tags[stop : stop + 1] not in ("N", "M")
    # A present-tense verb that the tagger took for a noun: "Dam bursts near Lindow", "Senate votes 50-48".
    return first > 0 and tags[first] == "N" and tags[first - 1] in "NM" and tags[stop : stop + 1] in ("U", "9", "J")


def _get_left_tags(tags: str, index: int) -> str:
    return tags[max(index - CONTEXT_TOKENS, 0) : index][::-1]


def _match_length(pattern: re.Pattern[str], tags: str, position: int = 0) -> int:
    match = pattern.match(tags, position)
    return match.end() - position if match else 0


def _find_modifiers(sentence: TaggedSentence, first: int) -> list[Candidate]:
    """Return the noun phrase up to the nominal trigger at token `first`.

    It excludes any governing word, which would describe another event, except for a light verb with its subject:
    "the mayor imposed a curfew".
    """
    start = first - _match_length(_MODIFIERS, _get_left_tags(sentence.tags, first))
    prefixes = [Candidate(((start, first),), NOMINAL_PENALTY)]
    if start and sentence.tags[start - 1] in "EV" and lexical.lemmatize_word(sentence.words[start - 1]) in _LIGHT_VERBS:
        prefixes += _find_subjects(sentence, start - 1)
    return prefixes


def _find_subjects(sentence: TaggedSentence, first: int) -> list[Candidate]:
    """Return each possible subject with the auxiliaries of the verb at token `first`. The last range ends there."""
    left = _get_left_tags(sentence.tags, first)
    position = _match_length(_VERB_GROUP, left)
    verb_ranges = [(first - position, first)]
    has_auxiliary = "X" in left[:position]
    is_finite = (has_auxiliary or sentence.tags[first] != "G") and sentence.words[first - position] != "being"
    penalty = 0.0 if is_finite else 0.3
    if left[:position].endswith("T"):
        penalty += 0.6
    if conjunct_length := _match_length(_COORDINATED_VERB, left, position):
        position += conjunct_length
        group_length = _match_length(_VERB_GROUP, left, position)
        if conjunct_length == 2 and not has_auxiliary:  # "was arrested and charged" shares the auxiliary
            verb_ranges.insert(0, (first - position - group_length, first - position))
        else:
            penalty += 0.4
        position += group_length
    may_attach_high = sentence.words[first - position - 1] in ("that", "which")
    if pronoun_length := _match_length(_RELATIVE_PRONOUN, left, position):
        position += pronoun_length
        penalty += 0.2
    elif appositive_length := _match_length(_APPOSITIVE, left, position):
        position += appositive_length
        penalty += 0.2 if is_finite else 0.8
    elif not is_finite and (clause_length := _match_length(_MAIN_CLAUSE, left, position)):
        return [Candidate(((first - position - clause_length, first),), 0.5)]  # a dam burst, flooding the valley

    subjects = []
    is_modifier = bool(pronoun_length) or not is_finite  # a relative clause or a participle, which attaches low
    patterns = [_NEAREST_SUBJECT, _SIMPLE_SUBJECT] if is_modifier else [_SIMPLE_SUBJECT, _COMPLEX_SUBJECT]
    if may_attach_high and _NAMED_LOCATION.match(left, position):  # "the attack in Paris that killed two"
        patterns = [_COMPLEX_SUBJECT]
    for length in sorted({_match_length(pattern, left, position) for pattern in patterns} - {0}):
        start = first - position - length
        subject_penalty = _compute_subject_penalty(sentence, start, start + length, is_modifier)
        ranges = ((start, start + length), *verb_ranges)
        subjects.append(Candidate(_merge_adjacent_ranges(ranges), penalty + subject_penalty))
    return subjects or [Candidate((verb_ranges[-1],), 1.5)]


def _compute_subject_penalty(sentence: TaggedSentence, start: int, stop: int, is_modifier: bool) -> float:
    """Return a penalty for the signs that tokens `start:stop` are not a complete, self-contained subject."""
    tags = sentence.tags[start:stop]
    if tags == "R" or _TIME_WORD.fullmatch(sentence.words[stop - 1]):
        return 1.5
    if _TIME_WORD.fullmatch(sentence.words[start]) and tags[1:2] != "'":  # an adjunct of an earlier verb
        return 1.5
    preceding_tags = sentence.tags[max(start - 2, 0) : start]
    is_object = preceding_tags.endswith(("P", "O", "T", "G")) and not is_modifier
    if preceding_tags.endswith(("E", "V")) and not is_modifier:
        is_object = lexical.lemmatize_word(sentence.words[start - 1]) not in _REPORTING_VERBS
    is_conjunct = preceding_tags in ("MC", "NC")
    is_bare_noun = tags == "N" and preceding_tags.endswith(tuple("POTGEVN"))
    return 0.8 * is_object + 0.4 * is_conjunct + 0.4 * is_bare_noun + 0.25 * tags.count("P")


def _merge_adjacent_ranges(ranges: tuple[tuple[int, int], ...]) -> tuple[tuple[int, int], ...]:
    merged = [ranges[0]]
    for index, (start, stop) in enumerate(ranges[1:], 2):
        if start == merged[-1][1]:
            merged[-1] = (merged[-1][0], stop)
        elif start < stop or index == len(ranges):
            merged.append((start, stop))
    return tuple(merged)


def _find_clause_ends(sentence: TaggedSentence, first: int, stop: int) -> list[tuple[int, float]]:
    """Return (exclusive end, penalty) for each position at which the clause of the verb `first:stop` can end."""
    right = sentence.tags[stop : stop + CONTEXT_TOKENS]
    is_reporting = lexical.lemmatize_word(sentence.words[first]) in _REPORTING_VERBS
    takes_clause = is_reporting or right.startswith("K")
    length = _match_length(_CLAUSE_COMPLEMENT if takes_clause else _VERB_COMPLEMENT, right)
    embedded_verb = re.search("[XEV]", right[:length]) if takes_clause else None
    if takes_clause and not embedded_verb and "K" in right[:length]:
        length = right.index("K")
    min_length = embedded_verb.end() if embedded_verb else 0
    ends = [
        (stop + match.end(), _compute_end_penalty(right, match.end(), length))
        for match in _PHRASE_END.finditer(right, min_length)
        if match.end() <= length
    ]
    if is_reporting and not embedded_verb and '"' not in right[:length]:  # the content is in another clause
        ends = [(end, penalty + (0.2 if right.startswith("D") else 0.9)) for end, penalty in ends]
    if embedded_verb and right[length - 1] in "EVG":
        ends.append((stop + length, 0.4))
    if not ends or (right[:1] in "PA" and not takes_clause):
        is_complete = right[:1] in "PA,|SC" and not is_reporting
        ends.insert(0, (stop, 0.2 if is_complete else 1.5))
    return ends[:5]


def _compute_end_penalty(right_tags: str, length: int, max_length: int) -> float:
    """Return a penalty for ending a clause after `length` of the `max_length` tags that may belong to it."""
    next_tag = right_tags[length : length + 1]
    if next_tag in ("X", "V") or right_tags[length - 1] == "J":  # inside an embedded clause or a noun phrase
        return 0.3 if length <= 2 and right_tags[length - 1] == "J" else 1.0
    if next_tag in ("T", "G", "E") or _LIST_CONTINUATION.match(right_tags, length):
        return 0.35
    return 0.0 if length == max_length else 0.15


def _find_noun_phrase_ends(sentence: TaggedSentence, stop: int) -> list[tuple[int, float]]:
    """Return (exclusive end, penalty) for the noun phrase that ends with the trigger, and for each complement."""
    right = sentence.tags[stop : stop + CONTEXT_TOKENS]
    compound_tags = "NG" if sentence.tags[stop - 1] == "M" else "N"
    if compound_length := len(right) - len(right.lstrip(compound_tags)):  # the trigger modifies another noun
        return [(stop, 0.6), (stop + compound_length, 0.7)]
    length = _match_length(_NOUN_COMPLEMENT, right)
    takes_infinitive = sentence.words[stop - 1].lower().removesuffix("s") in _NOUNS_WITH_INFINITIVE
    if (infinitive_index := right.find("TV", int(takes_infinitive), length)) >= 0:
        length = infinitive_index
    ends = []
    for match in _PHRASE_END.finditer(right):
        if match.end() <= length:
            # Each further preposition is more likely to attach to a verb outside the noun phrase.
            prepositions = [sentence.words[stop + index] for index in range(match.end()) if right[index] == "P"]
            penalty = 0.15 * max(len(prepositions) - 1, 0) + 0.4 * (len(set(prepositions)) < len(prepositions))
            penalty += 0.4 * right.startswith(("G", "K", "TV"), match.end()) * (match.end() <= 5)
            ends.append((stop + match.end(), penalty))
    is_truncated = bool(ends) and right.startswith(("O", "TV"))
    return [(stop, 0.6 * is_truncated), *ends[:4]]


def _find_context_range(tags: str, first: int, stop: int) -> tuple[int, int]:
    """Return up to `FALLBACK_TOKENS` on each side of the trigger, within the enclosing punctuation."""
    left = tags[max(first - FALLBACK_TOKENS, 0) : first]
    right = tags[stop : stop + FALLBACK_TOKENS]
    left = re.split("[,|]", left)[-1].lstrip(_LEADING_FUNCTION_TAGS)
    right = re.split("[,|]", right)[0].rstrip(_TRAILING_FUNCTION_TAGS)
    return first - len(left), stop + len(right)


def _build_candidate(sentence: TaggedSentence, ranges: tuple[tuple[int, int], ...], penalty: float) -> Candidate:
    """Add the penalties for length, pronouns, negation, modality and questions to `penalty`."""
    tags = "".join([sentence.tags[start:stop] for start, stop in ranges])
    word_count = len(tags) - tags.count("'") - tags.count('"')
    penalty += 0.2 * max(MIN_WORDS - word_count, 0) + 0.3 * max(word_count - MAX_WORDS, 0)
    content_word_count = sum(map(tags.count, "NMJ9E"))
    penalty += 1.0 * (content_word_count < 2)
    penalty += 0.3 * (tags.count("R") + tags.count("H")) + 0.4 * (tags[:1] == "H")
    if not _PRONOUN_OR_IRREALIS_TAGS.isdisjoint(tags):
        words = [word for start, stop in ranges for word in sentence.words[start:stop]]
        penalty += 1.0 * any(map(_PERSONAL_PRONOUN.fullmatch, words))
        penalty += 0.4 * any(map(_IRREALIS_WORD.fullmatch, words))
    penalty += 0.4 * (sentence.words[ranges[0][0]] in ("no", "No"))
    last_words = sentence.words[slice(*ranges[-1])]
    penalty += 1.0 * ("between" in last_words and "and" not in last_words and not last_words[-1].endswith("s"))
    penalty += 1.0 * ("?" in sentence.words[-2:])
    return Candidate(ranges, penalty)
