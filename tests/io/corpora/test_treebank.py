import pytest

from cdecr.errors import InputError
from cdecr.io.corpora.treebank import read_tree_corpus
from tests.helpers import FIXTURE

TREE = """( Root (span 1 2)
( Nucleus (leaf 1) (rel2par span) (text _!🔥 The mi\xadll closed_!) )
( Satellite (leaf 2) (rel2par cause) (text _!after a fire._!) ) )"""


def test_sentences_start_at_edus():
    document = read_tree_corpus(FIXTURE / "trees")["dev"][0]
    assert document.gold_tree.starts == [0, 31, 68, 88, 114]
    assert [start for start, _ in document.sentences] == [0, 68]
    assert document.discourse is None


def test_text_is_normalized(tmp_path):
    for split in ("train", "dev", "test"):
        (tmp_path / split).mkdir()
        (tmp_path / split / "mill.dis").write_text(TREE, encoding="utf-8")
    [document] = read_tree_corpus(tmp_path)["train"]
    edu_spans = document.gold_tree.get_edu_spans(document.text)
    assert [document.text[start:end] for start, end in edu_spans] == ["The mill closed", "after a fire."]


def test_error_names_missing_split(tmp_path):
    with pytest.raises(InputError, match=r"train has no .dis, .rs3 or .rs4 file"):
        read_tree_corpus(tmp_path)
