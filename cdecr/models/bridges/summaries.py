"""Extending a collection with the `SUMMARIES` table, so that the sentence indices of summary bridges are valid.

Each summary becomes a document of one sentence, after the collection's last, in the order of the table.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from cdecr.data import schemas
from cdecr.data.collection import Collection


def append_summaries(collection: Collection, summaries: pd.DataFrame) -> Collection:
    """Return `collection` with a document and a sentence for each summary, or unchanged if `summaries` is empty."""
    if summaries.empty:
        return collection
    unique_summaries = summaries.drop_duplicates("doc_index")
    doc_ids = collection.documents.doc_id.iloc[unique_summaries.doc_index]
    documents = schemas.DOCUMENTS.build_frame(
        (f"{doc_id}#summary", None, None, text) for doc_id, text in zip(doc_ids, unique_summaries.text, strict=True)
    )
    sentences = schemas.SENTENCES.build_frame(
        (doc_index, 0, len(text), False) for doc_index, text in enumerate(documents.text, len(collection.documents))
    )
    return replace(
        collection,
        documents=pd.concat([collection.documents, documents], ignore_index=True),
        sentences=pd.concat([collection.sentences, sentences], ignore_index=True),
    )


def append_summary_edus(collection: Collection, edus: pd.DataFrame, summaries: pd.DataFrame) -> pd.DataFrame:
    """Return the `EDUS` table of `append_summaries(collection, summaries)`, or `edus` if `summaries` is empty.

    `collection` and its table `edus` must not have the summaries yet.
    """
    if summaries.empty:
        return edus
    if edus.doc_index.max() + 1 != len(collection.documents):
        raise ValueError("collection and edus have different documents; expected both without the summaries")
    summary_indices = pd.factorize(summaries.doc_index)[0].astype(np.int32)
    summary_edus = summaries.assign(
        doc_index=len(collection.documents) + summary_indices,
        sentence_index=len(collection.sentences) + summary_indices,
    )
    return pd.concat([edus, summary_edus[list(schemas.EDUS.columns)]], ignore_index=True)
