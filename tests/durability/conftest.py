from pathlib import Path

import pytest

from tests.durability.batches import ROWS


@pytest.fixture(autouse=True)
def in_a_folder_with_batches(in_empty_folder, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    rows = [f"{number}" + f",SELECT n + {number} FROM t" * 2 for number in range(100, 100 + ROWS)]
    for name, header in (
        ("cases", "reference,prediction"),
        ("queries", "sql,x"),
        ("pairs", "old_sql,new_sql"),
    ):
        Path(f"{name}.csv").write_text("\n".join([f"id,{header}", *rows]))
