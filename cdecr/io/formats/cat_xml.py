"""A reader of the XML of the annotation tool CAT, which is the format of ECB+."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from cdecr.data.article import Kind, Mention
from cdecr.data.document import Span
from cdecr.io.detokenization import DetokenizedText, detokenize
from cdecr.io.input_file import InputFile, NoDocumentsError
from cdecr.io.records import LocatedArticle

# Prefixes of the tags of markables. Any other markable with tokens is an entity.
_EVENT_TAGS = ("ACTION", "NEG_ACTION", "EVENT")
_IGNORED_TAGS = ("SIGNAL", "C-SIGNAL", "UNKNOWN")


def read_cat(file: InputFile) -> Iterator[LocatedArticle]:
    """Read `file` as one article with all its sentences."""
    root = file.parse_xml()
    if root.tag != "Document" or root.find("token") is None:
        raise NoDocumentsError(
            f"{file.path} is XML, but not CAT XML, whose <Document> has <token> elements. Convert it to text."
        )
    try:
        detokenized, mentions = parse_cat(file.path.stem, root, list(group_tokens_by_sentence(root).values()))
    except KeyError as error:
        cause = f"missing attribute or undefined token id {error} in a token, markable or relation"
        raise file.make_error("in <Document>", cause, "Export the file from CAT again.") from error
    nonempty_spans = [[(start, end) for start, end in spans if start < end] for spans in detokenized.token_spans]
    if file.options.kind is not None:
        mentions = [mention.model_copy(update={"kind": file.options.kind}) for mention in mentions]
    yield file.make_article(
        "",
        id=file.stem,
        text=detokenized.text,
        mentions=mentions or None,
        token_spans=[spans for spans in nonempty_spans if spans],
    )


def group_tokens_by_sentence(root: Element) -> dict[str, list[Element]]:
    """Return the `<token>` elements under `root` by their attribute `sentence`."""
    sentences = defaultdict(list)
    for token in root.iter("token"):
        sentences[token.attrib["sentence"]].append(token)
    return sentences


def parse_cat(
    document_name: str, root: Element, sentences: Sequence[Sequence[Element]]
) -> tuple[DetokenizedText, list[Mention]]:
    """Return the text of `sentences` and the mentions in them.

    Args:
        document_name: The prefix of the clusters that have no cross-document name.
        root: The `<Document>` element.
        sentences: The `<token>` elements of the sentences to include.
    """
    detokenized = detokenize([[(token.text or "").strip() for token in tokens] for tokens in sentences])
    # A token that is empty or outside `sentences` has no span, whereas an undefined id raises a KeyError.
    spans_by_token_id: dict[str, Span | None] = {token.attrib["t_id"]: None for token in root.iter("token")}
    for tokens, token_spans in zip(sentences, detokenized.token_spans, strict=True):
        for token, (start, end) in zip(tokens, token_spans, strict=True):
            if start < end:
                spans_by_token_id[token.attrib["t_id"]] = start, end

    clusters_by_markable_id = _parse_clusters(document_name, root)
    mentions = []
    for markable in root.iterfind("Markables/*"):
        anchor_ids = [anchor.attrib["t_id"] for anchor in markable.iterfind("token_anchor")]
        spans = [span for token_id in anchor_ids if (span := spans_by_token_id[token_id])]
        if spans and not markable.tag.startswith(_IGNORED_TAGS):
            markable_id = markable.attrib["m_id"]
            kind: Kind = "event" if markable.tag.startswith(_EVENT_TAGS) else "entity"
            cluster = clusters_by_markable_id.get(markable_id, f"{document_name}/m{markable_id}")
            mentions.append(Mention.from_spans(markable_id, spans, detokenized.text, kind, cluster))
    return detokenized, mentions


def _parse_clusters(document_name: str, root: Element) -> dict[str, str]:
    """Return the cluster of each markable that is the source of a coreference relation.

    A relation's `note`, or else the `instance_id` of its target, names the cluster across documents.
    """
    instance_ids = {markable.get("m_id"): markable.get("instance_id") for markable in root.iterfind("Markables/*")}
    clusters_by_markable_id = {}
    for relation in root.iterfind("Relations/*"):
        if "COREF" not in relation.tag and relation.tag != "REFERS_TO":
            continue
        target = relation.find("target")
        instance_id = None if target is None else instance_ids.get(target.get("m_id"))
        cross_document_name = relation.get("note") or instance_id
        for source in relation.iterfind("source"):
            cluster = cross_document_name or f"{document_name}/r{relation.attrib['r_id']}"
            clusters_by_markable_id[source.attrib["m_id"]] = cluster
    return clusters_by_markable_id
