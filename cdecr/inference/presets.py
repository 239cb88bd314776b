"""The compute budget of each preset of `cdecr resolve`. docs/speed.md describes them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import inf
from typing import Literal

lazy from cdecr.data.document import Document, DocumentMention

Preset = Literal["fast", "default", "full"]

REFERENCE_TOKEN_COST = 12 * 768**2  # the layer count times the squared hidden size of roberta-base


@dataclass(frozen=True)
class ComputeBudget:
    """Limits on the encoded text. The token budgets are the cross-encoder's, and the model's own budget caps them.

    Attributes:
        context_sentence_count: The sentences that are encoded on each side of an input mention. None encodes all.
        tokens_per_raw_token: Added to the budget for each token of the documents whose mentions are detected.
        tokens_per_input_mention: Added to the budget for each input mention.
        min_tokens: The minimum budget of a collection.
    """

    context_sentence_count: int | None
    tokens_per_raw_token: float
    tokens_per_input_mention: float
    min_tokens: float

    def compute_token_budget(self, raw_token_count: int, input_mention_count: int, token_cost: int) -> float:
        """Return the cross-encoder's budget. It is higher if `token_cost` is below `REFERENCE_TOKEN_COST`."""
        budget = self.tokens_per_raw_token * raw_token_count + self.tokens_per_input_mention * input_mention_count
        return max(budget * max(REFERENCE_TOKEN_COST / token_cost, 1), self.min_tokens)

    def trim_document(self, document: Document, other_mentions: Iterable[DocumentMention] = ()) -> Document:
        """Return `document` with only its first sentence and the context of its mentions and of `other_mentions`."""
        if self.context_sentence_count is None or document.discourse is not None:
            return document
        sentence_starts = [start for start, _ in document.sentences]
        sentence_indices = {0}
        for mention in (*document.mentions, *other_mentions):
            start_index = bisect_right(sentence_starts, mention.start) - 1 - self.context_sentence_count
            end_index = bisect_left(sentence_starts, mention.end) + self.context_sentence_count
            sentence_indices.update(range(max(start_index, 0), min(end_index, len(sentence_starts))))
        return replace(document, sentences=[document.sentences[index] for index in sorted(sentence_indices)])


PRESETS: dict[Preset, ComputeBudget] = {
    "fast": ComputeBudget(
        context_sentence_count=0, tokens_per_raw_token=0.02, tokens_per_input_mention=25, min_tokens=2_000
    ),
    "default": ComputeBudget(
        context_sentence_count=1, tokens_per_raw_token=0.1, tokens_per_input_mention=50, min_tokens=4_000
    ),
    "full": ComputeBudget(
        context_sentence_count=None, tokens_per_raw_token=1e9, tokens_per_input_mention=1e9, min_tokens=inf
    ),
}
