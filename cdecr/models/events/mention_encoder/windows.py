"""Input sequences of the mention encoder: a document's title and lead, followed by a window of its sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cdecr.algorithms.arrays import Bools, Ints, compute_offsets, concatenate_ranges
from cdecr.data.collection import Collection
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.tokenization import TokenizedCollection, tokenize_texts

TITLE_TOKENS = 24
LEAD_TOKENS = 32
SPECIAL_TOKEN_COUNT = 4  # the start, the end, and a separator after the title and after the lead


@dataclass(frozen=True)
class Window:
    """One input sequence. Only the hidden states of its body are used."""

    doc_index: int
    title_ids: Ints
    lead_ids: Ints  # empty in a window that starts with the lead
    body_ids: Ints
    token_indices: Ints  # of `body_ids` in the collection's `TokenizedCollection`

    @property
    def token_count(self) -> int:
        return len(self.title_ids) + len(self.lead_ids) + len(self.body_ids) + SPECIAL_TOKEN_COUNT


def select_context_sentences(collection: Collection) -> Bools:
    """Return whether each sentence of `collection`, or an adjacent sentence of its document, has a mention."""
    doc_indices = collection.sentences.doc_index.to_numpy()
    has_mention = collection.is_event_sentence
    continues_document = doc_indices[1:] == doc_indices[:-1]
    is_selected = has_mention.copy()
    is_selected[1:] |= has_mention[:-1] & continues_document
    is_selected[:-1] |= has_mention[1:] & continues_document
    return is_selected


def build_windows(
    tokens: TokenizedCollection, encoder: TransformerEncoder, is_selected: Bools, window_tokens: int
) -> list[Window]:
    """Pack the sentences for which `is_selected` is true into windows with bodies of at most `window_tokens`."""
    collection = tokens.collection
    doc_indices = collection.sentences.doc_index.to_numpy()
    first_sentences = collection.get_row_offsets(collection.sentences)
    titles = tokenize_texts(collection.documents.title.fillna("").str.strip().tolist(), encoder)["input_ids"]
    document_starts = tokens.sentence_offsets[first_sentences]
    prefix_tokens = min(TITLE_TOKENS + LEAD_TOKENS, encoder.max_tokens // 2)
    max_body_tokens = min(window_tokens, encoder.max_tokens - prefix_tokens - SPECIAL_TOKEN_COUNT)
    windows = []
    for indices in tokens.pack_windows(np.flatnonzero(is_selected), doc_indices[is_selected], max_body_tokens):
        doc_index = int(np.searchsorted(document_starts, indices[0], "right")) - 1
        title_ids = np.array(titles[doc_index][: min(TITLE_TOKENS, prefix_tokens)], int)
        lead_token_count = min(LEAD_TOKENS, prefix_tokens - len(title_ids))
        lead_ids = tokens.ids[document_starts[doc_index] : indices[0]][:lead_token_count]
        windows.append(Window(doc_index, title_ids, lead_ids, tokens.ids[indices], indices))
    return windows


def build_input_sequences(windows: Sequence[Window], separator_id: int) -> tuple[list[Ints], Ints]:
    """Return the token ids of each of `windows`, and the indices of their bodies in the concatenation of those."""
    separator = [separator_id]
    sequences = [
        np.concatenate([window.title_ids, separator, window.lead_ids, separator, window.body_ids]) for window in windows
    ]
    ends = compute_offsets([len(sequence) for sequence in sequences])[1:]
    starts = ends - [len(window.body_ids) for window in windows]
    return sequences, concatenate_ranges(starts, ends)
