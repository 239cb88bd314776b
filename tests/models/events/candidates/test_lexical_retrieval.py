import numpy as np
import pytest

from cdecr.algorithms.cosine_similarity import compute_cosine_matrix
from cdecr.data.collection import Collection
from cdecr.models.events.candidates import lexical_retrieval
from cdecr.models.events.candidates.lexical_retrieval import retrieve_lexical_candidates
from tests.helpers import make_config, make_document
from tests.models.events.helpers import make_representations


@pytest.mark.parametrize("neighbor_count", [1, 5, 1000])
def test_within_topic_search_equals_brute_force(dev_collection, monkeypatch, neighbor_count):
    monkeypatch.setattr(lexical_retrieval, "QUERY_BATCH_SIZE", 7)
    collection, _ = dev_collection
    representations = make_representations(collection)
    sentence_tfidf = representations.sentence_tfidf[collection.mentions.sentence_index.to_numpy()]
    document_tfidf = representations.document_tfidf.combined[collection.mentions.doc_index.to_numpy()]
    scores = lexical_retrieval.TRIGGER_WEIGHT * compute_cosine_matrix(representations.deep_embeddings[:, :])
    scores += lexical_retrieval.CONTEXT_WEIGHT * compute_cosine_matrix(representations.trigger_context_tfidf)
    scores += lexical_retrieval.SENTENCE_WEIGHT * compute_cosine_matrix(sentence_tfidf)
    scores += lexical_retrieval.DOCUMENT_WEIGHT * compute_cosine_matrix(document_tfidf)
    np.fill_diagonal(scores, -np.inf)
    expected_pairs = {
        (min(query, neighbor), max(query, neighbor))
        for query, row in enumerate(scores)
        for neighbor in np.argsort(-row)[:neighbor_count]
        if row[neighbor] >= 0.2
    }

    config = make_config("candidates", neighbor_count=neighbor_count, min_retrieval_score=0.2)
    pairs = retrieve_lexical_candidates(representations, config)
    assert list(pairs.itertuples(index=False)) == sorted(expected_pairs)


@pytest.mark.parametrize(("max_term_mentions", "expected_doc_ids"), [(2, [{"a", "b"}]), (1, [])])
def test_rare_name_retrieves_across_topics(max_term_mentions, expected_doc_ids):
    texts = {"a": "She sang for victims of the [Karvel disaster].", "b": "A [quake] hit Karvel.", "c": "We [ran] home."}
    collection = Collection.from_documents(make_document(text, doc_id) for doc_id, text in texts.items())
    config = make_config("candidates", min_retrieval_score=-9, max_term_mentions=max_term_mentions)
    pairs = retrieve_lexical_candidates(make_representations(collection, [0, 1, 2]), config)
    assert [set(collection.mentions.doc_id[pair]) for pair in pairs.to_numpy()] == expected_doc_ids
