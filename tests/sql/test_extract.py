import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqlverdict.errors import InputError, RejectedSqlError
from sqlverdict.sql.extract import Extracted, extract_sql
from sqlverdict.sql.query import Query

DRAFT = "SELECT wrong FROM draft"
QUERIES = [
    "SELECT name FROM pets",
    "select name from pets where age > 3;",
    "Select Name\nFrom Pets\nWhere Age > 3\nOrder By Name",
    "-- the oldest first\nSELECT name\nFROM pets -- it's all of them\nORDER BY age DESC",
    "/* Select the pets.\n   This is all of them. */\nSELECT name FROM pets",
    "WITH a AS (SELECT tag FROM pets), b AS (SELECT tag FROM a WHERE tag = 'k;9') SELECT COUNT(*) FROM b;",
    "with a as (\n  select 1 as n\n),\n\nb as (\n  select n from a\n)\n\nselect n\n\nfrom b",
    "SELECT name FROM pets WHERE note = 'Sorry, I cannot answer this. It is the end; really'",
    "SELECT name FROM pets WHERE note = 'a ```sql SELECT 2``` b' OR note = '</think><sql>'",
    "SELECT 'one\n\nThis is the second line.\n```\nthree' AS text",
    "(SELECT name FROM pets)\nUNION\n(SELECT name FROM owners)",
    'SELECT `Pet Name`, "Owner\'s; name" FROM pets ORDER BY `Pet Name`',
    "SELECT name,\n  Age\n  - Weight AS gap\nFROM pets it\nJOIN owners we ON we.id = it.owner",
    "SELECT name FROM pets WHERE owner = 'O''Neil'; -- one owner",
]
REPLIES = [
    "```sql\n@\n```",
    "```sqlite\n@\n```",
    "```postgresql\n@\n```",
    "```SQL\r\n@\r\n```\r\n",
    "```\n@\n```",
    "```anything\n@\n```",
    "``` sql\n@\n```",
    '```sql title="answer"\n@\n```',
    "~~~sql\n@\n~~~",
    "````sql\n@\n````",
    "```sql @```",
    "```sql\n@```",
    "```sql\n@",
    "@\n```",
    "@\n```\nThat's the query.",
    "1. Run this:\n   ```sql\n   @\n   ```\n2. Read the rows.",
    "Here's the plan:\n```text\nread the pets\n```\nAnd the query:\n```sql\n@\n```\nIt's quick.",
    "```sql\n@\n```\nOutput:\n```\nname\n----\nRex\n```",
    "```sql\n@\n```\n```python\nwith open('f') as f:\n    run('SELECT 2 FROM x')\n```",
    "```sql\n@\n```\nTo narrow it, add:\n```sql\nWHERE age > 9\n```",
    "```sql\n@\n```\nIt gives:\n```sql\n+------+\n| name |\n+------+\n```",
    "```sql\n@\n```\n- `SELECT name` picks the column.\n- SELECT always comes first.",
    "```sql\nCREATE TABLE pets (name TEXT);\n```\nSo:\n```sql\n@\n```",
    f"```sql\n{DRAFT}\n```\nThat is wrong. Corrected:\n```sql\n@\n```",
    "```sql\nSELECT 'unclosed FROM t\n```\nThat's wrong.\n```sql\n@\n```",
    f"```sql\n{DRAFT}\n```\nFinal answer: @",
    f"**Final SQL:**\n```sql\n@\n```\nYou could also try:\n```sql\n{DRAFT}\n```",
    f"<reasoning>Maybe\n```sql\n{DRAFT}\n```\n</reasoning>\n```sql\n@\n```",
    "<sql>@\n</sql>",
    f"<thinking>I can't answer yet. {DRAFT}</thinking><answer>\n```sql\n@\n```\n</answer>",
    f"```sql\n{DRAFT}\n```\n<answer>@</answer>",
    f"I'd try\n```sql\n{DRAFT}\n```\nNo.\n</think>\n\n@",
    "SQLQuery: @",
    "SQL:\n@",
    "**Answer:** @",
    "### SQL\n@",
    "Question: Which pets?\nSQLQuery: @\nSQLResult: [('Rex',)]\nAnswer: Rex",
    "Sure! Here is the query:\n\n@\n\nThis returns every pet's name.",
    "Here you go\n@\nHope this helps",
    "Select the names from the table.\nWith this in mind, we get:\n@\n\nExplanation:\n- It reads one table.",
    "We need a SELECT on the pets table\n@",
    "@\n\n**Note**: names may repeat.",
    "@\n\nIn this query, we read the pets.",
    "Voici la requête :\n@\n\nElle renvoie les noms.",
    "Sorry, I cannot answer exactly, but this is close:\n```sql\n@\n```",
    "@<|im_end|>",
    "@\n\nExplanation\nThe query filters rows.\nWHERE keeps some.",
    "@\n\nThe query filters rows.\nWHERE age > 3 keeps some.",
    "```sql\n@\n```\nResult:\n```sql\nname | from date\n```",
    "```sql\n@\n```\nAnswer: Select few pets match",
]


