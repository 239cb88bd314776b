"""Boilerplate without a cue: sentences that articles on unrelated subjects have in common.

Two articles are compared by their shared sentences and by the remainder of each. Reprints have no remainder, or one
on the subject of the shared sentences. Articles that share a quotation have similar remainders. Only for boilerplate
are the shared sentences and both remainders pairwise unrelated.
"""

import datetime
import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from itertools import combinations

from cdecr.data.content_filter.sentences import Sentence
from cdecr.data.content_filter.terms import (
    TermVector,
    compute_cosine,
    compute_coverage,
    compute_term_weights,
    count_terms,
)

MAX_SAMPLED_ARTICLES = 8  # compared for one block of sentences, which keeps the total time linear
MIN_BLOCK_WORDS = 5  # shorter sentences ("He declined to comment.") recur by chance
MIN_REMAINDER_TERMS = 4
MAX_REMAINDER_COSINE = 0.15
MAX_REMAINDER_COVERAGE = 0.25  # by the shared sentences
MAX_SHARED_COVERAGE = 0.4  # by the remainder; higher, because a long article contains many words by chance
MAX_HEADER_RATIO = 0.25  # of the shared terms to the remainder's terms
MAX_FOOTER_RATIO = 3  # the same ratio, if no title identifies the story; doubled for distant dates
MAX_REPRINT_DAYS = 7
MIN_ON_TOPIC_COVERAGE = 0.6


class Evidence(IntEnum):
    """How clearly the sentences that two articles share are boilerplate."""

    NONE = 0
    WEAK = 1
    STRONG = 2


@dataclass(frozen=True, eq=False)
class ArticleText:
    """One distinct text, with the `titles` and the earliest `date` of its exact copies."""

    sentences: Sequence[Sentence]
    titles: Sequence[str]
    date: datetime.date | None
    cue_indices: Set[int]

    @cached_property
    def body(self) -> dict[str, int]:
        """The first sentence index of each distinct key that has no cue, in text order."""
        indices: dict[str, int] = {}
        for index, sentence in enumerate(self.sentences):
            if sentence.key and index not in self.cue_indices:
                indices.setdefault(sentence.key, index)
        return indices

    @cached_property
    def prose_keys(self) -> list[str]:
        return [key for key, index in self.body.items() if self.sentences[index].is_prose]

    @cached_property
    def content_hash(self) -> bytes:
        """A sort key that depends on neither ids nor input order."""
        return hashlib.sha256(ascii((self.sentences, self.titles, self.date)).encode()).digest()

    @cached_property
    def title_terms(self) -> TermVector:
        return compute_term_weights(count_terms(" ".join(self.titles)))

    @cached_property
    def term_counts(self) -> Counter[str]:
        return count_terms(" ".join(self.body))

    @cached_property
    def terms(self) -> TermVector:
        return compute_term_weights(self.term_counts)

    def compute_remainder_terms(self, excluded_counts: Counter[str]) -> TermVector:
        """Return the term vector of the body without the sentences that `excluded_counts` were counted from."""
        terms = dict(self.terms)
        for term in excluded_counts:
            terms.pop(term, None)
        remaining_counts = {term: self.term_counts[term] - count for term, count in excluded_counts.items()}
        return terms | dict(compute_term_weights(remaining_counts))


def find_repeated_sentences(articles: Sequence[ArticleText]) -> dict[ArticleText, set[int]]:
    """Return, for each of `articles`, the indices of the sentences that it shares with unrelated articles."""
    blocks = _group_repeated_keys(articles)
    repeated_keys = {*keys for keys in blocks.values()}
    footer_starts = {article: _find_footer_start(article, repeated_keys) for article in articles}
    compare_articles = cache(_compare_articles)
    removed_keys: dict[ArticleText, set[str]] = {article: set() for article in articles}
    for block_articles, keys in blocks.items():
        is_footer = all(article.body[key] >= footer_starts[article] for article in block_articles for key in keys)
        word_count = sum(key.count(" ") + 1 for key in keys)
        if word_count < MIN_BLOCK_WORDS or not _has_unrelated_articles(block_articles, is_footer, compare_articles):
            continue
        block_counts = count_terms(" ".join(sorted(keys)))
        for article in block_articles:
            if not _is_on_topic(block_counts, article):
                removed_keys[article].update(keys)
    return {
        article: {index for index, sentence in enumerate(article.sentences) if sentence.key in keys}
        for article, keys in removed_keys.items()
    }


