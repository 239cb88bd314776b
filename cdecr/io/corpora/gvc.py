"""The Gun Violence Corpus (Vossen et al. 2018), with the split of Bugert et al. 2021."""

import csv
import datetime
import re
from dataclasses import replace
from pathlib import Path

from cdecr.data.document import SPLITS, Document, DocumentMention
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.io.corpora.splits import Splits
from cdecr.io.formats.conll2012_parser import ConllDocument, parse_conll
from cdecr.io.formats.gvc_conll import parse_gvc_layout

CONLL_NAME = "gold.conll"
INCIDENTS_NAME = "gvc_doc_to_event.csv"
EVENT_TYPES = {
    "b": "incident",
    "s": "firing",
    "m": "missing",
    "h": "hitting",
    "i": "injury",
    "d": "death",
    "o": "other",
}

# A cluster id contains the character code of its type's letter between two 999s.
_TYPE_CODE = re.compile(rf".*999({'|'.join(str(ord(letter)) for letter in EVENT_TYPES)})999")


def read_gvc(downloader: CorpusDownloader) -> Splits:
    """Return the documents of GVC from `downloader`. The `topic` of each is its incident."""
    file_names = [CONLL_NAME, INCIDENTS_NAME, *(f"{split}.csv" for split in SPLITS)]
    files = {name: downloader.read_file(name) for name in file_names}
    downloader.verify_checksum(files)

    split_by_incident = {incident: split for split in SPLITS for _, incident in _parse_csv(files[f"{split}.csv"])}
    incident_by_id = dict(_parse_csv(files[INCIDENTS_NAME]))
    splits: Splits = {split: [] for split in SPLITS}
    for conll in parse_conll(files[CONLL_NAME].decode(), Path(CONLL_NAME)):
        document = _convert_document(conll)
        incident = incident_by_id[document.id]
        splits[split_by_incident[incident]].append(replace(document, topic=incident))
    return splits


def _parse_csv(content: bytes) -> list[list[str]]:
    return list(csv.reader(content.decode().splitlines()))


def _convert_document(conll: ConllDocument) -> Document:
    layout = parse_gvc_layout(conll, Path(CONLL_NAME))
    detokenized, token_spans = layout.detokenize()
    token_ids = [line.split("\t")[0].split(".", 1)[1] for line in conll.lines]  # b2.7 in DOCUMENT.b2.7
    mentions = []
    for first_token, last_token, cluster in conll.mentions:
        start = token_spans[first_token][0]
        end = token_spans[last_token][1]
        mentions.append(DocumentMention(token_ids[first_token], start, end, cluster, _get_event_type(cluster)))
    date = datetime.date.fromisoformat(str(layout.date))
    return Document(layout.id, detokenized.text, detokenized.sentence_spans, mentions, date=date)


def _get_event_type(cluster: str) -> str:
    match = _TYPE_CODE.match(cluster)
    return EVENT_TYPES[chr(int(match[1]))] if match else "generic"
