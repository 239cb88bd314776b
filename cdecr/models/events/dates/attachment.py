"""Attachment of the time expressions of one sentence to its triggers."""

import datetime
from collections.abc import Iterator, Sequence

from cdecr.data.document import Span
from cdecr.models.events.conflicts import polarity
from cdecr.models.events.conflicts.clauses import (
    INDEFINITE_ARTICLES,
    MAX_MODIFIER_TOKENS,
    REPORTING_VERBS,
    Clause,
    find_phrase_start,
    find_trigger_head,
    get_clause,
    is_compound_modifier,
    split_clauses,
)
from cdecr.models.events.conflicts.polarity import Factuality
from cdecr.models.events.conflicts.time_anchors import is_clause_event
from cdecr.models.events.conflicts.tokens import Tag, parse_word_set, tag_sentence
from cdecr.models.events.dates.expressions import DAY_PARTS, TimeExpression
from cdecr.models.events.dates.intervals import DateInterval
from cdecr.models.events.dates.resolution import Tense, resolve_expression
from cdecr.models.events.dates.tenses import SCHEDULING_WORDS, classify_clause_tense, classify_noun_tense

MAX_ADVERBIAL_GAP_TOKENS = 3  # from the start of a clause to an adverbial, or from that to the verb

_LOCATING_PREPOSITIONS = parse_word_set("on in during")
_PARTICLES = parse_word_set("out down up off")
_CLAUSE_OPENERS = parse_word_set("that when but which who while")
_HEDGES = parse_word_set("nearly almost about around roughly approximately some least half couple few")
_OFFSET_WORDS = parse_word_set("before after earlier later ago through until to")
_NOUN_PHRASE_TAGS = (Tag.WORD, Tag.NAME, Tag.NUMBER, Tag.PAST)
_MARK_TAGS = (Tag.COMMA, Tag.PUNCTUATION)
_OCCURRENCE_VERBS = parse_word_set(
    "happened happen occurred occur unfolded came comes struck hit erupted broke held scheduled"
)
_RESULT_ADJECTIVES = parse_word_set("dead guilty missing unconscious")
_SETTING_PREPOSITIONS = parse_word_set("in at during")
_TOPIC_PREPOSITIONS = parse_word_set("about over for")
_ELECTION_NOUNS = parse_word_set("election elections midterm midterms primary primaries ballot vote race")
_TELL_FORMS = parse_word_set("tell tells told")
_QUOTATION_MARKS = parse_word_set('" \u201c \u201d `')


