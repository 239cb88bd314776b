"""The within-document chains of the table `entity_mentions`, each with one type, name and representative mention."""

from collections import Counter

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.algorithms.pair_graph import encode_pairs
from cdecr.models.entities.features.surface_form import get_pronoun_form
from cdecr.models.entities.linking.names import (
    MAX_ACRONYM_LENGTH,
    Name,
    parse_other_name,
    parse_person_name,
    split_words,
)
from cdecr.models.events.conflicts.tokens import is_common_word, parse_word_set

_OTHER_PRONOUNS = parse_word_set("who whom whose which what where one")


def describe_mentions(entity_mentions: pd.DataFrame) -> pd.DataFrame:
    """Return for each row of `entity_mentions` its `chain_id`, `is_pronoun`, and the fields of its `Name`.

    A text is parsed once, by the type that most of its mentions have. `chain_id` counts from 0 over all documents.
    """
    text_ids, unique_texts = pd.factorize(entity_mentions.text)
    texts: list[str] = unique_texts.tolist()
    type_ids, type_names = pd.factorize(entity_mentions.type)
    text_types = type_names[type_ids[find_modal_rows(text_ids, type_ids)]].tolist()
    is_pronoun = [bool(get_pronoun_form(text)) or text.lower() in _OTHER_PRONOUNS for text in texts]
    proper_words = _find_proper_words(entity_mentions, text_ids, texts)

    def parse_name(text: str, entity_type: str, is_pronoun: bool) -> Name:
        if is_pronoun or entity_type == "time" or text.islower():
            return Name()
        if entity_type == "person":
            return parse_person_name(text, proper_words)
        return parse_other_name(text, proper_words, entity_type == "organization")

    parsed_names = map(parse_name, texts, text_types, is_pronoun, strict=True)
    names = pd.DataFrame(parsed_names, columns=Name._fields, dtype="category")
    table = names.assign(is_pronoun=is_pronoun, is_person=np.equal(text_types, "person")).iloc[text_ids]
    chain_keys = encode_pairs(entity_mentions.doc_index.to_numpy(), entity_mentions.chain_index.to_numpy(np.int32))
    return table.reset_index(drop=True).assign(chain_id=pd.factorize(chain_keys)[0])


def select_representatives(mentions: pd.DataFrame) -> Ints:
    """Return the row of one mention for each `chain_id` of `mentions`, which is from `describe_mentions`.

    It is the first with the chain's most frequent name. A full name counts for its short forms too. In a chain without
    a name, it is the first mention that is no pronoun.
    """
    chain_ids = mentions.chain_id.to_numpy()
    key_ids = mentions.key.cat.codes.to_numpy(np.int32)
    # A short form that is no mention's key gets the id -1, which has no count.
    short_form_ids = mentions.key.cat.categories.get_indexer(mentions.short_form.cat.categories)
    keys = encode_pairs(chain_ids, key_ids)
    short_keys = encode_pairs(chain_ids, short_form_ids[mentions.short_form.cat.codes])
    counts = pd.Series(keys).value_counts(sort=False)
    has_short_form = (mentions.short_form != "").to_numpy()
    short_counts = has_short_form * counts.reindex(short_keys, fill_value=0).to_numpy()
    has_name = (mentions.key != "").to_numpy()
    scores = has_name * (counts.reindex(keys).to_numpy() + short_counts) - mentions.is_pronoun.to_numpy()
    return pd.Series(scores).groupby(chain_ids).idxmax().to_numpy()


def find_modal_rows(group_ids: Ints, value_ids: Ints) -> Ints:
    """Return for each of the ascending distinct `group_ids` the first row with its most frequent of `value_ids`."""
    pair_ids = pd.factorize(encode_pairs(group_ids, value_ids))[0]
    return pd.Series(np.bincount(pair_ids)[pair_ids]).groupby(group_ids).idxmax().to_numpy(int)


def _find_proper_words(entity_mentions: pd.DataFrame, text_ids: Ints, texts: list[str]) -> set[str]:
    """Return the capitalized first words of `texts` that are names on their own.

    A dictionary word, such as "Apple" or "Police", must be capitalized within sentences more often than lowercase.
    """
    is_inside_sentence = entity_mentions.sentence_index.duplicated().to_numpy()
    inside_counts = np.bincount(text_ids, is_inside_sentence).tolist()
    counts: Counter[str] = Counter()
    for text, count in zip(texts, inside_counts, strict=True):
        for word in split_words(text)[:1]:
            counts[word] += count
    return {
        word
        for word, count in counts.items()
        if not word.islower()
        and (count > counts[word.lower()] or _is_acronym(word) or not is_common_word(word.lower()))
    }


def _is_acronym(word: str) -> bool:
    return word.isupper() and 1 < len(word) <= MAX_ACRONYM_LENGTH
