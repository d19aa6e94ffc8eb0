"""A program written against a release keeps working. public.txt may gain words and lines, and lose none."""

import ast
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest

import sqlverdict
from tests.surface.describe import recorded, surface


def breaks(name, old, new):
    """Whether a caller that relied on the old words can fail with the new ones."""
    if new is None:
        return True
    if not name.endswith("()"):
        return not set(old) <= set(new)
    before, after = (
        [word.rstrip("=") for word in takewhile(lambda word: word[0] != "*", words)] for words in (old, new)
    )
    is_lost = any(word not in new and f"{word}=" not in new for word in old if word != "*")
    is_newly_required = any(word not in old and word[0] != "*" and word[-1] != "=" for word in new)
    return is_lost or is_newly_required or after[: len(before)] != before


@pytest.mark.parametrize(
    ("old", "new", "is_break"),
    [
        ("sql db=", "sql db= * seed=", False),
        ("sql db", "sql db=", False),
        ("sql db=", "sql db", True),
        ("sql db=", "sql seed= db=", True),
        ("sql db=", "sql * db=", True),
        ("sql * db=", "sql * db= seed", True),
        ("sql * db=", "sql * database=", True),
    ],
)
def test_what_counts_as_a_break(old, new, is_break):
    assert breaks("grade()", old.split(), new.split()) is is_break


def test_nothing_that_was_released_is_broken():
    now = surface()
    assert [name for name, words in recorded().items() if breaks(name, words, now.get(name))] == []


def test_all_that_is_public_is_recorded():
    assert surface() == recorded(), "if the addition is meant, run: python -m tests.surface.describe"


def test_type_checkers_see_every_export():
    tree = ast.parse(Path(sqlverdict.__file__).read_text())
    imported = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias) and node.asname}
    assert imported == set(sqlverdict.__all__)


def test_no_export_loads_an_optional_dependency():
    program = "import sys; from sqlverdict import *; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    optional = "dask distributed fastapi litellm mcp mlflow openpyxl psycopg pymysql pytest snowflake uvicorn"
    assert set(loaded.split()) & set(optional.split()) == set()
