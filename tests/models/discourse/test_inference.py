import numpy as np
import pandas as pd
import pytest

from cdecr.data.collection import Collection
from cdecr.models.discourse.inference import build_single_document_texts, classify_boundaries, parse_texts
from cdecr.models.discourse.parser import Boundary, Parser
from tests.helpers import make_document


def test_coherent_text_has_edus_of_documents_and_bridge():
    collection = Collection.from_documents([make_document("One. Two. Three.", "a"), make_document("Alone.", "b")])
    edus = collection.sentences.assign(sentence_index=range(4), embedding=list(np.eye(4, dtype=np.float16)))
    coherent_text = pd.DataFrame({"first_doc_index": [1], "second_doc_index": [0], "bridge": [[2, 1]]})
    texts = pd.concat([build_single_document_texts(collection), coherent_text])
    trees = parse_texts(collection, edus, texts, Parser(4, 16, 0, ["NN-joint"]).eval())
    assert sorted(map(sorted, trees.splits)) == [[], [1, 2], [1, 2, 3, 4, 5]]


@pytest.mark.parametrize(
    ("separator", "expected"),
    [
        ("\n\n", [Boundary.CLAUSE, Boundary.SENTENCE, Boundary.PARAGRAPH]),
        (" ", [Boundary.CLAUSE, Boundary.UNMARKED, Boundary.UNMARKED]),
    ],
)
def test_boundaries_depend_on_paragraph_breaks(separator, expected):
    collection = Collection.from_documents([make_document(f"One more. Two.{separator}Three.")])
    edus = pd.DataFrame({"sentence_index": [0, 0, 1, 2]})
    assert classify_boundaries(collection, edus).tolist()[1:] == expected
