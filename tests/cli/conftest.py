from typing import NamedTuple

import pytest

from sqlverdict.cli import main


class Finished(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def sqlverdict(capsys):
    """Run the command in this process."""
    return lambda *arguments: Finished(main([*map(str, arguments)]), *capsys.readouterr())
