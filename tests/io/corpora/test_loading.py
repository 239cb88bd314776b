import pytest

from cdecr.errors import ConfigError
from cdecr.io.corpora.loading import read_entity_corpus, read_event_corpus, read_treebank
from tests.helpers import FIXTURE


def test_local_formats_are_dispatched(tmp_path):
    assert read_event_corpus("jsonl", FIXTURE / "events", tmp_path)["dev"][0].mentions
    assert read_treebank("dis", FIXTURE / "trees", tmp_path)["dev"][0].gold_tree
    assert list(read_entity_corpus("conll", FIXTURE / "entities", tmp_path)) == [0]


@pytest.mark.parametrize(
    ("read_corpus", "valid_format"), [(read_event_corpus, "ecb"), (read_treebank, "gum"), (read_entity_corpus, "conll")]
)
def test_unknown_format_lists_valid_formats(tmp_path, read_corpus, valid_format):
    with pytest.raises(ConfigError, match=f"format='xml' .* {valid_format}"):
        read_corpus("xml", tmp_path, tmp_path)
