import numpy as np
import pandas as pd

from cdecr.data.article import Article
from cdecr.data.collection import Collection
from cdecr.inference.incremental import context
from cdecr.inference.scored_collection import Scores
from tests.helpers import make_document

NO_EMBEDDINGS = pd.DataFrame({"embedding": []})


def select_ids(monkeypatch, stored, stored_embeddings, added, added_embeddings):
    monkeypatch.setattr(context, "MIN_CONTEXT_DOCUMENTS", 2)
    monkeypatch.setattr(context, "CONTEXT_DOCUMENTS_PER_ARTICLE", 1)
    tables = {"documents": stored.documents, "sentences": stored.sentences, "mentions": stored.mentions}
    doc_indices = context.select_context_documents(Scores(tables, stored_embeddings), added, added_embeddings)
    return set(stored.documents.doc_id[doc_indices])


def embed_by_text(collection):
    vectors = dict(zip(["fire", "theft", "vote"], np.eye(3, dtype=np.float16), strict=True))
    return pd.DataFrame({"embedding": [vectors[text] for text in collection.mentions.text]})


def test_context_covers_each_event(monkeypatch):
    words = ["fire", "fire", "fire", "theft", "vote"]
    stored = Collection.from_documents(make_document(f"A [{word}].", f"{word}{i}") for i, word in enumerate(words))
    added = Collection.from_documents([make_document("A [fire] and a [theft].")])
    doc_ids = select_ids(monkeypatch, stored, embed_by_text(stored), added, embed_by_text(added))
    assert {doc_id[:-1] for doc_id in doc_ids} == {"fire", "theft"}


def test_context_without_embeddings_uses_words(monkeypatch):
    texts = {"a": "The Tolmar mill burned.", "b": "The Tolmar mill closed.", "c": "Voters chose a mayor."}
    stored = Collection.from_documents(make_document(text, doc_id) for doc_id, text in texts.items())
    added = Collection.from_documents([make_document("The Tolmar mill reopened.")])
    assert select_ids(monkeypatch, stored, NO_EMBEDDINGS, added, NO_EMBEDDINGS) == {"a", "b"}


def test_footer_evidence_is_bounded():
    footer = "The Herald is printed in Tolmar on recycled paper."
    stored = [Article(id=str(index), text=f"Story {index}. {footer}") for index in range(9)]
    stored.append(Article(id="other", text="Another outlet has no such sentence at its end."))
    evidence = context.find_footer_evidence(stored, [Article(id="new", text=f"A fire. {footer}")])
    assert [article.id for article in evidence] == ["8", "7", "6"]
