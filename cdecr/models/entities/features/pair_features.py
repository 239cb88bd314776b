"""The features of pairs of entity mentions. The ranker reads each group of features in the order listed here."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
lazy from scipy import sparse

from cdecr.algorithms.arrays import Bools, Floats, Ints
from cdecr.models.entities.features.surface_form import MentionForm, SurfaceForm
lazy from cdecr.algorithms import lexical
lazy from cdecr.algorithms.cosine_similarity import compute_paired_dot
lazy from cdecr.algorithms.tfidf import count_terms
lazy from cdecr.models.entities.features.mention_features import DocumentMentions

_PERSON_COUNT = MentionForm.YOU + 1  # I, we, you, and 0 for any other form
_SPEAKER_CASE_COUNT = 7
_QUOTE_CASE_COUNT = 6

COUNT_FEATURES = (
    "mention_distance",
    "sentence_distance",
    "token_distance",
    "paragraph_distance",
    "turn_distance",
    "quote_distance",
    "antecedent_repeats_between",
    "anaphor_repeats_between",
)
CATEGORY_COUNTS = {
    "nesting": 4,
    "speaker_match": 3,
    "form_pair": len(MentionForm) ** 2,
    "speaker_relation": _PERSON_COUNT**2 * _SPEAKER_CASE_COUNT,
    "quote_relation": _PERSON_COUNT**2 * _QUOTE_CASE_COUNT,
}
CATEGORICAL_FEATURES = tuple(CATEGORY_COUNTS)
SIMILARITY_FEATURES = (
    "same_text",
    "same_surface_form",
    "same_head",
    "same_first_word",
    "antecedent_has_head",
    "anaphor_has_head",
    "acronym_match",
    "antecedent_word_overlap",
    "anaphor_word_overlap",
    "antecedent_core_overlap",
    "anaphor_core_overlap",
    "antecedent_name_overlap",
    "anaphor_name_overlap",
    "antecedent_trigram_overlap",
    "anaphor_trigram_overlap",
    "mean_cosine",
    "head_cosine",
)
PAIR_FEATURE_DTYPES = {
    **dict.fromkeys(COUNT_FEATURES + CATEGORICAL_FEATURES, np.int32),
    **dict.fromkeys(SIMILARITY_FEATURES, np.float32),
}

type _Columns = dict[str, Ints]  # the integer columns of `DocumentMentions.table`, for one mention of each pair


def compute_pair_features(mentions: DocumentMentions, antecedents: Ints, anaphors: Ints) -> pd.DataFrame:
    """Return the columns of `PAIR_FEATURE_DTYPES` for each pair. `antecedents` and `anaphors` index `mentions`."""
    columns = {name: column.to_numpy() for name, column in mentions.table.select_dtypes("integer").items()}
    antecedent_columns = {name: column[antecedents] for name, column in columns.items()}
    anaphor_columns = {name: column[anaphors] for name, column in columns.items()}
    features = {
        **_compute_count_features(antecedent_columns, anaphor_columns, columns["surface_form_id"]),
        **_compute_categorical_features(antecedent_columns, anaphor_columns),
        **_compute_exact_matches(mentions, antecedents, anaphors),
        **_compute_lexical_features(mentions.surface_forms, antecedents, anaphors),
        "mean_cosine": compute_paired_dot(mentions.mean_embeddings, antecedents, anaphors),
        "head_cosine": compute_paired_dot(mentions.head_embeddings, antecedents, anaphors),
    }
    return pd.DataFrame({name: values.astype(PAIR_FEATURE_DTYPES[name]) for name, values in features.items()})


def _compute_count_features(antecedent: _Columns, anaphor: _Columns, surface_form_ids: Ints) -> dict[str, Ints]:
    mention_count = len(surface_form_ids)
    sorted_keys = np.sort(surface_form_ids * mention_count + np.arange(mention_count))  # by surface form, then index

    def count_repeats_between(query_ids: Ints) -> Ints:
        """Count the mentions strictly between each pair whose surface form is the pair's value in `query_ids`."""
        starts = np.searchsorted(sorted_keys, query_ids * mention_count + antecedent["index_in_document"] + 1)
        ends = np.searchsorted(sorted_keys, query_ids * mention_count + anaphor["index_in_document"])
        return ends - starts

    return {
        "mention_distance": anaphor["index_in_document"] - antecedent["index_in_document"],
        "sentence_distance": anaphor["sentence_index"] - antecedent["sentence_index"],
        "token_distance": np.abs(anaphor["start_token"] - antecedent["end_token"]),
        "paragraph_distance": anaphor["paragraph_index"] - antecedent["paragraph_index"],
        "turn_distance": anaphor["turn_index"] - antecedent["turn_index"],
        "quote_distance": anaphor["quote_segment"] - antecedent["quote_segment"],
        "antecedent_repeats_between": count_repeats_between(antecedent["surface_form_id"]),
        "anaphor_repeats_between": count_repeats_between(anaphor["surface_form_id"]),
    }


