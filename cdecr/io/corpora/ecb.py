"""ECB+ (Cybulska and Vossen 2014), in CAT XML, with the topic split of Cybulska and Vossen 2015."""

import csv
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Set
from xml.etree import ElementTree

from cdecr.data.document import SPLITS, Document, DocumentMention
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.io.corpora.splits import Splits
from cdecr.io.formats.cat_xml import group_tokens_by_sentence, parse_cat

ARCHIVE_NAME = "ECB+.zip"
VALIDATED_SENTENCES_NAME = "ECBplus_coreference_sentences.csv"
DEV_TOPICS = frozenset({2, 5, 12, 18, 21, 23, 34, 35})
TEST_TOPICS = range(36, 46)

# The first matching prefix of a markable's tag gives the type of an entity mention.
_ENTITY_TYPE_BY_PREFIX = {
    "HUMAN_PART_PER": "person",
    "HUMAN_PART_GENERIC": "person",
    "HUMAN_PART_GPE": "location",
    "HUMAN_PART_VEH": "other",
    "HUMAN_PART": "organization",
    "LOC": "location",
    "TIME": "time",
}
_MEMBER_NAME = re.compile(r"(?:.*/)?(?P<doc_id>\d+_\d+ecb(?:plus)?)\.xml")
_URL_START = re.compile(r"https?:|www\.")


def read_ecb(downloader: CorpusDownloader) -> Splits:
    """Return the documents of ECB+ from `downloader`, with the events and entities of their validated sentences."""
    xml_by_id = _unpack_archive(downloader)
    sentence_table = downloader.read_file(VALIDATED_SENTENCES_NAME)
    downloader.verify_checksum({**xml_by_id, VALIDATED_SENTENCES_NAME: sentence_table})

    validated_sentences = defaultdict(set)
    for row in csv.DictReader(io.StringIO(sentence_table.decode())):
        validated_sentences[f"{row['Topic']}_{row['File']}"].add(row["Sentence Number"].strip())
    splits: Splits = {split: [] for split in SPLITS}
    for doc_id, xml in sorted(xml_by_id.items()):
        topic = doc_id.split("_")[0]
        splits[_get_split(int(topic))].append(_parse_document(doc_id, topic, xml, validated_sentences[doc_id]))
    return splits


def _get_split(topic: int) -> str:
    if topic in DEV_TOPICS:
        return "dev"
    return "test" if topic in TEST_TOPICS else "train"


def _get_entity_type(tag: str) -> str:
    return next((name for prefix, name in _ENTITY_TYPE_BY_PREFIX.items() if tag.startswith(prefix)), "other")


def _unpack_archive(downloader: CorpusDownloader) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(downloader.read_file(ARCHIVE_NAME))) as archive:
            matches = (_MEMBER_NAME.fullmatch(name) for name in archive.namelist())
            return {match["doc_id"]: archive.read(match[0]) for match in matches if match}
    except (zipfile.BadZipFile, zlib.error) as error:
        raise downloader.make_corruption_error(f"{ARCHIVE_NAME} cannot be unpacked") from error


def _parse_document(doc_id: str, topic: str, xml: bytes, validated_sentence_ids: Set[str]) -> Document:
    """Return a document with the events and entities of the sentences in `validated_sentence_ids`.

    A discontinuous mention spans its first to its last token. The URL in the first sentence is removed, because only
    one of a topic's two gold subtopics has it.
    """
    root = ElementTree.fromstring(xml)
    tokens_by_sentence = group_tokens_by_sentence(root)
    first_sentence = "".join(token.text or "" for token in tokens_by_sentence.get("0", ()))
    if "0" not in validated_sentence_ids and _URL_START.match(first_sentence):
        del tokens_by_sentence["0"]
    detokenized, mentions = parse_cat(doc_id, root, list(tokens_by_sentence.values()))
    annotated_spans = [
        span
        for sentence_id, span in zip(tokens_by_sentence, detokenized.sentence_spans, strict=True)
        if sentence_id in validated_sentence_ids
    ]
    tags = {markable.get("m_id"): markable.tag for markable in root.iterfind("Markables/*")}
    mentions_by_kind: dict[str, list[DocumentMention]] = {"event": [], "entity": []}
    for mention in mentions:
        if any(start <= mention.start < end for start, end in annotated_spans):
            entity_type = _get_entity_type(tags[mention.id]) if mention.kind == "entity" else None
            document_mention = DocumentMention(mention.id, mention.start, mention.end, mention.cluster, entity_type)
            mentions_by_kind[mention.kind].append(document_mention)
    return Document(
        doc_id,
        detokenized.text,
        detokenized.sentence_spans,
        mentions_by_kind["event"],
        annotated_spans=annotated_spans,
        topic=topic,
        entities=mentions_by_kind["entity"],
    )