@pytest.mark.parametrize("dialect", [None, "sqlite", "mysql"])
@pytest.mark.parametrize("sql", [*QUERIES, "  SELECT 1 ;\n\n", "VALUES (1), (2)", "SELECT 'a' ~~~ 'b'"])
def test_a_query_comes_back_unchanged(sql, dialect):
    assert extract_sql(sql, dialect=dialect) == Extracted(sql, False)


@pytest.mark.parametrize("reply", REPLIES)
def test_finds_the_final_query_as_written(reply):
    for sql in QUERIES:
        assert extract_sql(reply.replace("@", sql), dialect="sqlite") == Extracted(sql, False)


@pytest.mark.parametrize("wrapper", ["@", "```json\n@\n```", "The result:\n@\nThat is all."])
@pytest.mark.parametrize("key", ["sql", "query", "SQL", "sql_query"])
def test_reads_a_json_field(wrapper, key):
    for sql in QUERIES:
        reply = json.dumps({"thought": f"Not {DRAFT}", key: sql, "answer": "I cannot tell yet"})
        assert extract_sql(wrapper.replace("@", reply)).sql == sql


@pytest.mark.parametrize(
    ("reply", "sql"),
    [
        ("Use `SELECT a FROM t` here; `SELECT a` picks the column.", "SELECT a FROM t"),
        ("`SELECT `a b` FROM t`", "SELECT `a b` FROM t"),
        ("```SELECT 1```", "SELECT 1"),
        ("\ufeffSELECT 1", "SELECT 1"),
        ("> ```sql\n> SELECT a FROM t WHERE a\n> > 1\n> ```", "SELECT a FROM t WHERE a\n> 1"),
        ("Here:\n\n> SELECT a\n> FROM t\n\nThis reads one table.", "SELECT a\nFROM t"),
        ("SQL:\nSELECT a FROM t WHERE a\n> (SELECT 1)", "SELECT a FROM t WHERE a\n> (SELECT 1)"),
        ("**SELECT COUNT(*) FROM t**", "SELECT COUNT(*) FROM t"),
        ("The query is:\n\n**SELECT * FROM t;**\n\nIt reads one table.", "SELECT * FROM t;"),
        ("```sql\nSELECT a FROM t\n```\n- **SELECT a FROM u** would be wrong.", "SELECT a FROM t"),
        ("**SELECT 1 FROM t; DELETE FROM t**", "SELECT 1 FROM t; DELETE FROM t"),
        ("Use <code>SELECT a FROM t</code>.", "SELECT a FROM t"),
        ('<pre><code class="sql">SELECT a FROM t WHERE a &gt; 1</code></pre>', "SELECT a FROM t WHERE a > 1"),
        ("```sql\nSELECT '<code>a</code>'\n```", "SELECT '<code>a</code>'"),
        ("SQL: SELECT '<code>a</code>' FROM t", "SELECT '<code>a</code>' FROM t"),
        ("'SELECT a\\nFROM t'", "SELECT a\nFROM t"),
        ("{'sql': 'SELECT a FROM t', 'sure': True}", "SELECT a FROM t"),
        ("[SQL]SELECT a FROM t[/SQL]", "SELECT a FROM t"),
        ("```SELECT\n  1\n```", "SELECT\n  1"),
        ("The query is SELECT a FROM t.", "SELECT a FROM t"),
        ("The query is SELECT a FROM t. It reads one table.", "SELECT a FROM t"),
        ("SELECT a FROM t; This reads one table.", "SELECT a FROM t;"),
        ("SELECT a FROM t;\nDone", "SELECT a FROM t;"),
        ('SQLQuery: "SELECT a FROM t"\nSQLResult:', "SELECT a FROM t"),
        ("```sql\nSQLQuery: SELECT a FROM t\n```", "SELECT a FROM t"),
        ("```sql\nFROM t SELECT a\n```", "FROM t SELECT a"),
        ("```\nVALUES (1)\n```", "VALUES (1)"),
        ("```\nFROM t\n```", "FROM t"),
        ("```sql\nSELECT $x$ ``` $x$\n```", "SELECT $x$ ``` $x$"),
        ("<sql>SELECT 1</sql><answer>There is one.</answer>", "SELECT 1"),
        (f"<think>{DRAFT}</think>SELECT 1", "SELECT 1"),
        (f"<think>Perhaps {DRAFT}\n<answer>SELECT 1</answer>", "SELECT 1"),
        (
            "```sql\nSELECT a FROM t WHERE a > (SELECT AVG(a) FROM t)\n```\n"
            "The inner part:\n```sql\nSELECT AVG(a)\nFROM t\n```",
            "SELECT a FROM t WHERE a > (SELECT AVG(a) FROM t)",
        ),
    ],
)
def test_other_forms(reply, sql):
    assert extract_sql(reply) == Extracted(sql, False)


