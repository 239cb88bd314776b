"""Text rendering of the path between EDUs in a discourse tree."""

from collections.abc import Mapping, Sequence

from cdecr.cli.terminal import sanitize_line
from cdecr.data.rst_tree import Tree

LINE_WIDTH = 90
MIN_TEXT_WIDTH = 30  # of a collapsed subtree, however deep it is


def render_tree_path(tree: Tree, edu_texts: Sequence[str], labels_by_edu: Mapping[int, str]) -> list[str]:
    """Return the lines of the subtree at the lowest common ancestor of the EDUs in `labels_by_edu`.

    Those EDUs show their labels. A subtree without any of them is collapsed to one line of its `edu_texts`.
    """
    nodes_by_span = {(node.start, node.end): node for node in tree.list_nodes()}
    first_edu = min(labels_by_edu)
    last_edu = max(labels_by_edu)
    ancestor_spans = [(start, end) for start, end in nodes_by_span if start <= first_edu and last_edu < end]
    root_span = min(ancestor_spans, key=lambda span: span[1] - span[0], default=(0, 1))

    lines = []
    stack = [(root_span, "", "")]  # a node's span, the prefix of its line, and the indent of its descendants
    while stack:
        (start, end), prefix, indent = stack.pop()
        edu_count = end - start
        is_on_path = any(start <= edu_index < end for edu_index in labels_by_edu)
        if not is_on_path:
            size_label = f"({edu_count} units) " if edu_count > 1 else ""
            text_width = max(LINE_WIDTH - len(prefix + size_label), MIN_TEXT_WIDTH)
            text = sanitize_line(" ".join(edu_texts[start:end]), text_width)
            lines.append(f"{prefix}○ {size_label}{text}")
        elif edu_count == 1:
            lines.append(f"{prefix}● {labels_by_edu[start]}")
        else:
            node = nodes_by_span[start, end]
            lines.append(f"{prefix}● {node.relation}")
            left_role, right_role = list(node.nuclearity)
            stack.append(((node.split, end), f"{indent}└─{right_role}─", f"{indent}    "))
            stack.append(((start, node.split), f"{indent}├─{left_role}─", f"{indent}│   "))
    return lines
