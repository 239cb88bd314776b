"""The features of the lowest common ancestor (LCA) of two entity mentions in their document's discourse tree."""

import numpy as np
import pandas as pd

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.rst_tree import Tree
from cdecr.models.discourse.lca_features import compute_lca_features, count_edu_words


def extract_lca_features(collection: Collection, trees: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the table `lca_features` for those `pairs` whose document has a row in `trees`.

    Args:
        trees: A table of `schemas.DOCUMENT_TREES` or `schemas.GOLD_TREES`.
        pairs: Mention indices into `collection`. A mention belongs to the EDU in which it starts.
    """
    mention_starts = collection.mentions.start.to_numpy()
    mention_pairs = pairs[schemas.PAIR_COLUMNS].to_numpy(int)  # [pair, 2]
    pair_doc_indices = collection.mentions.doc_index.to_numpy()[mention_pairs[:, 1]]
    pair_rows_by_document = pairs.groupby(pair_doc_indices).indices
    sentence_offsets = collection.get_row_offsets(collection.sentences)
    documents_with_trees = collection.documents.join(trees.set_index("doc_id"), "doc_id", "inner")

    tables = [schemas.LCA_FEATURES.build_frame()]
    for doc_index, document in documents_with_trees.iterrows():
        if doc_index not in pair_rows_by_document:
            continue
        edu_starts = np.asarray(document.starts)
        edu_ends = [*edu_starts[1:].tolist(), len(document.text)]
        edus = pd.DataFrame({"doc_index": doc_index, "start": edu_starts, "end": edu_ends})
        sentences = collection.sentences[sentence_offsets[doc_index] : sentence_offsets[doc_index + 1]]
        first_sentences = np.searchsorted(sentences.end, edus.start, "right")
        last_sentences = np.maximum(np.searchsorted(sentences.start, edus.end) - 1, first_sentences)

        document_pairs = mention_pairs[pair_rows_by_document[doc_index]]
        edu_pairs = (np.searchsorted(edu_starts, mention_starts[document_pairs], "right") - 1).clip(0)
        features = compute_lca_features(
            Tree(document.splits, document.labels),
            sentence_bounds=np.c_[first_sentences, last_sentences],
            word_counts=count_edu_words(collection, edus),
            antecedent_edus=edu_pairs[:, 0],
            anaphor_edus=edu_pairs[:, 1],
        )
        tables.append(
            features.assign(first_mention_index=document_pairs[:, 0], second_mention_index=document_pairs[:, 1])
        )
    return schemas.LCA_FEATURES.conform_frame(pd.concat(tables, ignore_index=True))