def test_backslash_escapes_follow_the_dialect():
    for dialect, sql in [("mysql", r"SELECT 'a\'; It is ```'"), ("sqlite", r"SELECT 'a\', '; It is ```'")]:
        assert extract_sql(f"```sql\n{sql}\n```", dialect=dialect).sql == sql


WRAPPERS = [
    "@",
    "```sql\n@\n```",
    "```\n@\n```",
    "SQL: @",
    "Here it is:\n@\n\nThis does the job.",
    "<sql>@</sql>",
]


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1; DELETE FROM t",
        "SELECT 1;\n\n-- tidy up\ndrop table t;",
        "SELECT 1; vacuum",
        "SELECT 1;\nSELECT 2;",
        "Delete From t;\nSELECT 1",
        "DELETE FROM t WHERE id IN (SELECT id FROM u)",
        "delete from t where id in (\n\nSELECT id FROM u\n)",
        "INSERT INTO t SELECT * FROM u",
        "insert into t\n\nSELECT * FROM u",
        "CREATE TABLE x AS SELECT 1",
        "Create table x as\nSELECT 1",
        "WITH a AS (SELECT 1) DELETE FROM t",
        "UPDATE t SET a = (SELECT 1)",
        "pragma writable_schema = 1;\nSELECT 1",
        "EXPLAIN ANALYZE SELECT 1",
        "COPY (SELECT 1) TO 'f.csv'",
    ],
)
def test_never_launders_a_write(wrapper, sql):
    assert extract_sql(wrapper.replace("@", sql)).sql == sql
    with pytest.raises(RejectedSqlError):
        Query(sql)


@pytest.mark.parametrize(
    "reply",
    [
        "DELETE FROM t;\nThen check the result:\nSELECT * FROM t",
        "SQL: SELECT * FROM t;\nAnd then you should run this:\nDELETE FROM t",
        "You can just delete from t where id in (SELECT id FROM u)",
        "You can just insert into t SELECT id FROM u",
        "Run `DELETE FROM t` and then `SELECT * FROM t`.",
    ],
)
def test_prose_does_not_hide_a_write(reply):
    with pytest.raises(RejectedSqlError, match=r"DELETE|INSERT"):
        Query(extract_sql(reply).sql)


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize(
    "sql",
    [
        "SELECT a FROM t WHER b = 1",
        "SELECT a FROM t\nWHER b = 1",
        "SELECT a FROM t\n\nordr bye a",
        "SELECT a FROM t\nWher b is null",
        "SELECT a FROM t\nonly the adults\nWHERE age > 17",
        "SELECT a FROM t WHERE b = 'open",
        "SELEC a FROM t WHERE b IN (SELECT b FROM u)",
        "SLCT a FROM t WHERE b IN (\nSELECT b FROM u\n)",
        "SLCT a\nFROM t\nUNION\nSELECT a FROM u",
        "WTH c AS (SELECT 1 AS a)\nSELECT a FROM c",
        "WITH c (SELECT 1 AS a) SELECT a FROM c",
        "with c (select 1 as a)\nselect a from c",
        "INSRT INTO t\nSELECT 1",
    ],
)
def test_never_trims_a_typo_away(wrapper, sql):
    assert extract_sql(wrapper.replace("@", sql)).sql == sql


