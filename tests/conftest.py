"""Fixtures for the whole suite. Imports are lazy, so that a test loads only the layers that it uses."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
lazy import torch
lazy import transformers
lazy from tokenizers import ByteLevelBPETokenizer

lazy from cdecr.data.collection import Collection
lazy from cdecr.data.labels import build_label_table
lazy from cdecr.inference.resolver import Resolver
lazy from cdecr.io.corpora.jsonl import read_jsonl
lazy from cdecr.io.input_file import InputOptions
lazy from cdecr.io.readers import read_inputs
lazy from cdecr.nn.encoder import TransformerEncoder
lazy from tests.helpers import EXAMPLES, FIXTURE, ROOT, make_config

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """One process starts the fixture's `dvc repro` at once. The other tests that need it come last, so none waits."""

    def get_priority(item):
        if item.path.name == "test_outputs.py":
            return 0
        return 2 if item.path.name in ("test_ablations.py", "test_dvc_commands.py", "test_variants.py") else 1

    items.sort(key=get_priority)


@pytest.fixture(scope="session", autouse=True)
def _isolate_cache(tmp_path_factory):
    os.environ["CDECR_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _seed_torch():
    """Seed torch if a collected test module or a fixture has imported it."""
    if "torch" in sys.modules:
        torch.manual_seed(0)


@pytest.fixture(scope="session")
def find_public_data():
    """A function that returns the directory of the public corpus `name`, or skips the test if it is absent."""
    root_directory = Path(os.environ.get("CDECR_CORPORA") or ROOT.parent / "shared" / "data")

    def find_directory(name):
        directory = root_directory / name
        if not directory.is_dir():
            pytest.skip(f"needs the public data {name}/ under CDECR_CORPORA")
        return directory

    return find_directory


@pytest.fixture(scope="session")
def dev_collection():
    """The collection of the fixture corpus's dev split, and the gold cluster id of each mention."""
    documents = read_jsonl(FIXTURE / "events" / "dev.jsonl")
    collection = Collection.from_documents(documents)
    return collection, collection.get_cluster_ids(build_label_table(documents))


@pytest.fixture(scope="session")
def resolver():
    """The pretrained model, without a cache."""
    return Resolver.load(cache=False)


@pytest.fixture(scope="session")
def example_result(resolver):
    """The pretrained model's result for the example articles."""
    return resolver.resolve(read_inputs([EXAMPLES], InputOptions()))


@pytest.fixture(scope="session")
def make_tiny_encoder(tmp_path_factory):
    """A function that saves a small model of `model_type` with random weights, and loads it as an encoder."""
    texts = [document.text for document in read_jsonl(FIXTURE / "events" / "train.jsonl")]
    bpe = ByteLevelBPETokenizer(trim_offsets=True)
    bpe.train_from_iterator(texts, 600, special_tokens=["<s>", "<pad>", "</s>", "<unk>"], show_progress=False)
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=bpe._tokenizer, cls_token="<s>", pad_token="<pad>", sep_token="</s>", unk_token="<unk>"
    )

    def make_encoder(model_type="roberta", max_positions=514, **config_changes):
        torch.manual_seed(0)
        model_config = transformers.AutoConfig.for_model(
            model_type,
            hidden_size=16,
            num_hidden_layers=4,
            num_attention_heads=2,
            intermediate_size=32,
            vocab_size=len(tokenizer),
            pad_token_id=1,
            max_position_embeddings=max_positions,
            attention_window=8,
            initializer_range=0.2,
        )
        directory = tmp_path_factory.mktemp(model_type)
        transformers.AutoModel.from_config(model_config).save_pretrained(directory)
        tokenizer.save_pretrained(directory)
        config_values = {"name": str(directory), "precision": "float32"} | config_changes
        return TransformerEncoder(make_config("encoder", **config_values))

    return make_encoder
