import json

import pytest
import transformers
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer

from cdecr.nn.tokenizer import EncoderTokenizer

TEXTS = ["Zoë's Mill  reopened, unaffected.", " The mill <s> closed [SEP] 水水 🙂", ""]


def write_tokenizer(directory, model_type, settings):
    if model_type == "bert":
        tokenizer = BertWordPieceTokenizer(lowercase=False)
        tokenizer.train_from_iterator(TEXTS, show_progress=False)
    else:
        tokenizer = ByteLevelBPETokenizer()
        special_tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
        tokenizer.train_from_iterator(TEXTS, special_tokens=special_tokens, show_progress=False)
    tokenizer.enable_truncation(4)
    tokenizer.enable_padding(length=64)
    tokenizer.save(str(directory / "tokenizer.json"))
    (directory / "tokenizer_config.json").write_text(json.dumps(settings))
    (directory / "config.json").write_text(json.dumps({"model_type": model_type}))


@pytest.mark.parametrize(
    ("model_type", "settings"),
    [
        ("bert", {}),
        ("bert", {"do_lower_case": False, "max_len": 128, "tokenizer_class": "BertTokenizerFast"}),
        ("roberta", {"model_max_length": 512}),
        ("roberta", {"add_prefix_space": True, "cls_token": {"__type": "AddedToken", "content": "</s>"}}),
    ],
)
def test_tokenizer_matches_transformers(tmp_path, model_type, settings):
    write_tokenizer(tmp_path, model_type, settings)
    reference = transformers.AutoTokenizer.from_pretrained(tmp_path)
    expected = reference(TEXTS, add_special_tokens=False, split_special_tokens=True, return_offsets_mapping=True)
    tokenizer = EncoderTokenizer.from_directory(tmp_path, model_type)
    assert tokenizer(TEXTS) == {key: expected[key] for key in ("input_ids", "offset_mapping")}
    for name in ("cls_token_id", "sep_token_id", "pad_token_id", "unk_token_id", "mask_token_id", "model_max_length"):
        assert getattr(tokenizer, name) == getattr(reference, name)


@pytest.mark.parametrize("settings", [{"tokenizer_class": "BertJapaneseTokenizer"}, {"mask_token": "[NEW]"}])
def test_unsupported_tokenizer_is_left_to_transformers(tmp_path, settings):
    write_tokenizer(tmp_path, "bert", settings)
    assert EncoderTokenizer.from_directory(tmp_path, "bert") is None
