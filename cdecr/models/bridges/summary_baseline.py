"""Summaries as bridges: the baseline ITS-Summ in Table 5 of Chen et al. 2024.

Later steps read its tables through `cdecr.models.bridges.summaries`.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
import torch

from cdecr.algorithms.arrays import batch_by_length
from cdecr.config import EncoderConfig
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.document import Document
from cdecr.models.discourse.document_parsing import compute_discourse_states
from cdecr.models.discourse.segmenter import Segmenter
from cdecr.models.embedding import PART_CHARACTERS
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.pretrained import load_pretrained
from cdecr.nn.tokenization import TokenizedCollection
from cdecr.runtime.progress import track_progress

MAX_INPUT_TOKENS = 512
MAX_SUMMARY_TOKENS = 40
BATCH_TOKENS = 12_000
EMPTY_SUMMARY = "…"  # a document cannot be empty


class Summarizer:
    """The T5 model `name`, on the device and with the precision of `config`."""

    def __init__(self, name: str, config: EncoderConfig) -> None:
        self.tokenizer, self.model, _ = load_pretrained(name, config, "summarizer")

    @torch.no_grad()
    def __call__(self, texts: list[str]) -> list[str]:
        """Return a non-empty summary of the first `MAX_INPUT_TOKENS` tokens of each of `texts`."""
        prompts = [f"summarize: {text}" for text in texts]
        input_ids = [self.tokenizer.encode(prompt, truncation=True, max_length=MAX_INPUT_TOKENS) for prompt in prompts]
        lengths = np.array(list(map(len, input_ids)))
        summaries: dict[int, str] = {}
        for text_indices in track_progress(batch_by_length(lengths, BATCH_TOKENS), "Summarizing"):
            batch_ids = [input_ids[index] for index in text_indices]
            inputs = self.tokenizer.pad({"input_ids": batch_ids}, return_tensors="pt").to(self.model.device)
            output_ids = self.model.generate(**inputs, max_new_tokens=MAX_SUMMARY_TOKENS)
            batch_summaries = self.tokenizer.batch_decode(output_ids, skip_special_tokens=True)
            summaries.update(zip(text_indices, batch_summaries, strict=True))
        return [summaries[index].strip() or EMPTY_SUMMARY for index in range(len(texts))]


def build_summary_bridges(
    collection: Collection,
    document_pairs: pd.DataFrame,
    summarizer: Callable[[list[str]], list[str]],
    encoder: TransformerEncoder,
    segmenter: Segmenter,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Join each pair of documents that needs a bridge with the summaries of the two.

    Args:
        document_pairs: The result of `build_document_pairs`.
        summarizer: Returns a summary of each text, like a `Summarizer`.

    Returns:
        The `SUMMARIES` table, with one row for each EDU of each summary, and the `BRIDGES` table. Its sentence indices
        refer to `append_summaries(collection, summaries)`.
    """
    bridged_pairs = document_pairs.loc[document_pairs.needs_bridge, ["first_doc_index", "second_doc_index"]]
    doc_indices = np.unique(bridged_pairs).tolist()
    summaries = schemas.SUMMARIES.build_frame()
    if doc_indices:
        summary_texts = summarizer(collection.documents.text[doc_indices].tolist())
        summaries = _segment_summaries(dict(zip(doc_indices, summary_texts, strict=True)), encoder, segmenter)

    summarized_docs = summaries.doc_index.unique().tolist()
    sentence_by_doc = {doc_index: index for index, doc_index in enumerate(summarized_docs, len(collection.sentences))}
    rows = []
    for pair in document_pairs.itertuples():
        pair_docs = (pair.first_doc_index, pair.second_doc_index)
        bridge = [sentence_by_doc[doc_index] for doc_index in pair_docs] if pair.needs_bridge else []
        rows.append((*pair_docs, bridge, None))
    return summaries, schemas.BRIDGES.build_frame(rows)


def _segment_summaries(text_by_doc: dict[int, str], encoder: TransformerEncoder, segmenter: Segmenter) -> pd.DataFrame:
    """Return the `SUMMARIES` table. Each summary is encoded as a document of one sentence."""
    documents = [Document(str(doc_index), text, [(0, len(text))]) for doc_index, text in text_by_doc.items()]
    tables = []
    for part in track_progress(Collection.from_documents(documents).split_by_size(PART_CHARACTERS), "Encoding"):
        tokens = TokenizedCollection.from_collection(part, encoder)
        edus = segmenter.segment_edus(tokens, compute_discourse_states(tokens, encoder))
        edu_documents = part.documents.iloc[edus.doc_index]
        tables.append(edus.assign(doc_index=edu_documents.doc_id.to_numpy(int), text=edu_documents.text.to_numpy()))
    return schemas.SUMMARIES.conform_frame(pd.concat(tables, ignore_index=True))
