import pytest
import torch

from cdecr.models.entities.ranker.training import train_ranker
from tests.helpers import make_config
from tests.models.entities.helpers import SMALL_RANKER, build_dev_dataset


@pytest.fixture(scope="session")
def entity_dataset(make_tiny_encoder):
    """The examples and gold labels of two documents of the fixture."""
    return build_dev_dataset(make_tiny_encoder())


@pytest.fixture(scope="session")
def train_small_ranker(entity_dataset):
    """A function that trains a ranker with `entity_dataset` as both its train and its dev split."""

    def train(dtype=torch.float32, **config_changes):
        config = make_config("ranker", **SMALL_RANKER | config_changes)
        return train_ranker(*entity_dataset, *entity_dataset, config, dtype)

    return train
