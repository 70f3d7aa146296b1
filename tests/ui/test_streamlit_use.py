"""Only Streamlit's public API is used, so that any release before 2 will do."""

import ast
import inspect
import re
from pathlib import Path

import pytest
import streamlit

import rock

ROOT = Path(rock.__file__).parent.parent
PUBLIC_IMPORTS = {"streamlit", "streamlit.delta_generator.DeltaGenerator"}


def private_uses(code):
    """Any private attribute counts, whatever it is of, but for those of `self`."""
    if not re.search(r"(import|from|[\"']) ?streamlit", code):
        return
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = {prefix + each.name for each in node.names}
            yield from (name for name in names - PUBLIC_IMPORTS if name.startswith("streamlit"))
        elif isinstance(node, ast.Attribute):
            owner = getattr(node.value, "id", None)
            is_module = owner == "st" and inspect.ismodule(getattr(streamlit, node.attr, streamlit))
            is_private = re.match("_[a-z]", node.attr) and owner != "self"
            if is_private or (is_module and node.attr != "column_config"):
                yield node.attr


def test_no_private_import_or_attribute():
    files = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "rock").rglob("*.py")]
    found = {path.name: uses for path in files if (uses := list(private_uses(path.read_text("utf-8"))))}
    assert (found, len(files) > 100) == ({}, True)


@pytest.mark.parametrize(
    "code",
    [
        "from streamlit import runtime",
        "import streamlit.web.cli",
        "st.runtime.exists()",
        "st.empty()._cursor",
    ],
)
def test_the_check_finds(code):
    assert list(private_uses(f"import streamlit as st\n{code}"))
