"""The XML of RSTTool and rstWeb: rs3, and rs4 without its signals and secondary edges.

A unit is a `<segment>` (an EDU) or a `<group>`. A satellite's parent is its nucleus, and a nucleus's parent is a group.
"""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from cdecr.data.article import Article
from cdecr.data.document import DiscourseAnnotation
from cdecr.data.rst_tree import Node, Tree
from cdecr.errors import InputError
from cdecr.io.file_names import assign_file_stems
from cdecr.io.formats.rst_dis import NaryNode, binarize_children, build_tree
from cdecr.io.formats.xml_text import replace_invalid_characters
from cdecr.io.input_file import InputFile

logger = logging.getLogger(__name__)

_FIX = "Correct the tree in rstWeb."


def parse_rs3(file: InputFile) -> tuple[list[str], Tree | None]:
    """Return the text of each EDU in `file`, and the binarized tree, or None if the units do not form one tree.

    As in rstWeb, blank segments are skipped, and the members of a schema are nuclei.
    """
    root = file.parse_xml()
    all_segments = root.findall("body/segment")
    units = [*all_segments, *root.iterfind("body/group")]
    texts_by_segment = {segment: " ".join("".join(segment.itertext()).split()) for segment in all_segments}
    segments = [segment for segment in all_segments if texts_by_segment[segment]]
    edu_texts = [texts_by_segment[segment] for segment in segments]
    if not edu_texts or len({unit.get("id") for unit in units}) < len(units):
        raise file.make_error("in <body>", "expected at least one segment with text, and unique ids", _FIX)
    if blank_count := len(all_segments) - len(segments):
        logger.warning("%s: skipped %d segment(s) without text.", file.path, blank_count)
    children = _group_by_parent(file, units)
    relations = root.findall("header/relations/rel")
    multinuclear_relations = {relation.get("name") for relation in relations if relation.get("type") == "multinuc"}
    schema_relations = {relation.get("name") for relation in relations if relation.get("type") is None}

    binarizer = _Binarizer(file, segments, multinuclear_relations, schema_relations)
    for unit in reversed(_sort_top_down(file, units, children)):
        binarizer.add_unit(unit, children[unit])
    is_single_tree = len(binarizer.nodes) == len(edu_texts) - 1
    return edu_texts, build_tree(binarizer.nodes) if is_single_tree else None


def serialize_rs3(articles: Sequence[Article]) -> dict[str, str]:
    """Return an rs3 file for each of `articles` that has a `discourse_tree`, by file name."""
    skipped_ids = [article.id for article in articles if article.discourse_tree is None]
    if skipped_ids:
        logger.warning("Skipped %d document(s) without text, such as %r.", len(skipped_ids), skipped_ids[0])
    parsed = [(article, article.discourse_tree) for article in articles if article.discourse_tree is not None]
    stems, sidecar_files = assign_file_stems([article.id for article, _ in parsed])
    files = {
        f"{stem}.rs3": _serialize_tree(article.text, discourse)
        for stem, (article, discourse) in zip(stems, parsed, strict=True)
    }
    return files | sidecar_files


def _make_unit_error(file: InputFile, unit_id: str | None, cause: str) -> InputError:
    return file.make_error(f"unit {unit_id!r}", cause, _FIX)


def _group_by_parent(file: InputFile, units: Sequence[Element]) -> Mapping[Element | None, list[Element]]:
    """Return the children of each unit, with the roots under the key None."""
    units_by_id = {unit.get("id"): unit for unit in units}
    children: dict[Element | None, list[Element]] = defaultdict(list)
    for unit in units:
        parent_id = unit.get("parent")
        if parent_id == "0" and parent_id not in units_by_id:  # rstWeb's id for no parent
            parent_id = None
        if parent_id and parent_id not in units_by_id:
            raise _make_unit_error(file, unit.get("id"), f"its parent {parent_id!r} does not exist")
        parent = units_by_id[parent_id] if parent_id else None
        children[parent].append(unit)
    return children


def _sort_top_down(
    file: InputFile, units: Sequence[Element], children: Mapping[Element | None, list[Element]]
) -> list[Element]:
    """Return `units` in breadth-first order. This uses no recursion, so a tree may have any depth."""
    sorted_units = list(children[None])
    for unit in sorted_units:
        sorted_units += children[unit]
    if unreachable_units := set(units) - set(sorted_units):
        unit_id = min(unit.get("id", "") for unit in unreachable_units)
        raise _make_unit_error(file, unit_id, "its ancestors form a cycle")
    return sorted_units


