from cdecr.data.collection import Collection
from cdecr.models.events.lemma_baseline import cluster_by_lemma
from cdecr.models.subtopics import DocumentTfidf
from tests.helpers import make_config, make_document


def test_clusters_equal_lemmas_within_subtopic():
    texts = ["Lee [bought] Elm Mill.", "Lee [buys] and [closes] Elm Mill.", "Cats [buy] hats."]
    collection = Collection.from_documents(make_document(text, text) for text in texts)
    mentions = cluster_by_lemma(collection, DocumentTfidf.from_collection(collection), make_config("subtopics"))
    clusters = mentions.groupby("cluster_id").text.agg(list)
    assert sorted(map(sorted, clusters)) == [["bought", "buys"], ["buy"], ["closes"]]
