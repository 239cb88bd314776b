"""A reader of the mention lists of WEC-Eng (Eirew et al. 2021)."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from pydantic import BaseModel, NonNegativeInt, ValidationError

from cdecr.data.article import Mention
from cdecr.data.document import Span
from cdecr.data.sentence_splitting import split_sentences
from cdecr.errors import format_validation_error
from cdecr.io.detokenization import detokenize
from cdecr.io.input_file import InputFile
from cdecr.io.records import LocatedArticle


class _WecMention(BaseModel, coerce_numbers_to_str=True, hide_input_in_errors=True):
    doc_id: str  # a Wikipedia page
    mention_id: str
    coref_chain: str | None = None
    mention_context: tuple[str, ...]  # tokens
    tokens_number: list[NonNegativeInt]  # indices into `mention_context`


def is_wec_mention_list(items: Sequence[Mapping[str, object]]) -> bool:
    """Return whether the JSON array `items` has the format of WEC."""
    return bool(items) and "mention_context" in items[0]


def parse_wec_items(file: InputFile, items: Sequence[Mapping[str, object]]) -> Iterator[LocatedArticle]:
    """Convert `items`, the JSON array of `file`, into one article for each distinct context.

    The contexts of one page get the ids PAGE, PAGE#2, PAGE#3, ...
    """
    records_by_context: dict[tuple[str, tuple[str, ...]], dict[str, _WecMention]] = defaultdict(dict)
    for position, item in enumerate(items, 1):
        location = f"item {position}"
        try:
            record = _WecMention.model_validate(item)
        except ValidationError as error:
            raise file.make_error(location, format_validation_error(error)[:300], "Correct it.") from error
        records_by_context[record.doc_id, record.mention_context][location] = record

    context_counts = Counter[str]()
    for (page, context), records_by_location in records_by_context.items():
        context_counts[page] += 1
        doc_id = page if context_counts[page] == 1 else f"{page}#{context_counts[page]}"
        yield _build_article(file, doc_id, context, records_by_location)


def _build_article(
    file: InputFile, doc_id: str, context: Sequence[str], records_by_location: Mapping[str, _WecMention]
) -> LocatedArticle:
    words_by_index = {index: token.strip() for index, token in enumerate(context) if token.strip()}
    detokenized = detokenize([list(words_by_index.values())])
    text = detokenized.text
    [token_spans] = detokenized.token_spans
    spans_by_index = dict(zip(words_by_index, token_spans, strict=True))
    mentions = []
    for location, record in records_by_location.items():
        spans = [spans_by_index[index] for index in record.tokens_number if index in spans_by_index]
        if not spans or max(record.tokens_number) >= len(context):
            cause = f"tokens_number must select words of mention_context, which has {len(context)} tokens"
            raise file.make_error(location, cause, "Use 0-based indices.")
        kind = file.options.kind or "event"
        mentions.append(Mention.from_spans(record.mention_id, spans, text, kind, record.coref_chain))
    first_location = next(iter(records_by_location))
    sentences = _group_by_sentence(text, token_spans)
    return file.make_article(first_location, id=doc_id, text=text, mentions=mentions, token_spans=sentences)


def _group_by_sentence(text: str, token_spans: Sequence[Span]) -> list[list[Span]]:
    sentence_starts = [start for start, _ in split_sentences(text)]
    groups = groupby(token_spans, key=lambda span: bisect_right(sentence_starts, span[0]))
    return [list(spans) for _, spans in groups]
