import pytest

MODEL_TYPES = ["roberta", "xlm-roberta", "longformer", "bert", "distilbert", "albert", "modernbert", "mpnet", "electra"]


@pytest.fixture(scope="session", params=MODEL_TYPES)
def any_encoder(request, make_tiny_encoder):
    """A tiny encoder of each supported architecture. Tests share it, so they must leave it unchanged."""
    return make_tiny_encoder(request.param)
