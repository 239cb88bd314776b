from itertools import combinations

import pandas as pd

from cdecr.data.collection import Collection
from cdecr.data.labels import build_label_table
from cdecr.data.schemas import PAIR_COLUMNS
from cdecr.models.events.pair_sampling import sample_pairs_by_lemma
from tests.helpers import make_document


def test_lemma_sampling_requires_matching_lemmas_and_sentence_overlap():
    text = "Lee [bought|x] a mill. The mill [purchase|x] [failed]. Kim [buys] a mill. Dogs [sell|x] hats."
    documents = [make_document(text)]
    collection = Collection.from_documents(documents)
    pairs = pd.DataFrame(combinations(range(5), 2), columns=PAIR_COLUMNS)
    sampled_pairs = sample_pairs_by_lemma(collection, pairs, collection.get_cluster_ids(build_label_table(documents)))
    assert sampled_pairs.to_numpy().tolist() == [[0, 1], [0, 3], [1, 3]]
