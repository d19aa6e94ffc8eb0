"""An engine's message, where only one line fits."""

import duckdb
import pytest

from sqlverdict import grade
from sqlverdict.errors import in_one_line, split_excerpt


def test_the_excerpt_is_told_from_the_words_around_it():
    excerpt = "LINE 2: FROM gone\n             ^^^^"
    message = f"No such table.\nDid you mean done?\n\n{excerpt}\nHINT: look"
    assert split_excerpt(message)[1] == excerpt
    assert in_one_line(message) == "No such table. Did you mean done? HINT: look"
    assert split_excerpt("'LINE 1: ^' is no number") == ("'LINE 1: ^' is no number", "")


@pytest.mark.parametrize("queries", [("SELECT nam + 1", "SELECT 1"), ("SELECT 1", "SELECT nam + 1")])
def test_a_reason_has_no_carets(tmp_path, queries):
    duckdb.connect(db := tmp_path / "empty.duckdb").close()
    reason = grade(*queries, db=db).reason
    assert "nam" in reason
    assert "LINE" not in reason
    assert "^" not in reason
