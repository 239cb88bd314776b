import numpy as np

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.groups import build_group_table
from cdecr.data.labels import UNLABELED, build_label_table
from cdecr.io.corpora.jsonl import read_jsonl
from cdecr.models.events.mention_encoder.dataset import build_examples, sample_batches
from cdecr.models.events.mention_encoder.model import MentionEncoder
from cdecr.models.events.mention_encoder.training import train_mention_encoder
from cdecr.models.subtopics import DocumentTfidf
from cdecr.nn.tokenization import TokenizedCollection
from tests.helpers import FIXTURE, make_config, make_document


def build_dataset(documents, encoder):
    collection = Collection.from_documents(documents)
    tokens = TokenizedCollection.from_collection(collection, encoder)
    groups = build_group_table(collection, documents)
    config = make_config("mention_encoder", window_tokens=64)
    examples = build_examples(tokens, encoder, build_label_table(documents), groups, config)
    return tokens, examples, DocumentTfidf.from_collection(collection)


def test_reloaded_model_separates_training_events(encoder, tmp_path):
    documents = read_jsonl(FIXTURE / "events" / "dev.jsonl")
    tokens, examples, document_tfidf = build_dataset(documents, encoder)
    config = make_config(
        "mention_encoder", epochs=30, learning_rate=0.01, dropout=0, embedding_size=16, window_tokens=64
    )
    train_mention_encoder(examples, document_tfidf, encoder, config).save(tmp_path / "model.safetensors")
    model = MentionEncoder.load(tmp_path / "model.safetensors")

    [states] = model.encode_tokens(encoder, tokens, needs_detection=False)
    embeddings = model.embed_mentions(tokens, states, tokens.collection.mentions)[0].numpy()
    gold_clusters = tokens.collection.get_cluster_ids(build_label_table(documents))
    first, second = np.triu_indices(len(gold_clusters), 1)
    products = np.vecdot(embeddings[first], embeddings[second])
    is_coreferent = gold_clusters[first] == gold_clusters[second]
    assert products[is_coreferent].mean() > products[~is_coreferent].mean() + 0.3


def test_salient_words_are_added_to_detected_spans(encoder):
    document = make_document("The [fire|a] closed the mill after the [storm|b].", needs_detection=True)
    tokens, examples, document_tfidf = build_dataset([document], encoder)
    assert (examples[0].clusters == UNLABELED).sum() == 7
    config = make_config(
        "mention_encoder", epochs=80, learning_rate=0.01, dropout=0, embedding_size=16, token_mask_probability=0
    )
    model = train_mention_encoder(examples, document_tfidf, encoder, config)
    [states] = model.encode_tokens(encoder, tokens, needs_detection=True)
    spans = model.add_salient_spans(tokens, states, schemas.SPANS.build_frame([(0, 0, 4, 15)]))
    assert [document.text[span.start : span.end] for span in spans.itertuples()] == ["fire closed", "storm"]


def test_batches_stay_within_one_group(encoder):
    documents = [
        make_document(f"Mill {index} [burned|{index % 4}].", str(index), group=str(index % 2)) for index in range(20)
    ]
    _, examples, document_tfidf = build_dataset(documents, encoder)
    batches = sample_batches(examples, document_tfidf, 50, 2000, np.random.default_rng(0))
    assert {len({example.group for example in batch}) for batch in batches} == {1}
    assert len({example.window.doc_index for batch in batches for example in batch}) == 20
