from pathlib import Path

import pytest

from cdecr.data.rst_tree import Node
from cdecr.errors import InputError
from cdecr.io.formats.rst_dis import parse_dis

TREE = """( Root (span 1 3)
  ( Satellite (leaf 1) (rel2par attribution-positive) (text _!She said_!) )
  ( Nucleus (span 2 3) (rel2par span)
    ( Nucleus (leaf 2) (rel2par same-unit) (text _!that it ( the dam )_!) )
    ( Nucleus (leaf 3) (rel2par same-unit) (text _!held ._!) )
  )
)
"""


def test_parse_returns_edus_and_labels():
    edu_texts, tree = parse_dis(TREE, Path("t.dis"))
    assert edu_texts == ["She said", "that it ( the dam )", "held ."]
    assert tree.list_nodes() == [Node(0, 1, 3, "SN-attribution-positive"), Node(1, 2, 3, "NN-same-unit")]
    assert [node.relation for node in tree.list_nodes()] == ["attribution", "same-unit"]


@pytest.mark.parametrize(
    ("children", "expected_nodes"),
    [
        ("N:list N:list N:list", [(0, 1, 3, "NN-list"), (1, 2, 3, "NN-list")]),
        ("S:cause N:span S:purpose", [(0, 2, 3, "NS-purpose"), (0, 1, 2, "SN-cause")]),
        ("S:cause S:purpose N:span", [(0, 1, 3, "SN-cause"), (1, 2, 3, "SN-purpose")]),
    ],
)
def test_parse_binarizes_ternary_node(children, expected_nodes):
    roles = {"N": "Nucleus", "S": "Satellite"}
    leaves = [f"( {roles[child[0]]} (rel2par {child[2:]}) (text _!x<P>_!) )//TT_ERR" for child in children.split()]
    edu_texts, tree = parse_dis(f"( Root {' '.join(leaves)} )", Path("t.dis"))
    assert edu_texts == ["x"] * 3
    assert tree.list_nodes() == expected_nodes


def test_parse_deep_tree_without_recursion():
    leaf = "( Nucleus (rel2par joint) (text _!x_!) )"
    _, tree = parse_dis(f"( Nucleus (rel2par joint) {leaf}" * 3000 + leaf + ")" * 3000, Path("t.dis"))
    assert tree.list_nodes()[-1] == Node(2999, 3000, 3001, "NN-joint")


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("", "line 1: expected a node"),
        (TREE[:-3], "line 6: expected a node"),
        (TREE + TREE, "line 8: there is text outside"),
        ("( Root\n( Nucleus (text _!x_!) )\n)", "line 3: a node must have one text or at least two children"),
    ],
)
def test_parse_error_has_line_number(text, pattern):
    with pytest.raises(InputError, match=f"t.dis, {pattern}"):
        parse_dis(text, Path("t.dis"))
