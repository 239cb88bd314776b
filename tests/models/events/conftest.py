import pytest


@pytest.fixture(scope="session")
def encoder(make_tiny_encoder):
    """A small RoBERTa with random weights. Training changes only an adapter, so tests can share it."""
    return make_tiny_encoder()
