from dataclasses import replace

import pytest
import torch

from cdecr import Resolver
from cdecr.models.events.mention_encoder.model import MentionEncoder
from cdecr.nn.lora import select_lora_layers
from tests.helpers import ROOT

SMALL_MODELS = ROOT / "tests" / "released" / "0.5.0"


@pytest.fixture(scope="session")
def small_resolver():
    """Narrow models on a 6-layer encoder, for tests that do not depend on the pretrained model's accuracy."""
    return Resolver.load(SMALL_MODELS / "model", entity_model=SMALL_MODELS / "entity_model", cache=False)


@pytest.fixture(scope="session")
def mention_encoder_model(small_resolver):
    """The small model with an untrained mention encoder, which has all the modules of the pretrained one."""
    model = small_resolver.model
    torch.manual_seed(0)
    top_layer, shapes = select_lora_layers(model.encoder, (0.17, 0.34))
    mention_encoder = MentionEncoder(
        model.encoder.hidden_size, top_layer, shapes, lora_rank=1, embedding_size=16, window_tokens=200, dropout=0
    )
    return replace(model, mention_encoder=mention_encoder.eval())
