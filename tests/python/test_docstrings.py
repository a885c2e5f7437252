# ruff: noqa: RUF001
import pytest

from mcp_runtime.docstrings import Docstring

RETURNS = "Returns\n-------\nint\n    The sum."


@pytest.mark.parametrize(
    ("text", "description", "arguments"),
    [
        (None, "", {}),
        ("Args:\n    a: First.\n    b: See: more.", "", {"a": "First.", "b": "See: more."}),
        (
            "Add.\n\nArguments:\n- a: First.\n- `b` (int): Second.\n\nNote: slow.",
            "Add.\n\nNote: slow.",
            {"a": "First.", "b": "Second."},
        ),
        (
            "Add.\n\nArgs:\n  a (dict(str, int)):\n    First.\n\n    More.\nRaises:\n  E: no.",
            "Add.\n\nRaises:\n  E: no.",
            {"a": "First. More."},
        ),
        (
            f"Add.\n\nParameters\n----------\na, b : int\n    Terms.\n\n{RETURNS}",
            f"Add.\n\n{RETURNS}",
            {"a": "Terms.", "b": "Terms."},
        ),
        ("Add.\n\n:param a: First.\n:returns: The sum.\n:rtype: int", "Add.\n\n:returns: The sum.", {"a": "First."}),
        ("Add.\n\nArgs:\n    None at all, really.", "Add.\n\nArgs:\n    None at all, really.", {}),
        ("求和\n参数:\na: 甲\nb（可选）：乙\n返回: 总和", "求和\n返回: 总和", {"a": "甲", "b": "乙 (可选)"}),
        ("足す。\n\n引数：\n    a：一つ目", "足す。", {"a": "一つ目"}),
        ("Сумма.\n\nПараметры:\n    a — первое", "Сумма.", {"a": "первое"}),
        ("Somme.\n\nParamètres :\n    a : le premier", "Somme.", {"a": "le premier"}),
        ("Add.\n\nKeyword arguments:\na -- First.\nReturns: The sum.", "Add.\n\nReturns: The sum.", {"a": "First."}),
        ("Add.\n\n## Args\n\n- **a**: First.\n- **b:** Second.", "Add.", {"a": "First.", "b": "Second."}),
        ("Add.\n\n**Args:**\n1. `a` (float, in km): Far.", "Add.", {"a": "Far. (float, in km)"}),
        ("Add.\n@param a: First.\n@type a: int\n@param b Or: not.", "Add.", {"a": "First.", "b": "Or: not."}),
        ("Add.\n:param list[int] a：甲", "Add.", {"a": "甲"}),
        (
            "Sort.\n\nParameters\n---\na : the first term\nb : {'up', 'down'}\n    Which way.",
            "Sort.",
            {"a": "the first term", "b": "Which way. ({'up', 'down'})"},
        ),
        (
            "Add.\n\nArgs:\n  a: First.\n  (Any order.)\n  b: Second.",
            "Add.\n\n  (Any order.)",
            {"a": "First.", "b": "Second."},
        ),
        ("Add.\n\nArgs:\n  a: First.\n\n  Returns:\n    The sum.", "Add.\n\n  Returns:\n    The sum.", {"a": "First."}),
        ("Add.\n\nHoja:\n    a: Ya kwanza.", "Add.\n\nHoja:\n    a: Ya kwanza.", {}),
    ],
)
def test_docstrings_as_people_write_them(text, description, arguments):
    docstring = Docstring(text)
    assert (docstring.without(arguments), docstring.arguments) == (description, arguments)


def test_an_entry_that_describes_no_argument_stays():
    assert Docstring("Plot.\n\nArgs:\n  a: Used.\n  x: Renamed since.").without(["a"]) == (
        "Plot.\n\nArgs:\n  x: Renamed since."
    )
