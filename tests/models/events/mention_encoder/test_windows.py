import numpy as np
import pytest

from cdecr.data.collection import Collection
from cdecr.models.events.mention_encoder.windows import build_windows
from cdecr.nn.tokenization import TokenizedCollection
from tests.helpers import make_document


@pytest.mark.parametrize("max_positions", [40, 514])
def test_windows_cover_text_and_fit_encoder(make_tiny_encoder, max_positions):
    encoder = make_tiny_encoder(max_positions=max_positions)
    document = make_document("The mill burned on Monday. " * 200, title="Mill fire " * 50)
    collection = Collection.from_documents([document])
    tokens = TokenizedCollection.from_collection(collection, encoder)
    windows = build_windows(tokens, encoder, np.ones(len(collection.sentences), bool), 256)
    assert np.concatenate([window.token_indices for window in windows]).tolist() == list(range(len(tokens.ids)))
    assert max(window.token_count for window in windows) <= encoder.max_tokens
    assert all(len(window.title_ids) for window in windows)
