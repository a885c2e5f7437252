import pytest

from mcp_runtime.docstrings import parse_docstring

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
        ("Add.\n\nArgs:\n    None at all, really.", "Add.\n\n    None at all, really.", {}),
    ],
)
def test_docstrings_as_people_write_them(text, description, arguments):
    assert parse_docstring(text) == (description, arguments)
