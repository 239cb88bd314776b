from cdecr.data.collection import Collection
from cdecr.data.labels import build_label_table
from cdecr.models.subtopics import DocumentTfidf
from cdecr.results import story_clustering
from tests.helpers import make_document


def cluster_texts(texts):
    documents = [make_document(text, str(index)) for index, text in enumerate(texts)]
    collection = Collection.from_documents(documents)
    clusters = collection.mentions.assign(cluster_id=collection.get_cluster_ids(build_label_table(documents)))
    stories = story_clustering.find_stories(collection, DocumentTfidf.from_collection(collection), clusters)
    return sorted(map(sorted, collection.documents.doc_id.astype(int).groupby(stories).agg(list)))


def test_story_requires_shared_event():
    texts = ["The Ora [sank|a] off Tessel.", "Tessel mourns the [loss|a] of the Ora.", "The Ora was [built] in Tessel."]
    assert cluster_texts(texts) == [[0, 1], [2]]


def test_background_event_does_not_join_documents():
    background = "The Tolmar [election|a] is in May."
    ferry = "The ferry Ora lies on a reef off Tolmar. " * 12
    bakery = "A bakery in Tolmar sells the best rye bread. " * 12
    assert cluster_texts([ferry + background, bakery + background]) == [[0], [1]]
    assert cluster_texts([f"{background} {ferry}", f"{background} {bakery}"]) == [[0, 1]]


def test_story_may_exceed_neighbor_count():
    texts = [f"The Ora [sank|a] off Tessel, says witness {index}." for index in range(600)]
    texts += [f"The Lindow dam [burst|b], says farmer {index}." for index in range(300)]
    assert list(map(len, cluster_texts(texts))) == [600, 300]