class _Binarizer:
    """Collects binary nodes from units, which must be added bottom-up."""

    def __init__(
        self,
        file: InputFile,
        segments: Sequence[Element],
        multinuclear_relations: Collection[str | None],
        schema_relations: Collection[str | None],
    ) -> None:
        self.file = file
        self.multinuclear_relations = {*multinuclear_relations, *schema_relations}
        self.span_relations = {"span", *schema_relations}
        self.edu_ranges = {segment: (index, index + 1) for index, segment in enumerate(segments)}  # end exclusive
        self.nodes: list[Node] = []

    def add_unit(self, unit: Element, children: Sequence[Element]) -> None:
        nuclear_relations = self._get_nuclear_relations(unit)
        declares_nucleus = unit.tag == "segment" or any(child.get("relname") in nuclear_relations for child in children)
        children = [child for child in children if child in self.edu_ranges]  # without units that have no text
        nuclei = [(child, "N") for child in children if child.get("relname") in nuclear_relations]
        satellites = [(child, "S") for child in children if child.get("relname") not in nuclear_relations]
        if nuclei:
            self._join_members(unit, nuclei)
        if not satellites:
            return
        if unit in self.edu_ranges:
            self._join_members(unit, [(unit, "N"), *satellites])
        elif declares_nucleus:  # the nucleus is blank, so its satellites replace it
            self._join_members(unit, [(satellite, "N") for satellite, _ in satellites])
        else:
            raise _make_unit_error(self.file, unit.get("id"), "it has satellites but no nucleus")

    def _get_nuclear_relations(self, unit: Element) -> Collection[str | None]:
        """Return the relation names by which a child of `unit` is a nucleus."""
        if unit.tag == "segment":
            return ()
        return self.multinuclear_relations if unit.get("type") == "multinuc" else self.span_relations

    def _join_members(self, unit: Element, members: Sequence[tuple[Element, str]]) -> None:
        """Add the binary nodes over `members` (units with their roles), and assign their EDU range to `unit`."""
        members = sorted(members, key=lambda member: self.edu_ranges[member[0]])
        starts, ends = zip(*(self.edu_ranges[member] for member, _ in members), strict=True)
        if starts[1:] != ends[:-1]:
            raise _make_unit_error(self.file, unit.get("id"), "it joins units that are not adjacent")
        children = [
            NaryNode(role, start, "span" if member is unit else _get_relation(member))
            for (member, role), start in zip(members, starts, strict=True)
        ]
        self.nodes += binarize_children(children, ends[-1])
        self.edu_ranges[unit] = starts[0], ends[-1]


def _get_relation(unit: Element) -> str:
    return "-".join(unit.get("relname", "").lower().split()) or "unnamed"


def _serialize_tree(text: str, discourse: DiscourseAnnotation) -> str:
    nodes = discourse.tree.list_nodes() if discourse.tree else []
    relation_names = {node: replace_invalid_characters(node.label[3:], "") for node in nodes}
    relations = {(name, "multinuc" if node.nuclearity == "NN" else "rst") for node, name in relation_names.items()}
    root = Element("rst")
    relations_element = SubElement(SubElement(root, "header"), "relations")
    for name, relation_type in sorted(relations):
        SubElement(relations_element, "rel", name=name, type=relation_type)

    body = SubElement(root, "body")
    units = {}  # by EDU range
    for edu_index, (start, end) in enumerate(discourse.get_edu_spans(text)):
        segment = _add_unit(body, "segment")
        segment.text = " ".join(replace_invalid_characters(text[start:end]).split())
        units[edu_index, edu_index + 1] = segment
    for node in reversed(nodes):
        name = relation_names[node]
        left_unit = units[node.start, node.split]
        right_unit = units[node.split, node.end]
        group = _add_unit(body, "group", type="multinuc" if node.nuclearity == "NN" else "span")
        units[node.start, node.end] = group
        if node.nuclearity == "NN":
            _set_parent(left_unit, group, name)
            _set_parent(right_unit, group, name)
            continue
        nucleus = left_unit if node.nuclearity == "NS" else right_unit
        satellite = right_unit if node.nuclearity == "NS" else left_unit
        if nucleus.get("type") == "multinuc" and (name, "multinuc") in relations:
            # Without a span group in between, a reader would interpret the satellite as another nucleus.
            wrapper = _add_unit(body, "group", type="span")
            _set_parent(nucleus, wrapper, "span")
            nucleus = wrapper
        _set_parent(nucleus, group, "span")
        _set_parent(satellite, nucleus, name)
    ElementTree.indent(root, "\t")
    return ElementTree.tostring(root, "unicode") + "\n"


def _add_unit(body: Element, tag: str, **attributes: str) -> Element:
    return SubElement(body, tag, {"id": str(len(body) + 1)} | attributes)


def _set_parent(unit: Element, parent: Element, relation_name: str) -> None:
    unit.attrib |= {"parent": parent.attrib["id"], "relname": relation_name}
