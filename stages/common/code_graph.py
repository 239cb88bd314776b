"""Static analysis of the code that a stage can run, so that no dependency on code is listed by hand.

The unit is a top-level definition, or a method of a class without bases. The analysis over-approximates: a method
counts as reachable if its class is, and any reachable code names an attribute or a string like it.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

MODULE_BODY = "<module>"  # the statements of a module that define no name

Symbol = tuple[str, str]  # a module and a name in it, which is Class.method for a method


@dataclass
class Definition:
    """The statements that define a name."""

    statements: list[ast.stmt] = field(default_factory=list)
    method_names: set[str] = field(default_factory=set)  # of a class; these are definitions of their own

    @cached_property
    def source(self) -> str:
        """The code without comments, docstrings, signature annotations or formatting."""
        return "\n".join(map(ast.unparse, self.statements))

    @cached_property
    def references(self) -> set[tuple[str, ...]]:
        """Every name and string, and every attribute chain such as `a.b.c`. A chain on an expression starts with ""."""
        return {reference for statement in self.statements for reference in _iterate_references(statement)}

    @cached_property
    def attribute_names(self) -> set[str]:
        return {name for reference in self.references for name in reference[1:]}


@dataclass
class Module:
    definitions: dict[str, Definition] = field(default_factory=lambda: defaultdict(Definition))
    imports: dict[str, str] = field(default_factory=dict)  # the dotted path that each imported name stands for


class CodeGraph:
    """The modules under `root`, parsed on demand. `ignored_modules` are treated like third-party code."""

    def __init__(self, root: Path, ignored_modules: Iterable[str] = ()) -> None:
        self._root = root
        self._modules: dict[str, Module | None] = dict.fromkeys(ignored_modules)

    def find_reachable(self, entry_point: Symbol) -> dict[Symbol, Definition]:
        """Return the definitions that `entry_point` can run, and the import of each third-party name that they use."""
        reachable: dict[Symbol, Definition] = {}
        attribute_names: set[str] = set()
        pending = [entry_point]
        while pending:
            symbol = pending.pop()
            if symbol not in reachable:
                definition = reachable[symbol] = self._get_definition(symbol)
                attribute_names |= definition.attribute_names
                pending.append((symbol[0], MODULE_BODY))
                for reference in definition.references:
                    pending.extend(self._resolve_reference(symbol[0], reference))
            if not pending:
                methods = (
                    (module_name, f"{name}.{method_name}")
                    for (module_name, name), definition in reachable.items()
                    for method_name in definition.method_names & attribute_names
                )
                pending = [method for method in methods if method not in reachable]
        return reachable

    def _get_definition(self, symbol: Symbol) -> Definition:
        module_name, name = symbol
        module = self._load_module(module_name)
        assert module is not None
        if name in module.imports:
            return Definition([ast.Expr(ast.Constant(module.imports[name]))])
        return module.definitions[name]

    def _resolve_reference(self, module_name: str, reference: tuple[str, ...]) -> Iterator[Symbol]:
        """Yield the symbols that the dotted `reference` leads to from the namespace of `module_name`."""
        module = self._load_module(module_name)
        assert module is not None
        if not reference:  # the module itself is used as a value
            yield from ((module_name, name) for name in list(module.definitions))
        elif reference[0] in module.imports:
            yield module_name, reference[0]
            path = (*module.imports[reference[0]].split("."), *reference[1:])
            for length in range(len(path), 0, -1):
                imported_name = ".".join(path[:length])
                if self._load_module(imported_name) is not None:
                    yield from self._resolve_reference(imported_name, path[length:])
                    break
        elif reference[0] in module.definitions:
            yield module_name, reference[0]

    def _load_module(self, name: str) -> Module | None:
        if name not in self._modules:
            base = self._root.joinpath(*name.split("."))
            path = base / "__init__.py" if base.is_dir() else base.with_name(f"{base.name}.py")
            # A file system that ignores case would take the class `Encoder` for the module `encoder`.
            exists = path.is_file() and name.islower()
            self._modules[name] = _parse_module(path.read_bytes(), path) if exists else None
        return self._modules[name]


@cache
def _parse_module(source: bytes, path: Path) -> Module:
    tree = ast.parse(source, path)
    module = Module()
    for node in _iterate_blocks(tree):
        _strip_documentation(node)
        if isinstance(node, ast.ImportFrom):
            module.imports |= {alias.asname or alias.name: f"{node.module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Import):
            for alias in node.names:
                package = alias.name.partition(".")[0]
                module.imports[alias.asname or package] = alias.name if alias.asname else package
    for statement in tree.body:
        if isinstance(statement, ast.ClassDef) and not statement.bases:
            _extract_methods(statement, module)
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            for name in _get_defined_names(statement):
                module.definitions[name].statements.append(statement)
    return module


def _iterate_blocks(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk` without expressions, which are most of the nodes."""
    yield node
    for name in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, name, ()):
            yield from _iterate_blocks(child)


def _strip_documentation(node: ast.AST) -> None:
    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
        del node.body[0]
    if isinstance(node, ast.FunctionDef):
        node.returns = None
        for argument in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
            argument.annotation = None


def _extract_methods(class_node: ast.ClassDef, module: Module) -> None:
    """Move the methods that only an explicit call can run from `class_node` into definitions of their own."""
    for node in list(class_node.body):
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("__"):
            class_node.body.remove(node)
            module.definitions[class_node.name].method_names.add(node.name)
            module.definitions[f"{class_node.name}.{node.name}"].statements.append(node)


def _get_defined_names(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.TypeAlias(name=ast.Name(id=name)):
            return [name]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
    return [MODULE_BODY]


def _iterate_references(node: ast.AST) -> Iterator[tuple[str, ...]]:
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id, *attributes
        return
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield "", node.value  # getattr can reach a method by it
    if attributes:
        yield "", *attributes
    for child in ast.iter_child_nodes(node):
        yield from _iterate_references(child)
