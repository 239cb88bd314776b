import pytest

from cdecr.errors import InputError
from cdecr.io.corpora.conll2012 import read_conll_corpus
from cdecr.io.corpora.tables import build_gold_tree_table, build_speaker_table

ROWS = """\
x 0 0 `` - - - - - Ann * -
x 0 1 I - - - - - Ann * (1)|(2)
x 0 2 left - - - - - Ann * -
x 0 3 /. - - - - - Ann * -

x 0 0 You - - - - - Bo * (1)
x 0 1 -LRB- - - - - - Bo * -
x 0 2 Ann - - - - - Bo * (1
x 0 3 Roe - - - - - Bo * 1)
x 0 4 -RRB- - - - - - Bo * -
"""
TREE = """( Root (span 1 2)
( Nucleus (leaf 1) (rel2par span) (text _!"I left. <P>_!) )
( Satellite (leaf 2) (rel2par comment) (text _!You (Ann Roe)_!) ) )"""


@pytest.fixture
def directory(tmp_path):
    for index, name in enumerate(["train/nw/a.v4_gold_conll", "development/b.conll", "Test/c.CONLL"]):
        (tmp_path / name).parent.mkdir(parents=True)
        text = f"#begin document (d{index}); part 000\n{ROWS}\n#end document\n"
        (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "train" / "._a.conll").write_bytes(b"\xff")
    return tmp_path


def get_mention_texts(document):
    return [document.text[mention.start : mention.end] for mention in document.mentions]


def test_reads_sentences_speakers_and_mentions(directory):
    splits = read_conll_corpus(directory)
    [document] = splits["dev"]
    assert [document.text[start:end] for start, end in document.sentences] == ["``I left.", "You (Ann Roe)"]
    assert get_mention_texts(document) == ["I", "You", "Ann Roe"]
    assert {mention.cluster for mention in document.mentions} == {f"{document.id}:1"}
    assert build_speaker_table([document, *splits["test"]]).speaker.tolist() == [0, 1, 0, 1]
    assert build_gold_tree_table([document]).empty


def test_tree_matching_ignores_name_and_punctuation(directory):
    (directory / "wsj_0001.out.dis").write_text(TREE)
    [document] = read_conll_corpus(directory)["train"]
    tree = build_gold_tree_table([document]).iloc[0]
    assert [document.text[start : start + 3] for start in tree.starts] == ["I l", "You"]
    assert list(tree.labels) == ["NS-comment"]
    assert document.discourse is None


def test_conflicting_trees_are_rejected(directory):
    (directory / "first.dis").write_text(TREE)
    (directory / "second.dis").write_text(TREE.replace("comment", "result"))
    with pytest.raises(InputError, match=r"second\.dis: .*first\.dis"):
        read_conll_corpus(directory)


def test_normalization_moves_mentions_speakers_and_tree(directory):
    rows = "x 0 0 🔥 - - - - - Cy * -\n\n" + ROWS.replace("left", "le\xadft")
    (directory / "development/b.conll").write_text(f"#begin document b\n{rows}#end document", encoding="utf-8")
    (directory / "tree.dis").write_text(TREE)
    splits = read_conll_corpus(directory)
    [document] = splits["dev"]
    [expected] = splits["test"]
    assert document.text == expected.text
    assert document.sentences == expected.sentences
    assert document.speakers == ["Ann", "Bo"]
    assert document.gold_tree == expected.gold_tree
    assert get_mention_texts(document) == ["I", "You", "Ann Roe"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.dis", TREE.replace("Roe", "Doe"), "a.v4_gold_conll: no tree in .* has the letters and digits"),
        ("development/b.conll", "#begin document b\n(1)\n#end document", "b.conll, line 2: too few columns"),
        ("development/b.conll", "#begin document b\n#end document", "document b has no tokens"),
        ("development/b.conll", "#begin document b\nb 0 0 Ann -\n#end document", "dev has no CoNLL-2012 file with"),
        ("train/b.conll", f"#begin document b\n{ROWS}#end document\n" * 2, "duplicate document b, also in .*b.conll"),
    ],
)
def test_error_names_location(directory, name, text, message):
    (directory / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_conll_corpus(directory)