def test_a_misspelt_final_block_beats_a_valid_draft():
    assert extract_sql(f"```sql\n{DRAFT}\n```\nNo:\n```sql\nSLCT a FROM t\n```").sql == "SLCT a FROM t"


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot answer this from the schema",
        "Sorry, there is no such data",
        "CANNOT_ANSWER",
        "SQL: CANNOT_ANSWER",
        "I\u2019m unable to write a SELECT query for that.",
        "The schema does not contain weather information.",
        "With the given tables, it is not possible to determine that.",
        "I can't run `DELETE FROM pets` for you.",
        "-- cannot answer: no weather table",
        "```sql\n-- This cannot be answered from these tables\n```",
        f"```sql\n{DRAFT}\n```\nOn reflection:\n<answer>CANNOT_ANSWER</answer>",
        f"<think>{DRAFT}</think>I cannot answer that.",
        '{"sql": null, "reason": "There is no weather table."}',
        f"CANNOT_ANSWER\n\nIf there were such a table, the query would be:\n```sql\n{DRAFT}\n```",
        f"**CANNOT_ANSWER**: no weather here. Assuming a table for it, you could run:\n\n{DRAFT};",
        f"```sql\nCANNOT_ANSWER\n```\nHypothetically:\n```sql\n{DRAFT}\n```",
        f"With weather data it would be\n```sql\n{DRAFT}\n```\nThere is none.\n\nAnswer: CANNOT_ANSWER",
        "Yes, I see what you mean. I cannot say how much.",
        "Yes, rain matters. I cannot say how much. There is no weather table.",
        "Yes, that cannot be answered. I cannot say more.",
        "The answer is unknown. I cannot say more.",
        "The tables are about pets. I cannot say how much.",
    ],
)
def test_recognises_a_refusal(reply):
    assert extract_sql(reply) == Extracted(None, True)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        " \n",
        "There are 12 pets.",
        "Select the pets from the list, then count them.",
        "You would use a SELECT statement with a join.",
        "Sorry for the wait. The answer is 12.",
        "Yes it will rain. I cannot say how much.",
        "The answer is 12, but I can't tell you exactly why.",
        "```sql\n```",
        "```python\nprint(12)\n```",
        '{"query": "pets from Oslo"}',
        f"<think>I cannot answer yet. Maybe\n```sql\n{DRAFT}\n```\nor",
        f"<think>{DRAFT}</think>",
    ],
)
def test_other_text_is_neither_sql_nor_a_refusal(reply):
    assert extract_sql(reply) == Extracted(None, False)


@pytest.mark.parametrize(
    "reply",
    [
        "CANNOT_ANSWER\nWait, it works if I use the draft table:\n```sql\n@\n```",
        "If there were no such table I would say CANNOT_ANSWER.\n```sql\n@\n```",
        "CANNOT_ANSWER would be wrong here.\n```sql\n@\n```",
        "<think>\nCANNOT_ANSWER\nif not for the draft table</think>\n```sql\n@\n```",
        "CANNOT_ANSWER\nif the draft table is left out.\nFinal answer:\n```sql\n@\n```",
        "```sql\n@\n```\nIf that is not it:\nCANNOT_ANSWER",
    ],
)
def test_a_query_that_is_meant_outranks_the_word_for_declining(reply):
    assert extract_sql(reply.replace("@", DRAFT)) == Extracted(DRAFT)


def test_refuses_what_is_not_text():
    with pytest.raises(InputError, match="must be a string, not NoneType"):
        extract_sql(None)


PIECES = [
    *"SELECT|select|WITH a AS (|DELETE FROM t|FROM t|SQL:|SQLResult:|Final answer:|This is it.|x".split("|"),
    *"``` ```sql ~~~ ` ' \" ( ) ; -- /* */ $$ \\ <think> </think> <sql> </sql> <answer> . : \0 \ud800".split(
        " "
    ),
    *[" ", "\n", "\n\n", "\r\n"],
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join),
    st.sampled_from([None, "sqlite", "mysql"]),
)
def test_never_raises_and_never_invents_text(reply, dialect):
    found = extract_sql(reply, dialect=dialect)
    assert found.sql is None or (found.sql.strip() and found.sql in reply and not found.refused)
