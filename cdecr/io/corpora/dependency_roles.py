"""The semantic roles of the nouns of a sentence for each of its verbs, derived from GUM's enhanced dependencies."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cdecr.io.corpora.download import CorpusDownloader
from cdecr.io.corpora.gum import CONLLU_NAME
from cdecr.io.detokenization import detokenize
from cdecr.io.formats.conllu_parser import parse_conllu

# The `doc_id`, the start and end of a trigger, those of an entity mention, and the roles that the pair may have
type RoleLabel = tuple[str, int, int, int, int, frozenset[str]]

NO_ROLE = frozenset({"none"})
AGENT = frozenset({"agent"})
PATIENT = frozenset({"patient"})
LOCATION = frozenset({"location"})

_NOMINAL_TAGS = ("NOUN", "PROPN", "PRON")
_SPATIAL_PREPOSITION = re.compile("in|at|on|near|outside|inside|across|throughout|around|off|within")
# Without an object, the subject of these verbs undergoes the event.
_UNACCUSATIVE_VERB = re.compile(
    "appear|arise|arrive|become|begin|break|burn|change|close|collapse|come|continue|crash|decline|decrease|die|"
    "disappear|drop|drown|emerge|end|erupt|exist|explode|fall|grow|happen|improve|increase|occur|open|remain|rise|"
    "sink|spread|start"
)


@dataclass(frozen=True)
class _Word:
    lemma: str
    tag: str
    is_past_participle: bool
    head: int  # an index into the sentence, or -1
    relation: str
    enhanced_relations: dict[int, str]  # by head

    @classmethod
    def from_row(cls, row: Sequence[str]) -> _Word:
        edges = (edge.partition(":") for edge in row[8].split("|"))
        enhanced_relations = {int(head) - 1: relation for head, _, relation in edges if head.isdigit()}
        return cls(row[2], row[3], row[4] == "VBN", int(row[6]) - 1, row[7], enhanced_relations)


def read_gum_roles(downloader: CorpusDownloader, doc_ids: Iterable[str]) -> Iterator[RoleLabel]:
    """Yield a label for each verb and each noun of its sentence, with offsets into the texts of `read_ontogum`."""
    for doc_id in doc_ids:
        name = CONLLU_NAME.format(doc_id=doc_id)
        [document] = parse_conllu(downloader.read_file(name).decode(), Path(name))
        sentences = document.sentences
        paragraph_starts = {index for index, sentence in enumerate(sentences) if sentence.is_paragraph_start}
        detokenized = detokenize([sentence.words for sentence in sentences], paragraph_starts)
        for sentence, spans in zip(sentences, detokenized.token_spans, strict=True):
            for verb, first_word, last_word, roles in derive_roles(sentence.word_rows):
                yield doc_id, *spans[verb], spans[first_word][0], spans[last_word][1], roles


def derive_roles(word_rows: Sequence[Sequence[str]]) -> Iterator[tuple[int, int, int, frozenset[str]]]:
    """Yield the index of each verb, the first and last index of each noun or name, and the roles that they may have.

    Args:
        word_rows: The CoNLL-U columns of each word of one sentence.
    """
    words = [_Word.from_row(row) for row in word_rows]
    name_words: dict[int, list[int]] = {}  # by head
    for index, word in enumerate(words):
        if word.tag in _NOMINAL_TAGS:
            name_words.setdefault(_find_name_head(words, index), []).append(index)
    for verb, word in enumerate(words):
        if word.tag == "VERB":
            roles = _find_arguments(words, verb)
            for head, indices in name_words.items():
                yield verb, indices[0], indices[-1], _get_phrase_roles(words, head, roles)


def _find_name_head(words: Sequence[_Word], index: int) -> int:
    """Return the head of the proper name that the word `index` belongs to, or else `index`."""
    word = words[index]
    is_name_part = word.relation in ("flat", "compound") and word.tag == words[word.head].tag == "PROPN"
    return _find_name_head(words, word.head) if is_name_part else index


def _find_arguments(words: Sequence[_Word], verb: int) -> dict[int, frozenset[str]]:
    """Return the possible roles of the words that depend on `verb`, and of its implicit subject."""
    predicate = words[verb]
    relations = {
        index: word.enhanced_relations[verb] for index, word in enumerate(words) if verb in word.enhanced_relations
    }
    is_transitive = not {"obj", "ccomp"}.isdisjoint(relations.values())
    subject_role = PATIENT if _UNACCUSATIVE_VERB.fullmatch(predicate.lemma) and not is_transitive else AGENT
    roles = {}
    for index, relation in relations.items():
        base_relation, _, subtype = relation.partition(":")
        if base_relation in ("obj", "iobj") or relation.startswith("nsubj:pass"):
            roles[index] = PATIENT
        elif base_relation == "nsubj":
            roles[index] = subject_role
        elif relation == "obl:agent":
            roles[index] = AGENT
        elif base_relation == "obl" and words[index].tag == "PROPN" and subtype in ("in", "near", "outside", "at"):
            roles[index] = LOCATION  # or a month, which the vote omits by its type
        elif base_relation == "obl":  # the tree does not say whether it is an object, a location or an adjunct
            roles[index] = NO_ROLE if is_transitive else NO_ROLE | PATIENT
            if _SPATIAL_PREPOSITION.fullmatch(subtype):
                roles[index] |= LOCATION

    if not any(relation.startswith("nsubj") for relation in relations.values()):
        implicit_role = PATIENT if predicate.is_past_participle else subject_role
        if predicate.relation in ("acl", "amod"):
            roles[predicate.head] = implicit_role
        elif predicate.relation == "advcl":
            for index, word in enumerate(words):
                if word.enhanced_relations.get(predicate.head, "").startswith("nsubj"):
                    roles[index] = implicit_role
    return roles


def _get_phrase_roles(words: Sequence[_Word], index: int, roles: dict[int, frozenset[str]]) -> frozenset[str]:
    """Return the roles of the word `index`, which an apposition or a conjunct shares with its head in `roles`."""
    word = words[index]
    if index in roles:
        return roles[index]
    if word.head < 0 or words[word.head].tag == "VERB":
        return NO_ROLE
    head_roles = _get_phrase_roles(words, word.head, roles)
    if word.relation in ("appos", "conj") or head_roles == NO_ROLE:
        return head_roles
    if _SPATIAL_PREPOSITION.fullmatch(word.enhanced_relations.get(word.head, "").removeprefix("nmod:")):
        return NO_ROLE | LOCATION
    is_quantified = word.relation == "nmod" and words[word.head].tag in ("NUM", "DET", "ADJ")  # "two of the men"
    return head_roles if is_quantified else NO_ROLE