class SentenceDater:
    """Gives each trigger of one sentence the interval of the time expression that modifies it."""

    def __init__(self, text: str, trigger_spans: Sequence[Span]) -> None:
        """`trigger_spans` are offsets into the sentence `text`, which has at least one token."""
        self.sentence = tag_sentence(text)
        self.clauses = split_clauses(self.sentence)
        self.heads = [
            find_trigger_head(self.sentence, self.clauses, self.sentence.get_token_index(start), end)
            for start, end in trigger_spans
        ]
        self.head_set = set(self.heads)
        self.has_quotation = not _QUOTATION_MARKS.isdisjoint(self.sentence.words)

    def infer_trigger_dates(
        self, expressions: Sequence[TimeExpression], today: datetime.date | None
    ) -> list[DateInterval | None]:
        """Return the interval of each trigger, or None if none of `expressions` modifies it, or if several disagree.

        `today` is the publication date.
        """
        intervals: dict[int, DateInterval | None] = {}
        for expression in expressions:
            first = self.sentence.get_token_index(expression.start)
            last = self.sentence.get_token_index(expression.end - 1)
            reference_date = None if self._is_quoted_deixis(expression) else today
            for head, tense in self._find_targets(expression, first, last):
                interval = resolve_expression(expression, reference_date, tense)
                if interval and today and self._contradicts_tense(head, tense, interval, today):
                    interval = None
                intervals[head] = _intersect_nested(intervals.get(head, interval), interval)
        return [intervals.get(head) for head in self.heads]

    def _is_quoted_deixis(self, expression: TimeExpression) -> bool:
        """Return whether `expression` is a word such as "today" beside a quotation, which may be from another day."""
        point = expression.point
        is_deictic = bool(point["deictic_day"]) or point["unit"] in DAY_PARTS
        return is_deictic and self.has_quotation

    def _contradicts_tense(self, head: int, tense: Tense, interval: DateInterval, today: datetime.date) -> bool:
        """Return whether `head` is a verb in the past `tense` and `interval` starts over a day after `today`."""
        is_verb = head in get_clause(self.clauses, head).verbs
        return is_verb and tense is Tense.PAST and (interval.start - today).days > 1

    def _find_targets(self, expression: TimeExpression, first: int, last: int) -> Iterator[tuple[int, Tense]]:
        """Yield the head and the tense of each trigger that `expression`, at the tokens `first` to `last`, dates."""
        sentence = self.sentence
        previous_word = sentence.get_word(first - 1)
        if self._is_name(expression, first, last):
            return
        if self._is_premodifier(expression, first, last):
            yield from self._infer_noun_date(self._find_modified_noun(last), expression)
        elif previous_word == "of":
            yield from self._infer_noun_date(first - 2, expression)  # "the riots of 1992"
        elif previous_word == "for" and sentence.get_word(first - 2) in SCHEDULING_WORDS:
            if (subject := self._find_subject(get_clause(self.clauses, first - 2))) is not None:
                yield subject, Tense.FUTURE
        elif self._is_adverbial(expression, first, last):
            targets = self._find_adverbial_targets(self._get_modified_clause(first), first, last)
            yield from ((head, tense) for head, tense in targets if self._is_factual(head))

    def _is_name(self, expression: TimeExpression, first: int, last: int) -> bool:
        """Return whether the expression is part of a name, as in "Theresa May" and "USA Today"."""
        sentence = self.sentence
        follows_name = sentence.get_tag(first - 1) is Tag.NAME
        if expression.point["deictic_day"]:
            return expression.point[0][0].isupper() and sentence.get_tag(first - 1) is not Tag.PUNCTUATION
        if expression.point["weekday"]:
            return sentence.get_word(first - 1) in ("black", "super", "bloody", "good")
        is_bare_month = bool(expression.point["month"]) and first == last
        return is_bare_month and (follows_name or sentence.tags[first] is Tag.NAME)

    def _is_premodifier(self, expression: TimeExpression, first: int, last: int) -> bool:
        """Return whether the expression modifies a following noun, as in "Monday's vote" and "the 1992 riots"."""
        sentence = self.sentence
        if sentence.get_tag(last + 1) is Tag.POSSESSIVE:
            return True
        if self._is_located_decade(expression, first):
            return False
        return sentence.get_tag(first - 1) in (Tag.DETERMINER, Tag.POSSESSIVE)

    def _is_located_decade(self, expression: TimeExpression, first: int) -> bool:
        """Return whether `expression`, from the token `first`, is a decade after "in the"."""
        return bool(expression.point["decade"]) and self.sentence.get_word(first - 2) in _LOCATING_PREPOSITIONS

    def _find_modified_noun(self, last: int) -> int:
        """Return the first trigger in the noun phrase after the token `last`, or -1."""
        sentence = self.sentence
        start = last + 1
        if sentence.get_tag(start) in (Tag.POSSESSIVE, Tag.COMMA):
            start += 1
        for index in range(start, start + MAX_MODIFIER_TOKENS):
            if sentence.get_tag(index) not in _NOUN_PHRASE_TAGS or (index > start and sentence.tags[index] is Tag.PAST):
                break
            if index in self.head_set:
                return index
        return -1

    def _infer_noun_date(self, head: int, expression: TimeExpression) -> Iterator[tuple[int, Tense]]:
        """Yield `head` if it is a trigger. "The November election" is named long in advance, in any tense."""
        if head in self.head_set:
            is_announced = bool(expression.point["month"]) and self.sentence.words[head] in _ELECTION_NOUNS
            yield head, Tense.UNKNOWN if is_announced else classify_noun_tense(self.sentence, head)

    def _is_adverbial(self, expression: TimeExpression, first: int, last: int) -> bool:
        """Reject a bound ("since May"), an offset ("days before Monday"), a hedge and a list of dates."""
        sentence = self.sentence
        previous_word = sentence.get_word(first - 1)
        previous_tag = sentence.get_tag(first - 1)
        if sentence.get_tag(last + 1) in (Tag.CONJUNCTION, Tag.COMMA) and self._is_time_token(last + 2):
            return False
        if sentence.get_word(last + 1) in _OFFSET_WORDS and self._is_time_token(last + 2):
            return False
        if previous_word in _LOCATING_PREPOSITIONS or self._is_located_decade(expression, first):
            return True
        if expression.needs_preposition or previous_word in _HEDGES:
            return False
        if previous_tag in (Tag.PREPOSITION, Tag.SUBORDINATOR, Tag.CONJUNCTION):
            return previous_word in _PARTICLES or previous_word in _CLAUSE_OPENERS
        return not (previous_tag is Tag.COMMA and self._is_time_token(first - 2))

    def _is_time_token(self, index: int) -> bool:
        word = self.sentence.get_word(index)
        return self.sentence.get_tag(index) is Tag.TIME or (len(word) == len("YYYY") and word.isdecimal())

    def _get_modified_clause(self, first: int) -> Clause:
        """Return the clause of an adverbial at the token `first`. `split_clauses` splits before "over the weekend"."""
        is_split = self.sentence.words[first] in ("from", "over") and self.sentence.get_tag(first - 1) not in _MARK_TAGS
        return get_clause(self.clauses, first - 1 if is_split else first)

    def _find_adverbial_targets(self, clause: Clause, first: int, last: int) -> list[tuple[int, Tense]]:
        """Return the triggers that an adverbial at the tokens `first` to `last` of `clause` dates, with their tense."""
        sentence = self.sentence
        preceding_verbs = [verb for verb in clause.verbs if verb < first]
        noun = self._find_preceding_noun(preceding_verbs[-1] + 1 if preceding_verbs else clause.start, first)
        if preceding_verbs:
            heads = self._find_postverbal_targets(clause, preceding_verbs[-1], noun)
        elif (reporting_clause := self._find_reporting_clause(clause, first)) is not None:
            heads = [index for index in (reporting_clause.verbs[-1], noun) if index is not None]
            clause = reporting_clause
        elif noun is not None:  # "the vote on Monday shocked them", but not "asked about the vote Monday"
            is_topic = sentence.words[clause.start] in _TOPIC_PREPOSITIONS and noun == first - 1
            return [] if is_topic else [(noun, classify_noun_tense(sentence, noun))]
        elif self._modifies_next_verb(clause, first, last):
            heads = self._find_clause_triggers(clause)
        else:
            return []
        tense = classify_clause_tense(sentence, self.clauses, clause)
        return [(head, tense) for head in heads if head in self.head_set]

    def _find_postverbal_targets(self, clause: Clause, verb: int, noun: int | None) -> list[int]:
        """Return what an adverbial dates that follows `verb` of `clause`, and the trigger `noun` if there is one."""
        if noun is None:
            return self._find_clause_triggers(clause)
        sentence = self.sentence
        if noun == verb + 1 and sentence.words[noun] in _RESULT_ADJECTIVES:  # "was found dead on Monday"
            return [noun, *self._find_clause_triggers(clause)]
        start = find_phrase_start(sentence, clause, noun)
        has_determiner = sentence.get_tag(start - 1) is Tag.DETERMINER
        is_definite = has_determiner and sentence.words[start - 1] not in INDEFINITE_ARTICLES
        governor = start - 1 - has_determiner
        if sentence.get_word(governor) in _SETTING_PREPOSITIONS:  # "spoke at a rally on Monday"
            has_nearer_trigger = self._find_preceding_noun(verb + 1, governor) is not None
            return [noun] if has_nearer_trigger else [noun, *self._find_clause_triggers(clause)]
        if not is_definite and governor == verb:
            return self._find_clause_triggers(clause)  # "ordered an inquiry on Monday"
        return []  # "condemned the attack on Monday" has two readings

    def _find_reporting_clause(self, clause: Clause, first: int) -> Clause | None:
        """Return the clause before `clause` if the token `first` modifies its verb, as in "told them on Monday"."""
        sentence = self.sentence
        if clause.start == 0 or sentence.get_word(clause.start - 1) not in REPORTING_VERBS:
            return None
        previous_clause = get_clause(self.clauses, clause.start - 1)
        opener_tag = sentence.tags[clause.start]
        has_addressee = sentence.words[clause.start - 1] in _TELL_FORMS and opener_tag is not Tag.SUBORDINATOR
        is_modifier = first == clause.start or opener_tag is Tag.PREPOSITION or has_addressee
        return previous_clause if is_modifier and clause.start - 1 in previous_clause.verbs else None

    def _modifies_next_verb(self, clause: Clause, first: int, last: int) -> bool:
        """Return whether the tokens `first` to `last` open `clause`, or are between its subject and its verb."""
        sentence = self.sentence
        if not clause.verbs or sentence.get_tag(clause.verbs[0] - 1) is Tag.CONJUNCTION:
            return False
        if first - clause.start <= MAX_ADVERBIAL_GAP_TOKENS:
            return True
        if sentence.get_tag(last + 1) is Tag.COMMA and Tag.COMMA not in sentence.tags[first - 2 : first]:
            return False
        return clause.verbs[0] - last <= MAX_ADVERBIAL_GAP_TOKENS

    def _find_preceding_noun(self, start: int, stop: int) -> int | None:
        """Return the last trigger among the tokens `start` up to `stop`, which have no verb."""
        nouns = (index for index in reversed(range(start, stop)) if index in self.head_set)
        return next((noun for noun in nouns if self.sentence.get_tag(noun + 1) is not Tag.POSSESSIVE), None)

    def _find_clause_triggers(self, clause: Clause) -> list[int]:
        """Return the verbs of `clause`, its subject if that occurs, and the verbs of a simultaneous next clause."""
        sentence = self.sentence
        triggers = [verb for verb in clause.verbs if sentence.words[verb] not in ("scheduled", "planned", "expected")]
        if (subject := self._find_subject(clause)) is not None:
            verb = clause.verbs[-1]
            takes_place = sentence.get_word(verb + 1) == "place"
            is_indefinite = sentence.get_word(find_phrase_start(sentence, clause, subject) - 1) in INDEFINITE_ARTICLES
            is_new_event = is_indefinite and is_clause_event(sentence, clause, subject)
            if sentence.words[verb] in _OCCURRENCE_VERBS or takes_place or is_new_event:
                triggers.append(subject)
        next_clause = get_clause(self.clauses, clause.end)
        if next_clause is not clause and next_clause.verbs and self._is_simultaneous(clause, next_clause):
            triggers += next_clause.verbs
        return triggers

    def _find_subject(self, clause: Clause) -> int | None:
        """Return the trigger that heads the subject of `clause`."""
        for index in range(clause.start, clause.verbs[0] if clause.verbs else clause.start):
            if self.sentence.tags[index] is Tag.PREPOSITION and index > clause.start:
                break
            if index in self.head_set and not is_compound_modifier(self.sentence, clause, index):
                return index
        return None

    def _is_simultaneous(self, clause: Clause, next_clause: Clause) -> bool:
        """Return whether `next_clause` is a participle (", killing two") or starts with "when", and has no time."""
        sentence = self.sentence
        if any(map(self._is_time_token, range(next_clause.start, next_clause.end))):
            return False
        if not _OFFSET_WORDS.isdisjoint(sentence.words[next_clause.start : next_clause.end]):
            return False
        verb = next_clause.verbs[0]
        opener = sentence.words[next_clause.start]
        is_participle = opener == "," and verb == next_clause.start + 1 and sentence.words[verb].endswith("ing")
        if is_participle:
            return sentence.words[verb] not in ("according", "including")
        return opener == "when" and sentence.words[clause.verbs[-1]] not in REPORTING_VERBS

    def _is_factual(self, head: int) -> bool:
        clause = get_clause(self.clauses, head)
        classify = polarity.classify_verb if head in clause.verbs else polarity.classify_noun
        return classify(self.sentence, clause, head) in (Factuality.FACTUAL, Factuality.UNKNOWN)


def _intersect_nested(first: DateInterval | None, second: DateInterval | None) -> DateInterval | None:
    """Return the one of `first` and `second` that the other contains, or else None."""
    if first is None or second is None:
        return None
    if first.contains(second):
        return second
    return first if second.contains(first) else None
