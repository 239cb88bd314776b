import tracemalloc

import torch

from cdecr.config import EntityClusteringParams
from cdecr.data.collection import Collection
from cdecr.inference.entity_model import EntityModel, EntitySettings
from cdecr.inference.entity_pipeline import resolve_entities
from cdecr.models.discourse.parser import Parser
from cdecr.models.discourse.segmenter import Segmenter
from cdecr.models.entities.ranker.model import MentionRanker
from tests.helpers import make_config, make_document

SENTENCE = "[The mayor] said [she] had sold [it] on Monday. "


class TensorSizeTracker(torch.overrides.TorchFunctionMode):
    """Records the maximum number of elements in the result of a torch function."""

    max_size = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result = function(*args, **kwargs or {})
        if isinstance(result, torch.Tensor):
            self.max_size = max(self.max_size, result.numel())
        return result


def build_tiny_model(encoder):
    """Return an untrained model with which every step runs, including the parser."""
    settings = EntitySettings(
        encoder=encoder.config,
        token_embeddings=make_config("token_embeddings"),
        mention_types=make_config("mention_types"),
        antecedents=make_config("antecedents"),
        clustering=EntityClusteringParams(method="cluster-ranking", threshold=0, singletons=False),
    )
    ranker_config = make_config("ranker", projection_size=8, lstm_hidden_size=4, hidden_size=8, ensemble_size=1)
    ranker = MentionRanker(16, 12, ranker_config.model_dump()).eval()
    discourse_modules = (encoder, Segmenter(16, 8, 0).eval(), Parser(48, 8, 0, ["NN-joint"]).eval())
    return EntityModel(settings, encoder, ranker, None, discourse_modules)


def measure_memory(model, sentence_count):
    """Return the peak bytes of arrays, and the size of the largest tensor, for a document of `sentence_count`."""
    collection = Collection.from_documents([make_document(SENTENCE * sentence_count)])
    tracemalloc.start()
    try:
        with TensorSizeTracker() as tracker:
            assert len(resolve_entities(collection, model)) == 3 * sentence_count
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    return peak_bytes, tracker.max_size


def test_memory_is_linear_in_document_length(make_tiny_encoder):
    model = build_tiny_model(make_tiny_encoder())
    resolve_entities(Collection.from_documents([make_document(SENTENCE * 2)]), model)  # loads the word lists
    for small_size, large_size in zip(measure_memory(model, 300), measure_memory(model, 900), strict=True):
        assert large_size < 3.6 * small_size
