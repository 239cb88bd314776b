import pytest

from cdecr.data.collection import Collection
from cdecr.errors import ModelError
from cdecr.models.entities.features.mention_types import NamedEntityTagger, tag_mention_types
from tests.helpers import make_config, make_document


def test_types_include_names_beyond_max_sequence_length():
    tagger = NamedEntityTagger(make_config("mention_types").model, make_config("encoder"))
    tagger.pipeline.tokenizer.model_max_length = 64
    filler = "then waited and " * 22  # 66 tokens
    text = f"[She] left. [The mayor of Paris] met [a baker] and {filler}called [Angela Merkel]."
    collection = Collection.from_documents([make_document(text)])
    assert tag_mention_types(collection, tagger).type.tolist() == ["pronoun", "name", "other", "name"]

    pronoun_collection = Collection.from_documents([make_document("[It] fell.")])
    assert tag_mention_types(pronoun_collection, tagger).type.tolist() == ["pronoun"]


def test_tagger_rejects_model_without_ner_head(make_tiny_encoder):
    with pytest.raises(ModelError, match="is not trained to tag named entities"):
        NamedEntityTagger(make_tiny_encoder().config.name, make_config("encoder"))


def test_tagger_rejects_empty_directory(tmp_path):
    with pytest.raises(ModelError, match="Cannot load the NER model"):
        NamedEntityTagger(str(tmp_path), make_config("encoder"))