def _group_repeated_keys(articles: Sequence[ArticleText]) -> dict[tuple[ArticleText, ...], list[str]]:
    """Group the keys of repeated sentences into blocks, by the articles that contain them."""
    articles_by_key: defaultdict[str, list[ArticleText]] = defaultdict(list)
    for article in articles:
        for key in article.body:
            articles_by_key[key].append(article)
    blocks: defaultdict[tuple[ArticleText, ...], list[str]] = defaultdict(list)
    for key, containing_articles in articles_by_key.items():
        if len(containing_articles) > 1:
            blocks[tuple(containing_articles)].append(key)
    return blocks


def _find_footer_start(article: ArticleText, repeated_keys: Set[str]) -> int:
    """Return the index after the last sentence that occurs in no other article."""
    return next((index + 1 for key, index in reversed(article.body.items()) if key not in repeated_keys), 0)


def _has_unrelated_articles(
    articles: Sequence[ArticleText], is_footer: bool, compare_articles: Callable[[ArticleText, ArticleText], Evidence]
) -> bool:
    """Return whether three of `articles` are pairwise unrelated, or, if `is_footer`, two with strong evidence."""
    if len(articles) < 3 and not is_footer:
        return False
    sample = sorted(articles, key=lambda article: article.content_hash)[:MAX_SAMPLED_ARTICLES]
    unrelated_pairs: set[tuple[ArticleText, ArticleText]] = set()
    for first, second in combinations(sample, 2):
        evidence = compare_articles(first, second)
        if evidence is Evidence.NONE:
            continue
        if is_footer and evidence is Evidence.STRONG:
            return True
        if any((third, first) in unrelated_pairs and (third, second) in unrelated_pairs for third in sample):
            return True
        unrelated_pairs.add((first, second))
    return False


def _compare_articles(first: ArticleText, second: ArticleText) -> Evidence:
    """Return the evidence that the shared sentences and the two remainders have three different subjects."""
    evidence = Evidence.STRONG
    remainders = []
    shared_counts = count_terms(" ".join(key for key in first.body if key in second.body))
    shared = compute_term_weights(shared_counts)
    for article, other in ((first, second), (second, first)):
        remainder = article.compute_remainder_terms(shared_counts)
        if len(remainder) < MIN_REMAINDER_TERMS or _is_same_subject(shared, remainder):
            return Evidence.NONE
        evidence = min(evidence, _evaluate_remainder(article, other, shared, remainder))
        remainders.append(remainder)
    return evidence if compute_cosine(*remainders) <= MAX_REMAINDER_COSINE else Evidence.NONE


def _is_same_subject(shared: TermVector, remainder: TermVector) -> bool:
    return (
        compute_coverage(shared, remainder) > MAX_SHARED_COVERAGE
        or compute_coverage(remainder, shared) > MAX_REMAINDER_COVERAGE
    )


def _evaluate_remainder(
    article: ArticleText, other: ArticleText, shared: TermVector, remainder: TermVector
) -> Evidence:
    """Return the evidence that `remainder` is the story of `article`, and not an outlet's addition to a reprint."""
    prose_count = sum(key not in other.body for key in article.prose_keys)
    size_ratio = len(shared) / len(remainder)
    title_margin = compute_coverage(article.title_terms, remainder) - compute_coverage(article.title_terms, shared)
    if not prose_count or title_margin < 0:
        return Evidence.NONE
    # A shared lead that is not a short header is a reprinted story, and the remainders are the outlets' footers.
    if article.prose_keys[0] in other.body and size_ratio > MAX_HEADER_RATIO and not title_margin:
        return Evidence.NONE
    if title_margin or size_ratio <= 1:
        return Evidence.STRONG
    if article.date and other.date and abs((article.date - other.date).days) > MAX_REPRINT_DAYS:
        return Evidence.WEAK if size_ratio <= 2 * MAX_FOOTER_RATIO else Evidence.NONE
    return Evidence.WEAK if prose_count > 1 and size_ratio <= MAX_FOOTER_RATIO else Evidence.NONE


def _is_on_topic(block_counts: Counter[str], article: ArticleText) -> bool:
    """Return whether a repeated block is news in `article`, as a teaser is in the article that it links to."""
    block = compute_term_weights(block_counts)
    if compute_coverage(article.title_terms, block) >= MIN_ON_TOPIC_COVERAGE:
        return True
    related_terms = {
        term: weight
        for term, weight in block.items()
        if article.term_counts[term] > block_counts[term] or term in article.title_terms
    }
    return compute_coverage(block, related_terms) >= MIN_ON_TOPIC_COVERAGE
