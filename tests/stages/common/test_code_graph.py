import pytest

from stages.common.code_graph import CodeGraph

MAIN = '''
"""A docstring."""
from math import floor
from package import constants
lazy from package.shapes import Square, double

def main(size: int) -> float:
    # A comment.
    return floor(double(Square(size).get_area())) + constants.OFFSET

def unused():
    return 1
'''
SHAPES = """
import operator

FACTOR = 2
REGISTRY = {}
REGISTRY["a"] = 3

def double(value):
    return operator.mul(FACTOR, value)

class Square:
    def __init__(self, size):
        self.size = abs(size)

    def get_area(self):
        return self._get_side() ** 2

    def _get_side(self):
        return self.size + 0

    def get_perimeter(self):
        return 4 * self.size
"""
CONSTANTS = "OFFSET = 5\nOTHER = 6\n"


def read_reachable_code(root, old="", new=""):
    (root / "package").mkdir(exist_ok=True)
    for name, source in {"__init__": "", "main": MAIN, "shapes": SHAPES, "constants": CONSTANTS}.items():
        (root / "package" / f"{name}.py").write_text(source.replace(old, new))
    reachable = CodeGraph(root).find_reachable(("package.main", "main"))
    return {symbol: definition.source for symbol, definition in reachable.items()}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("FACTOR = 2", "FACTOR = 3"),
        ("OFFSET = 5", "OFFSET = 4"),
        ("operator.mul", "operator.add"),
        ("abs(size)", "size"),
        ("self.size + 0", "self.size + 1"),
        ("from math import floor", "from numpy import floor"),
        ('REGISTRY["a"] = 3', 'REGISTRY["a"] = 4'),
    ],
)
def test_reachable_change_is_detected(tmp_path, old, new):
    assert read_reachable_code(tmp_path) != read_reachable_code(tmp_path, old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A docstring", "Another"),
        ("# A comment.", "\n"),
        ("size: int) -> float", "size: float) -> int"),
        ("return 1", "return 2"),
        ("OTHER = 6", "OTHER = 7"),
        ("4 * self.size", "self.size * 4"),
        ("lazy from", "from"),
    ],
)
def test_other_change_is_ignored(tmp_path, old, new):
    assert old in MAIN + SHAPES + CONSTANTS
    assert read_reachable_code(tmp_path) == read_reachable_code(tmp_path, old, new)
