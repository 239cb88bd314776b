"""A parser of the bracketed `.dis` format of the RST Discourse Treebank, and the binarization of RST nodes."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cdecr.data.rst_tree import Node, Tree
from cdecr.errors import InputError

_SYNTAX_ELEMENT = re.compile(
    r"\s*(?:\(\s*(?P<role>Root|Nucleus|Satellite)\b"
    r"|\(\s*rel2par\s+(?P<relation>[^()\s]+)\s*\)"
    r"|\(\s*text\s+_!(?P<text>.*?)(?:<P>\s*)*_!\s*\)"
    r"|\(\s*(?:span|leaf)[\d\s]+\)"
    r"|(?P<close>\))(?://TT_ERR)?)",  # //TT_ERR and <P> are artifacts of the treebank
    re.DOTALL,
)


@dataclass
class NaryNode:
    """A node of a tree before binarization."""

    role: str  # N for a nucleus, S for a satellite, R for the root
    start: int  # the index of the first EDU
    relation: str = "span"  # to the parent
    children: list[NaryNode] = field(default_factory=list)


def parse_dis(text: str, path: Path) -> tuple[list[str], Tree]:
    """Return the text of each EDU in `text`, and the binarized tree. Errors name `path`."""
    edu_texts: list[str] = []
    binary_nodes: list[Node] = []
    stack: list[NaryNode] = []
    offset = 0

    def make_error(cause: str) -> InputError:
        element_start = len(text) - len(text[offset:].lstrip())
        line_number = text.count("\n", 0, element_start) + 1
        return InputError(f"{path}, line {line_number}: {cause}. The file must contain one tree in the .dis format.")

    while stack or offset == 0:
        element = _SYNTAX_ELEMENT.match(text, offset)
        if not element or not (stack or element["role"]):
            raise make_error("expected a node, a relation, a text or a closing bracket")
        if element["role"]:
            stack.append(NaryNode(element["role"][0], len(edu_texts)))
        elif element["relation"]:
            stack[-1].relation = element["relation"].lower()
        elif element["text"] is not None:
            if not element["text"].strip():
                raise make_error("an EDU has no text")
            edu_texts.append(element["text"].strip())
        elif element["close"]:
            node = stack.pop()
            if len(node.children) > 1:
                binary_nodes += binarize_children(node.children, len(edu_texts))
            elif node.children or len(edu_texts) != node.start + 1:
                raise make_error("a node must have one text or at least two children")
            if stack:
                stack[-1].children.append(node)
        offset = element.end()
    if text[offset:].strip() or len(binary_nodes) != len(edu_texts) - 1:
        raise make_error("there is text outside the leaves of the tree")
    return edu_texts, build_tree(binary_nodes)


def build_tree(nodes: Iterable[Node]) -> Tree:
    """Return the tree whose internal nodes are `nodes`, which may be in any order."""
    preorder_nodes = sorted(nodes, key=lambda node: (node.start, -node.end))
    return Tree([node.split for node in preorder_nodes], [node.label for node in preorder_nodes])


def binarize_children(children: Sequence[NaryNode], end: int) -> Iterator[Node]:
    """Yield the binary nodes that replace the parent of `children`, which ends before the EDU index `end`.

    The satellites after the last nucleus are split off first, from the right. The rest is right-branching.
    """
    remaining_children = deque(children)
    while len(remaining_children) > 2 and remaining_children[-1].role == "S":
        satellite = remaining_children.pop()
        yield Node(remaining_children[0].start, satellite.start, end, f"NS-{satellite.relation}")
        end = satellite.start
    while len(remaining_children) > 1:
        left_child = remaining_children.popleft()
        label = _format_label(left_child, remaining_children[-1])
        yield Node(left_child.start, remaining_children[0].start, end, label)


def _format_label(left_child: NaryNode, right_child: NaryNode) -> str:
    relation = right_child.relation if left_child.relation == "span" else left_child.relation
    return f"{left_child.role}{right_child.role}-{relation}"
