from cdecr.cli.tree_rendering import render_tree_path
from cdecr.data.rst_tree import Tree

TREE = Tree([1, 4, 2, 3], ["SN-context", "NN-joint", "NS-purpose", "NN-same-unit"])


def test_rendering_starts_at_lca_and_collapses_other_subtrees():
    assert render_tree_path(TREE, ["Then", "we ran", "to", "hide", "and fell"], {1: "A", 4: "B"}) == [
        "● joint",
        "├─N─● purpose",
        "│   ├─N─● A",
        "│   └─S─○ (2 units) to hide",
        "└─N─● B",
    ]


def test_single_labeled_edu_starts_at_its_parent():
    assert render_tree_path(TREE, "abcde", {2: "A B"})[0] == "● same-unit"


def test_tree_with_one_edu():
    assert render_tree_path(Tree([], []), ["Fire"], {0: "A B"}) == ["● A B"]
