"""Encode a treebank, train the segmenter, and store the embeddings of gold and predicted EDUs."""

from cdecr.data import schemas
from cdecr.data.document import SPLITS
from cdecr.models.discourse.document_parsing import compute_discourse_states
from cdecr.models.discourse.segmenter import build_edu_table, find_gold_start_tokens, train_segmenter
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.tokenization import TokenizedCollection
from stages.common.context import StageContext


def main(context: StageContext) -> None:
    encoder = TransformerEncoder(context.params.encoder)
    for split in SPLITS:
        tokens = TokenizedCollection.from_collection(context.read_input_collection(split), encoder)
        start_tokens = find_gold_start_tokens(tokens, context.read_table(schemas.GOLD_TREES, split))
        hidden_states = compute_discourse_states(tokens, encoder, f"Encoding {split}")
        context.write_table(schemas.GOLD_EDUS, split, build_edu_table(tokens, hidden_states, start_tokens))
        if split == "train":
            segmenter = train_segmenter(tokens, hidden_states, start_tokens, context.params.segmenter)
            segmenter.save(context.get_weights_path("segmenter"))
        else:
            context.write_table(schemas.EDUS, split, segmenter.segment_edus(tokens, hidden_states))
