"""Near-duplicate mentions: the same span of the same sentence in documents that are nearly identical."""

import numpy as np
import pandas as pd
lazy from scipy import sparse

from cdecr.algorithms.arrays import Ints
from cdecr.algorithms.pair_graph import label_connected_components
from cdecr.algorithms.sparse_knn import MAX_POSTINGS, find_nearest_neighbors
from cdecr.data.collection import Collection

MIN_DISTINCTIVE_CHARACTERS = 120  # a shorter text, such as "Shares fell today.", can report a new event on each date
MIN_SHARED_FRACTION = 0.6  # of the shorter document


def assign_duplicate_ids(collection: Collection) -> Ints:
    """Return an id for each mention of `collection`, in order of first appearance. Near-duplicates share an id."""
    mentions = collection.mentions
    sentence_texts = pd.Series([_remove_whitespace(text) for text in collection.sentence_texts], dtype=str)
    sentences = collection.sentences.assign(text_id=pd.factorize(sentence_texts)[0], length=sentence_texts.str.len())
    occurrence_indices = sentences.groupby(["doc_index", "text_id"]).cumcount().to_numpy()

    texts = collection.documents.text.tolist()
    sentence_starts = sentences.start.to_numpy()[mentions.sentence_index]
    offsets_in_sentence = [
        len(_remove_whitespace(texts[doc_index][sentence_start:start]))
        for doc_index, sentence_start, start in zip(mentions.doc_index, sentence_starts, mentions.start, strict=True)
    ]
    keys = [
        _group_duplicate_documents(collection, sentences)[mentions.doc_index],
        sentences.text_id.to_numpy()[mentions.sentence_index],
        occurrence_indices[mentions.sentence_index],
        np.array(offsets_in_sentence),
        mentions.text.map(_remove_whitespace),
    ]
    return mentions.groupby(keys, sort=False).ngroup().to_numpy()


def _group_duplicate_documents(collection: Collection, sentences: pd.DataFrame) -> Ints:
    """Return a group id for each document. Near-duplicates may differ in title, date and a few sentences."""
    unique_sentences = sentences.drop_duplicates(["doc_index", "text_id"])
    # [document, sentence text]: the length of the text, where the document has it
    sentence_lengths = sparse.csr_array(
        (unique_sentences.length, (unique_sentences.doc_index, unique_sentences.text_id))
    )
    first, second, shared_lengths = find_nearest_neighbors(sentence_lengths, MAX_POSTINGS, sentence_lengths.sign())
    document_lengths = sentence_lengths.sum(1)
    is_distinctive = shared_lengths >= MIN_DISTINCTIVE_CHARACTERS
    is_mostly_shared = shared_lengths >= MIN_SHARED_FRACTION * document_lengths[first]
    is_identical = (shared_lengths == document_lengths[first]) & (shared_lengths == document_lengths[second])

    date_ids = pd.factorize(collection.documents.date)[0]  # -1 for a missing date
    has_compatible_dates = (date_ids[first] == date_ids[second]) | (np.minimum(date_ids[first], date_ids[second]) < 0)
    is_duplicate = (is_distinctive & is_mostly_shared) | (is_identical & has_compatible_dates)
    return label_connected_components(len(document_lengths), first[is_duplicate], second[is_duplicate])


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())