def _compute_categorical_features(antecedent: _Columns, anaphor: _Columns) -> dict[str, Ints]:
    # 0: a speaker is unknown. 1, 2: one speaker, and different or equal addressees. 3 to 6: who addresses whom.
    has_speakers = (antecedent["speaker"] >= 0) & (anaphor["speaker"] >= 0)
    is_same_speaker = antecedent["speaker"] == anaphor["speaker"]
    is_same_addressee = antecedent["addressee"] == anaphor["addressee"]
    is_antecedent_addressed = antecedent["speaker"] == anaphor["addressee"]
    is_anaphor_addressed = anaphor["speaker"] == antecedent["addressee"]
    speaker_cases = np.select(
        [~has_speakers, is_same_speaker],
        [0, 1 + is_same_addressee],
        default=3 + is_antecedent_addressed + 2 * is_anaphor_addressed,
    )

    # 0 to 3: different segments, and which mentions are quoted. 4, 5: one segment, which is unquoted or quoted.
    quote_cases = np.where(
        antecedent["quote_segment"] == anaphor["quote_segment"],
        4 + antecedent["is_quoted"],
        2 * antecedent["is_quoted"] + anaphor["is_quoted"],
    )

    person_pairs = _get_persons(antecedent["form"]) * _PERSON_COUNT + _get_persons(anaphor["form"])
    return {
        "nesting": (antecedent["end"] >= anaphor["end"]) + 2 * (antecedent["start"] == anaphor["start"]),
        "speaker_match": np.where(has_speakers, 1 + is_same_speaker, 0),
        "form_pair": antecedent["form"] * len(MentionForm) + anaphor["form"],
        "speaker_relation": person_pairs * _SPEAKER_CASE_COUNT + speaker_cases,
        "quote_relation": person_pairs * _QUOTE_CASE_COUNT + quote_cases,
    }


def _get_persons(forms: Ints) -> Ints:
    """Return `forms` where they are first- or second-person pronouns, and 0 elsewhere."""
    return np.where(forms < _PERSON_COUNT, forms, 0)


def _compute_exact_matches(mentions: DocumentMentions, antecedents: Ints, anaphors: Ints) -> dict[str, Bools]:
    texts = pd.Series([surface_form.text for surface_form in mentions.surface_forms])
    first_words = pd.Series([surface_form.words[0].lower() for surface_form in mentions.surface_forms])
    ids_by_feature = {
        "same_text": pd.factorize(texts)[0],
        "same_surface_form": mentions.table.surface_form_id.to_numpy(),
        "same_head": mentions.table.head_word_id.to_numpy(),
        "same_first_word": pd.factorize(first_words)[0],
    }
    return {name: ids[antecedents] == ids[anaphors] for name, ids in ids_by_feature.items()}


def _compute_lexical_features(
    surface_forms: list[SurfaceForm], antecedents: Ints, anaphors: Ints
) -> dict[str, Floats | Bools]:
    term_lists_by_name = {
        "word": [lexical.extract_content_lemmas(form.text) for form in surface_forms],
        "core": [lexical.extract_content_lemmas(" ".join(form.core_words)) for form in surface_forms],
        "name": [lexical.extract_names_and_numbers(form.text) for form in surface_forms],
        "trigram": [lexical.extract_character_trigrams(form.normalized_text) for form in surface_forms],
    }

    # The matrix has a row for each mention's content lemmas, followed by a row for each mention's head lemma.
    head_lemmas = [[lexical.lemmatize_word(form.head)] for form in surface_forms]
    lemma_matrix, _ = _build_incidence_matrix([*term_lists_by_name["word"], *head_lemmas])
    head_row_offset = len(surface_forms)
    features: dict[str, Floats | Bools] = {
        "antecedent_has_head": compute_paired_dot(lemma_matrix, antecedents, anaphors + head_row_offset),
        "anaphor_has_head": compute_paired_dot(lemma_matrix, anaphors, antecedents + head_row_offset),
        "acronym_match": _match_acronyms(surface_forms, antecedents, anaphors),
    }

    # An overlap is the weighted fraction of one mention's terms that the other mention has. Rare words weigh more.
    for name, term_lists in term_lists_by_name.items():
        incidence_matrix, terms = _build_incidence_matrix(term_lists)
        if name == "trigram":
            term_weights: Floats = np.ones(len(terms))
        else:
            term_weights = -1 - np.log10(lexical.get_word_frequencies(terms).clip(1e-8))
        weighted_matrix = sparse.csr_array(incidence_matrix * term_weights)
        shared_weights = compute_paired_dot(incidence_matrix, antecedents, anaphors, weighted_matrix)
        total_weights = weighted_matrix.sum(1).clip(1e-6)
        features[f"antecedent_{name}_overlap"] = shared_weights / total_weights[antecedents]
        features[f"anaphor_{name}_overlap"] = shared_weights / total_weights[anaphors]
    return features


def _match_acronyms(surface_forms: list[SurfaceForm], antecedents: Ints, anaphors: Ints) -> Bools:
    """Return whether either mention of each pair spells the initials of the other, which must be at least two."""
    initials = np.array([form.initials if len(form.initials) > 1 else None for form in surface_forms], object)
    letters = np.array([form.normalized_text.replace(" ", "").upper() for form in surface_forms], object)
    return (initials[antecedents] == letters[anaphors]) | (initials[anaphors] == letters[antecedents])


def _build_incidence_matrix(term_lists: Iterable[Sequence[str]]) -> tuple[sparse.csr_array, Sequence[str]]:
    """Return the binary matrix [list, term] of `term_lists`, and the term of each column."""
    counts, terms = count_terms(term_lists)
    return counts.sign(), terms
