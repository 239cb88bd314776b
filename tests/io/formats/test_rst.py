import pytest

from cdecr.errors import InputError
from cdecr.io.formats.rst import parse_tree_file
from cdecr.io.input_file import InputFile
from tests.io.helpers import list_edu_texts, read_articles, read_with_warnings
from tests.io.samples import DIS, RS3


def test_trees_attach_to_article_with_same_text(write_file):
    tree_path = write_file("a.rs4", RS3)
    [tree_article] = read_articles(tree_path)
    text_paths = write_file("a.txt", "It rained, so we ran\nand hid and ate."), write_file("b.txt", "Fire.")
    matching_article, other_article = read_articles(*text_paths, trees=tree_path)
    assert list_edu_texts(matching_article) == list_edu_texts(tree_article)
    assert matching_article.discourse_tree.tree == tree_article.discourse_tree.tree
    assert other_article.discourse_tree is None


def test_first_edu_covers_leading_punctuation(write_file):
    [article] = read_articles(write_file("a.txt", ' "We ran to hide."'), trees=write_file("a.dis", DIS))
    assert list_edu_texts(article) == ['"Weran', 'tohide."']


def test_no_matching_tree_raises(write_file):
    with pytest.raises(InputError, match=r"a\.dis: no document has the letters"):
        read_articles(write_file("a.txt", "Fire."), trees=write_file("a.dis", DIS))


def test_unused_tree_logs_warning(write_file, tmp_path):
    write_file("trees/a.dis", DIS)
    unused_path = write_file("trees/b.rs3", RS3)
    _, warnings = read_with_warnings(write_file("a.txt", "We ran to hide."), trees=tmp_path / "trees")
    assert warnings == [f"No document has the text of 1 tree(s), such as {unused_path}."]


def test_different_trees_for_one_text_raise(write_file, tmp_path):
    text_path = write_file("a.txt", "We ran to hide.")
    write_file("trees/a.dis", DIS)
    write_file("trees/b.dis", DIS)
    [article] = read_articles(text_path, trees=tmp_path / "trees")  # identical trees are accepted
    assert article.discourse_tree.labels == ["NS-purpose"]
    write_file("trees/b.dis", DIS.replace("purpose", "cause"))
    with pytest.raises(InputError, match=r"b\.dis: .*a\.dis has a different tree for the same text"):
        read_articles(text_path, trees=tmp_path / "trees")


def test_incomplete_tree_keeps_edus(write_file):
    path = write_file("a.rs3", RS3.replace('parent="5"', ""))
    [article], warnings = read_with_warnings(path)
    assert len(list_edu_texts(article)) == 4
    assert article.discourse_tree.tree is None
    assert "only its EDU segmentation is used" in warnings[0]
    with pytest.raises(InputError, match=r"a\.rs3: its units are not joined into one tree"):
        parse_tree_file(InputFile.from_path(path), require_complete=True)
