import pytest

from cdecr.data.article import Article
from cdecr.data.document import DiscourseAnnotation
from cdecr.data.rst_tree import Tree
from tests.io.helpers import CASES_DIRECTORY, assert_read_error, read_articles, run_round_trip
from tests.io.samples import RS3

DEEP_TREE_EDU_COUNT = 1502  # more than Python's recursion limit


def test_parse_binarizes_multinuclear_group(write_file):
    [article] = read_articles(write_file("a.rs4", RS3))
    assert article.discourse_tree.tree == Tree([1, 2, 3], ["SN-cause", "NN-list", "NN-list"])


@pytest.mark.parametrize(
    "splits", [range(1, DEEP_TREE_EDU_COUNT), range(DEEP_TREE_EDU_COUNT - 1, 0, -1)], ids=["right", "left"]
)
def test_round_trip_of_deep_tree(splits):
    tree = Tree(list(splits), ["NN-joint", "NS-joint", "SN-cause"] * (len(splits) // 3) + ["NS-cause"])
    text = "x " * DEEP_TREE_EDU_COUNT
    article = Article(id="a", text=text, discourse_tree=DiscourseAnnotation.from_tree(range(0, len(text), 2), tree))
    [restored] = run_round_trip([article], "rs3")
    assert restored.discourse_tree.tree == tree


@pytest.mark.parametrize(
    ("original", "replacement", "pattern"),
    [
        ('type="span"', 'type="span" parent="5"', "unit '1': its ancestors form a cycle"),
        ('"3" parent="5" relname="list"', '"3"', "unit '5': it joins units that are not adjacent"),
        ('parent="6"', 'parent="7"', "unit '5': its parent '7' does not exist"),
    ],
)
def test_parse_error_names_unit(write_file, original, replacement, pattern):
    assert_read_error(write_file("a.rs3", RS3.replace(original, replacement)), pattern)


@pytest.mark.parametrize(("name", "label"), [("empty-segment.rs3", "SN-cause"), ("schema.rs3", "NN-title")])
def test_blank_segments_and_schemas_are_read(name, label):
    [article] = read_articles(CASES_DIRECTORY / name)
    assert article.discourse_tree.tree == Tree([1], [label])


def test_blank_segment_within_tree_is_skipped(write_file):
    [article] = read_articles(write_file("a.rs3", RS3.replace("and hid", "")))
    assert article.discourse_tree.tree == Tree([1, 2], ["SN-cause", "NN-list"])


def test_satellite_replaces_blank_nucleus(write_file):
    text = RS3.replace('<segment id="3"', '<segment id="9" parent="5" relname="list"/><segment id="3"')
    text = text.replace('"3" parent="5" relname="list"', '"3" parent="9" relname="cause"')
    [article] = read_articles(write_file("a.rs3", text))
    assert article.discourse_tree.tree == Tree([1, 2, 3], ["SN-cause", "NN-list", "NN-list"])
