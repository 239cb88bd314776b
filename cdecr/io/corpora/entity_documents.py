"""Documents with gold entity mentions, built from the tokens of a corpus."""

from collections.abc import Collection, Sequence
from pathlib import Path

from cdecr.data.document import Document, DocumentMention
from cdecr.io.detokenization import detokenize
from cdecr.io.formats.conll2012 import extract_sentences
from cdecr.io.formats.conll2012_parser import ConllDocument, TokenMention


def build_entity_document(
    doc_id: str,
    sentences: Sequence[Sequence[str]],
    token_mentions: Sequence[TokenMention],
    speakers: Sequence[str | None],
    paragraph_starts: Collection[int] = (),
) -> Document:
    """Return the detokenized document.

    Args:
        sentences: The tokens of each sentence.
        token_mentions: A span that occurs twice counts once, in its first cluster, as in scoring.
        speakers: The speaker of each sentence.
        paragraph_starts: The indices of the sentences that start a paragraph.
    """
    detokenized = detokenize(sentences, paragraph_starts)
    token_spans = [*sentence for sentence in detokenized.token_spans]
    mentions: dict[str, DocumentMention] = {}
    for first_token, last_token, cluster in token_mentions:
        mention_id = f"{first_token}-{last_token}"
        start = token_spans[first_token][0]
        end = token_spans[last_token][1]
        mentions.setdefault(mention_id, DocumentMention(mention_id, start, end, f"{doc_id}:{cluster}"))
    return Document(doc_id, detokenized.text, detokenized.sentence_spans, list(mentions.values()), speakers=speakers)


def convert_conll_document(doc_id: str, conll: ConllDocument, path: Path) -> Document:
    """Return `conll`, which was parsed from `path`, as the document `doc_id`."""
    sentences = extract_sentences(conll, path)
    words = [sentence.words for sentence in sentences]
    speakers = [sentence.speaker for sentence in sentences]
    return build_entity_document(doc_id, words, conll.mentions, speakers)
