"""Whatever a model writes, reading it gives SQL, a refusal or neither."""

from hypothesis import given
from hypothesis import strategies as st

from sqlverdict.limits import MAX_REPLY_CHARACTERS
from sqlverdict.solvers.abstention import read_reply
from sqlverdict.sql.extract import extract_sql
from tests.fuzz.damage import damaged_bytes, seeded

SQL = "SELECT name, 'it''s' FROM pets -- all\nWHERE age > 3;"
REPLIES = [
    f"<think>SELECT 0</think>Here it is:\n```sql\n{SQL}\n```\nThis lists the pets.",
    f"Final answer: {SQL}\n\nSQLResult: 3",
    '{"reason": "a \\"quote\\"", "sql": "SELECT 1 FROM pets"}',
    "{'sql': 'SELECT 1 FROM pets', 'n': 1}",
    "> **SELECT 1 FROM pets**\n> <pre><code>SELECT 1 &lt; 2 &#49; FROM pets</code></pre>",
    f"CANNOT_ANSWER\nIf there were pets: `{SQL}`",
]


@seeded(300)
@given(
    st.sampled_from(REPLIES).flatmap(lambda reply: damaged_bytes(reply.encode())),
    st.sampled_from([None, "mysql", "postgres"]),
)
def test_a_damaged_reply_never_raises(reply, dialect):
    found = read_reply(reply.decode(errors="surrogateescape"), dialect)
    assert found.sql is None or (found.sql.strip() and not found.refused)


def test_a_character_reference_too_long_for_python_stays_as_written():
    sql = f"SELECT '&#{'9' * 5_000};' FROM pets"
    assert extract_sql(f"Use this: <code>{sql}</code>").sql == sql


def test_a_reply_at_the_limit_is_still_searched():
    reply = f"</think>```sql\n{SQL}\n```".rjust(MAX_REPLY_CHARACTERS, "x")
    assert extract_sql(reply).sql == SQL
