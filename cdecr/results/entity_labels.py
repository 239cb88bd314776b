"""The label of an entity, selected from the texts of its mentions."""

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.models.entities.features.surface_form import get_pronoun_form

NAME, DESCRIPTION, PRONOUN = range(3)  # the forms of a mention, from the most informative
MIN_FREQUENCY_RATIO = 0.25  # a frequent name's document count, relative to that of the entity's most frequent name
MAX_NAME_WORDS = 6

# The patterns are in the syntax of RE2, which pyarrow runs without a loop in Python.
_CAPITALIZED_WORD = r"(?:al-|el-)?\p{Lu}[\pL\pN.&'’-]*"  # noqa: RUF001
_NAME_CONNECTOR = r"(?:of|the|for|on|&|de|da|del|la|van|von|der|bin|\pN+)"
_NAME = rf"{_CAPITALIZED_WORD}(?:(?: {_NAME_CONNECTOR})* {_CAPITALIZED_WORD})*(?: \pN+)?"
_ARTICLE_OR_POSSESSIVE = r"^(?:[Tt]he|An?|an?) |['’]s?$"  # noqa: RUF001
_POSTMODIFIER = r"(?:,| (?:in|at|near|outside|across)) .*"
_OTHER_PRONOUN = (
    r"who|whom|whose|which|what|where|one|none|some|many|all|both|each|others?|"
    r"(?:some|any|every|no) ?(?:one|body|thing)"
)


def label_entities(entity_indices: Ints, doc_indices: Ints, texts: pd.Series) -> pd.DataFrame:
    """Return the `label` of each entity and its `form`, indexed by the distinct `entity_indices`.

    The label is the frequent name with most words, else the most frequent description, else a pronoun. The order of
    the mentions has no effect.

    Args:
        entity_indices: The entity of each mention.
        doc_indices: The document of each mention.
        texts: The text of each mention.
    """
    text_indices, distinct_texts = pd.factorize(texts.astype(str))
    normalized_texts = _normalize_texts(pd.Series(distinct_texts))
    label_indices, distinct_labels = pd.factorize(normalized_texts, sort=True)
    mentions = pd.DataFrame(
        {"entity_index": entity_indices, "label_index": label_indices[text_indices], "doc_index": doc_indices}
    )
    groups = mentions.groupby(["entity_index", "label_index"]).doc_index
    candidates = groups.agg(document_count="nunique", mention_count="size").reset_index()
    candidates = candidates.join(_analyze_labels(pd.Series(distinct_labels)), on="label_index")

    # "Police" at the start of a sentence is no name if the entity is also mentioned as "police".
    variant_groups = candidates.groupby(["entity_index", "lowercase_index"])
    candidates["form"] = variant_groups.form.transform("max")
    max_counts = candidates.groupby(["entity_index", "form"]).document_count.transform("max")
    is_frequent_name = (candidates.form == NAME) & (candidates.document_count >= MIN_FREQUENCY_RATIO * max_counts)
    candidates["fullness"] = candidates.word_count * is_frequent_name
    candidates["informativeness"] = PRONOUN - candidates.form
    for column in ("informativeness", "fullness", "document_count", "mention_count", "word_count", "label_index"):
        candidates = candidates[candidates[column] == candidates.groupby("entity_index")[column].transform("max")]
    return candidates.set_index("entity_index")[["label", "form"]]


def _normalize_texts(texts: pd.Series) -> pd.Series:
    """Collapse the white space of `texts`, and remove articles, possessives and the postmodifiers of names."""
    collapsed_texts = texts.str.replace(r"\s\s+|[^\S ]", " ", regex=True).str.strip()
    stripped_texts = collapsed_texts.str.replace(_ARTICLE_OR_POSSESSIVE, "", regex=True)
    core_texts = stripped_texts.str.replace(_POSTMODIFIER, "", regex=True)
    stripped_texts = stripped_texts.mask(core_texts.str.fullmatch(_NAME), core_texts)
    return stripped_texts.where(stripped_texts != "", collapsed_texts)


def _analyze_labels(labels: pd.Series) -> pd.DataFrame:
    """Return each of `labels` with its form, its word count and an index that its case variants share."""
    word_counts = labels.str.count(" ") + 1
    lowercase_labels = labels.str.lower()
    is_pronoun = lowercase_labels.str.fullmatch(_OTHER_PRONOUN).to_numpy(bool, copy=True)
    is_one_word = (word_counts == 1).to_numpy()
    is_pronoun[is_one_word] |= np.array([bool(get_pronoun_form(label)) for label in labels[is_one_word].tolist()], bool)
    is_pronoun &= (labels != "WHO").to_numpy()
    is_name = labels.str.fullmatch(_NAME) & (word_counts <= MAX_NAME_WORDS)
    forms = np.select([is_pronoun, is_name], [PRONOUN, NAME], DESCRIPTION)
    lowercase_indices, _ = pd.factorize(lowercase_labels.where(~is_pronoun, "\0"))
    return pd.DataFrame(
        {"label": labels, "form": forms, "word_count": word_counts, "lowercase_index": lowercase_indices}
    )
