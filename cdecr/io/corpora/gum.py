"""GUM (Zeldes 2017): its discourse trees, sentences and paragraphs, and the entities of OntoGUM (Zhu et al. 2021)."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cdecr.data.document import SPLITS, DiscourseAnnotation, Document
from cdecr.data.edu_alignment import find_edu_starts
from cdecr.errors import ConfigError
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.io.corpora.entity_documents import build_entity_document
from cdecr.io.corpora.minimal_spans import reduce_to_minimal_spans
from cdecr.io.corpora.singleton_mentions import extract_singleton_spans
from cdecr.io.corpora.splits import Splits
from cdecr.io.formats.conll2012_parser import TokenMention, parse_brackets
from cdecr.io.formats.conllu_parser import ConlluSentence, parse_conllu
from cdecr.io.formats.rst_dis import parse_dis
from cdecr.runtime.progress import track_progress

SPLIT_LIST_NAME = "splits.md"
TREE_NAME = "rst/lisp_binary/{doc_id}.dis"
CONLLU_NAME = "coref/ontogum/conllu/{doc_id}.conllu"


def read_gum(downloader: CorpusDownloader, genres: Collection[str] | None = None) -> Splits:
    """Return the documents of `read_ontogum(downloader, genres)` as a treebank, without their mentions."""
    return {
        split: [replace(document, mentions=()) for document in documents]
        for split, documents in read_ontogum(downloader, genres).items()
    }


def read_ontogum(
    downloader: CorpusDownloader,
    genres: Collection[str] | None = None,
    *,
    add_singletons: bool = False,
    minimal_spans: bool = False,
) -> Splits:
    """Return the documents of GUM from `downloader`, with entity mentions, speakers and gold trees.

    Args:
        genres: The genres of the train split, or None for all. Dev and test always have all genres.
        add_singletons: Whether the noun phrases that are in no chain become singleton mentions.
        minimal_spans: Whether each mention is reduced to its head word or its name, as in ECB+.
    """
    files = {SPLIT_LIST_NAME: downloader.read_file(SPLIT_LIST_NAME)}
    doc_ids = _parse_split_list(files[SPLIT_LIST_NAME].decode(errors="replace"))
    file_names = [
        template.format(doc_id=doc_id)
        for split in SPLITS
        for doc_id in doc_ids[split]
        for template in (TREE_NAME, CONLLU_NAME)
    ]
    files |= {name: downloader.read_file(name) for name in track_progress(file_names, "Fetching GUM")}
    downloader.verify_checksum(files)
    if genres is not None:
        valid_genres = {get_genre(doc_id) for doc_id in doc_ids["train"]}
        if not genres or not valid_genres.issuperset(genres):
            raise ConfigError(f"genres must list some of GUM's, which are {', '.join(sorted(valid_genres))}.")
        doc_ids["train"] = [doc_id for doc_id in doc_ids["train"] if get_genre(doc_id) in genres]
    return {
        split: [_parse_document(doc_id, files, add_singletons, minimal_spans) for doc_id in doc_ids[split]]
        for split in SPLITS
    }


def get_genre(doc_id: str) -> str:
    """Return the genre in a `doc_id` of the form GUM_GENRE_NAME."""
    return doc_id.split("_")[1]


def _parse_split_list(markdown: str) -> dict[str, list[str]]:
    """Return the document ids under each heading, except those from Reddit, which GUM distributes without text."""
    words_by_heading = {words[0]: words for section in markdown.split("## ") if (words := section.split())}
    return {
        split: [word for word in words_by_heading.get(split, []) if word.startswith("GUM_") and "reddit" not in word]
        for split in SPLITS
    }


def _parse_document(doc_id: str, files: Mapping[str, bytes], add_singletons: bool, minimal_spans: bool) -> Document:
    conllu_name = CONLLU_NAME.format(doc_id=doc_id)
    [conllu] = parse_conllu(files[conllu_name].decode(), Path(conllu_name))
    sentences = conllu.sentences
    mentions = parse_brackets([*sentence.entity_cells for sentence in sentences], Path(conllu_name))
    if add_singletons:
        mentions += _extract_singletons(sentences, mentions)
    if minimal_spans:
        mentions = reduce_to_minimal_spans([sentence.word_rows for sentence in sentences], mentions)
    document = build_entity_document(
        doc_id,
        [sentence.words for sentence in sentences],
        mentions,
        speakers=[sentence.speaker for sentence in sentences],
        paragraph_starts={index for index, sentence in enumerate(sentences) if sentence.is_paragraph_start},
    )
    tree_name = TREE_NAME.format(doc_id=doc_id)
    edu_texts, tree = parse_dis(files[tree_name].decode(), Path(tree_name))
    return replace(document, gold_tree=DiscourseAnnotation.from_tree(find_edu_starts(document.text, edu_texts), tree))


def _extract_singletons(sentences: Sequence[ConlluSentence], mentions: Sequence[TokenMention]) -> list[TokenMention]:
    """Return a mention with a cluster of its own for each noun phrase of `sentences` that is not in `mentions`."""
    singletons = []
    token_offset = 0
    for sentence in sentences:
        word_rows = sentence.word_rows
        mention_spans = [(first - token_offset, last - token_offset) for first, last, _ in mentions]
        for first, last in extract_singleton_spans(word_rows, mention_spans):
            first_token = token_offset + first
            last_token = token_offset + last
            singletons.append((first_token, last_token, f"singleton{first_token}-{last_token}"))
        token_offset += len(word_rows)
    return singletons
