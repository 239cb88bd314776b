"""A sample of WEC-Eng (Eirew et al. 2021): links to events in Wikipedia paragraphs.

Other events in those paragraphs are not annotated, so it cannot train the trigger detector.
"""

import gzip
import hashlib
import io
import json
import zipfile
import zlib
from collections import defaultdict
from typing import Any

from cdecr.data.document import Document, DocumentMention
from cdecr.data.sentence_splitting import split_sentences
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.io.corpora.splits import Splits
from cdecr.io.detokenization import detokenize

ARCHIVE_NAME = "wec.zip"
MAX_TRAIN_EVENTS = 300
MAX_TRAIN_MENTIONS_PER_EVENT = 4
CONTEXT_TOKENS = 30  # on each side of a mention


def read_wec(downloader: CorpusDownloader) -> Splits:
    """Return a document for each mention in a fixed sample of train from `downloader`. The other splits are empty."""
    content = _unpack_train_split(downloader)
    downloader.verify_checksum({"train": content})
    records_by_event = defaultdict(list)
    for record in json.loads(content):
        records_by_event[record["coref_chain"]].append(record)
    shuffled_ids = sorted(records_by_event, key=lambda event_id: hashlib.sha256(str(event_id).encode()).digest())
    sampled_ids = shuffled_ids[:MAX_TRAIN_EVENTS]
    records = [*records_by_event[event_id][:MAX_TRAIN_MENTIONS_PER_EVENT] for event_id in sampled_ids]
    documents = [_convert_record(str(index), record) for index, record in enumerate(records)]
    return {"train": documents, "dev": [], "test": []}


def _unpack_train_split(downloader: CorpusDownloader) -> bytes:
    try:
        if downloader.is_local:
            return gzip.decompress(downloader.read_file("train.json.gz"))
        with zipfile.ZipFile(io.BytesIO(downloader.read_file(ARCHIVE_NAME))) as archive:
            return archive.read("wec/train/Event_gold_mentions.json")
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, KeyError) as error:
        raise downloader.make_corruption_error("it cannot be unpacked") from error


def _convert_record(doc_id: str, record: dict[str, Any]) -> Document:
    first_token = min(record["tokens_number"])
    last_token = max(record["tokens_number"])
    tokens_by_index = {
        index: token.strip()
        for index, token in enumerate(record["mention_context"])
        if first_token - CONTEXT_TOKENS <= index <= last_token + CONTEXT_TOKENS and token.strip()
    }
    detokenized = detokenize([list(tokens_by_index.values())])
    mention_token_spans = [
        span
        for index, span in zip(tokens_by_index, detokenized.token_spans[0], strict=True)
        if first_token <= index <= last_token
    ]
    mention = DocumentMention("m1", mention_token_spans[0][0], mention_token_spans[-1][1], str(record["coref_chain"]))
    return Document(doc_id, detokenized.text, split_sentences(detokenized.text), [mention], annotated_spans=())
