"""The features of single entity mentions, from which candidate pairs are selected and their features computed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Floats, Ints, normalize_rows
from cdecr.data.collection import Collection
from cdecr.models.entities.features.speakers import find_quotation_offsets, segment_turns
from cdecr.models.entities.features.surface_form import SurfaceForm
from cdecr.nn.layers import compute_span_means, stack_vectors
from cdecr.nn.tokenization import TokenizedCollection

TOKEN_COLUMNS = ("start_token", "end_token", "head_token")
MENTION_FEATURES = (
    *TOKEN_COLUMNS,
    "word_count",
    "form",
    "is_quoted",
    "index_in_document",
    "repeat_count",
    "previous_repeat_count",
)
MENTION_FEATURE_DTYPES = dict.fromkeys(MENTION_FEATURES, np.int32)


@dataclass(frozen=True)
class DocumentMentions:
    """The mentions of one document, in text order.

    Attributes:
        mention_offset: The collection's index of the first mention.
        table: The `MENTION_FEATURES`, and the further columns that pair features need. Token and sentence indices
            are relative to the document.
        mean_embeddings: [mention, hidden], the mean of each mention's standardized token embeddings, L2-normalized.
        head_embeddings: The same for each mention's head token.
    """

    mention_offset: int
    surface_forms: list[SurfaceForm]
    table: pd.DataFrame
    mean_embeddings: Floats
    head_embeddings: Floats


def iterate_document_mentions(
    collection: Collection, token_embeddings: pd.DataFrame, speakers: Ints
) -> Iterator[DocumentMentions]:
    """Yield the features of each document of `collection` that has mentions. They depend on no other document.

    Args:
        token_embeddings: The table from `encode_tokens`.
        speakers: The speaker of each sentence, or -1 where it is unknown.
    """
    surface_forms = [SurfaceForm.from_text(text) for text in collection.mentions.text]
    mentions = _add_token_indices(collection, token_embeddings, surface_forms)
    mention_offsets = collection.get_row_offsets(mentions)
    sentence_offsets = collection.get_row_offsets(collection.sentences)
    token_offsets = collection.get_row_offsets(token_embeddings)

    for doc_index, text in enumerate(collection.documents.text):
        mention_rows = slice(mention_offsets[doc_index], mention_offsets[doc_index + 1])
        if mention_rows.start == mention_rows.stop:
            continue
        sentence_rows = slice(sentence_offsets[doc_index], sentence_offsets[doc_index + 1])
        token_rows = slice(token_offsets[doc_index], token_offsets[doc_index + 1])

        table = mentions[mention_rows].reset_index(drop=True)
        table[list(TOKEN_COLUMNS)] -= token_rows.start
        table["sentence_index"] = table.sentence_index - sentence_rows.start
        table = _add_surface_features(table, surface_forms[mention_rows])
        table = _add_dialogue_features(table, text, collection.sentences[sentence_rows], speakers[sentence_rows])
        mean_embeddings, head_embeddings = _pool_embeddings(table, token_embeddings.embedding[token_rows])
        yield DocumentMentions(mention_rows.start, surface_forms[mention_rows], table, mean_embeddings, head_embeddings)


def _add_token_indices(
    collection: Collection, token_embeddings: pd.DataFrame, surface_forms: list[SurfaceForm]
) -> pd.DataFrame:
    """Return the mentions of `collection` with the `TOKEN_COLUMNS`, as row indices of `token_embeddings`."""
    tokens = TokenizedCollection.from_table(collection, token_embeddings)
    start_tokens, end_tokens = tokens.find_token_spans(collection.mentions)

    head_offsets = np.array([surface_form.head_offset for surface_form in surface_forms], int)
    head_starts = collection.get_global_offsets(collection.mentions) + head_offsets
    head_tokens = np.searchsorted(tokens.ends, head_starts, "right").clip(start_tokens, end_tokens - 1)
    return collection.mentions.assign(start_token=start_tokens, end_token=end_tokens, head_token=head_tokens)


def _add_surface_features(table: pd.DataFrame, surface_forms: list[SurfaceForm]) -> pd.DataFrame:
    """Add the features of the mentions' texts. Mentions with equal normalized texts share a `surface_form_id`."""
    surface_form_ids = pd.factorize(pd.Series([surface_form.normalized_text for surface_form in surface_forms]))[0]
    head_word_ids = pd.factorize(pd.Series([surface_form.head for surface_form in surface_forms]))[0]
    return table.assign(
        word_count=[len(surface_form.words) for surface_form in surface_forms],
        form=[int(surface_form.form) for surface_form in surface_forms],
        index_in_document=table.index,
        surface_form_id=surface_form_ids,
        head_word_id=head_word_ids,
        repeat_count=np.bincount(surface_form_ids)[surface_form_ids],
        previous_repeat_count=table.groupby(surface_form_ids).cumcount(),
    )


def _add_dialogue_features(table: pd.DataFrame, text: str, sentences: pd.DataFrame, speakers: Ints) -> pd.DataFrame:
    """Add each mention's quotation, paragraph and turn. Quotation marks split `text` into segments, odd if quoted."""
    quote_segments = np.searchsorted(find_quotation_offsets(text), table.start, "right")
    turn_indices, addressees = segment_turns(speakers)
    return table.assign(
        quote_segment=quote_segments,
        is_quoted=quote_segments % 2,
        paragraph_index=sentences.new_paragraph.to_numpy().cumsum()[table.sentence_index],
        speaker=speakers[table.sentence_index],
        turn_index=turn_indices[table.sentence_index],
        addressee=addressees[table.sentence_index],
    )


def _pool_embeddings(table: pd.DataFrame, token_embeddings: pd.Series) -> tuple[Floats, Floats]:
    """Return the mean and the head embedding of each mention in `table`, standardized within the document."""
    embeddings = stack_vectors(token_embeddings).float()
    embeddings = (embeddings - embeddings.mean(0)) / (embeddings.std(0, correction=0) + 1e-3)
    span_means = compute_span_means(embeddings, table.start_token.to_numpy(), table.end_token.to_numpy())
    return normalize_rows(span_means.numpy()), normalize_rows(embeddings.numpy()[table.head_token])
