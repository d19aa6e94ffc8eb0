import json
import subprocess
import sys

import pytest

from sqlverdict.cases import Case
from sqlverdict.errors import InputError
from sqlverdict.evals.loaders import load_suite

CASES = "cases:\n  - reference: SELECT 1\n"


@pytest.fixture
def load(tmp_path):
    def load(content, name="suite.yaml"):
        text = content if isinstance(content, str) else json.dumps(content, indent="\t")
        (tmp_path / name).write_text(text, encoding="utf-8")
        return load_suite(tmp_path / name)

    return load


def test_spider_records(load):
    row = {
        "db_id": "zoo",
        "query": "SELECT 1",
        "query_toks": ["SELECT"],
        "question": "One?",
        "sql": {"from": {}},
    }
    assert load([row, row], "dev.json").cases == tuple(
        Case(id=key, question="One?", references=("SELECT 1",), db_id="zoo") for key in "01"
    )
    assert load("query,sql\nSELECT 1,{'from': {}}", "dev.csv").cases[0].sql is None


def test_bird_records(load):
    row = {"question_id": 7, "db_id": "zoo", "evidence": "A hint", "SQL": "SELECT 1", "difficulty": "simple"}
    assert load([row], "dev.json").cases == (
        Case(id="7", references=("SELECT 1",), db_id="zoo", context="A hint", category="simple"),
    )


def test_gold_lines(load):
    assert load("SELECT\t1\tzoo\n\nSELECT 2\tfarm \n", "dev.sql").cases == (
        Case(id="0", references=("SELECT\t1",), db_id="zoo"),
        Case(id="1", references=("SELECT 2",), db_id="farm"),
    )


@pytest.mark.parametrize(
    "header", ["reference,sql", "Gold SQL,predicted_sql", "query,candidate", "SQL,prediction"]
)
def test_stored_candidates(load, header):
    cases = load(f"{header}\nSELECT 1,SELECT 2\nSELECT 3,\n,SELECT 4\n", "cases.csv").cases
    assert [(case.references, case.sql) for case in cases] == [
        (("SELECT 1",), "SELECT 2"),
        (("SELECT 3",), ""),
        ((), "SELECT 4"),
    ]


def test_a_column_outranks_its_looser_names(load):
    (case,) = load(
        'question_id,id,difficulty,category,sql,tags\n5,a,hard,joins,SELECT 1,"x, y"', "c.csv"
    ).cases
    assert case == Case(id="a", references=("SELECT 1",), category="joins", tags=("x", "y"))


def test_lists_in_json(load):
    (case,) = load([{"reference": ["SELECT 1", "SELECT 1.0"], "tags": ["x", 2]}], "c.json").cases
    assert (case.references, case.tags) == (("SELECT 1", "SELECT 1.0"), ("x", "2"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", "id,sql\na,x\nb,x\na,x", "line 4: the id 'a' is also on line 2"),
        ("c.csv", "id,sql\na,x\n,x", "line 3: the id is missing"),
        ("c.csv", "question,answer\na,b", "no reference column.*gold_sql"),
        ("c.csv", "query,gold_sql\na,b", "both mean reference"),
        ("c.csv", "question,reference\n", "no cases"),
        ("c.json", [], "no cases"),
        ("c.json", [{"sql": {"from": 1}}], "a reference must be SQL text"),
        ("c.json", {"version": 1, "cases": [{"sql": "SELECT 1", "expect": {}}]}, "needs a `type`"),
        ("c.sql", "SELECT a\n\tFROM t", "line 1: 'SELECT a' does not end in a tab and a db_id"),
    ],
)
def test_bad_record_files(load, name, content, message):
    with pytest.raises(InputError, match=message):
        load(content, name)


def test_the_suite_format(load, tmp_path):
    suite = load("""
version: 1
db: data/zoo.duckdb  # beside this file
context: Ages are in years.
questions:
  count: {question: "How many pets?", sql: SELECT COUNT(*) FROM pets}
cases:
  - &first
    id: 007
    question: Who is oldest?
    reference: |
      -- by age
      SELECT name FROM pets
    db_id: zoo
    category: no
    tags: [sort, 1.10]
  - id: no
    saved: count
    reference: [SELECT 1, SELECT 2]
    tags: one
  - {<<: *first, id: 1.10, sql: SELECT 3}
  - {id: null, gold_sql: SELECT 4, question: null}
""")
    shared = {
        "question": "Who is oldest?",
        "references": ("-- by age\nSELECT name FROM pets\n",),
        "db_id": "zoo",
        "category": "no",
        "tags": ("sort", "1.10"),
    }
    assert (suite.db, suite.context) == (str(tmp_path / "data/zoo.duckdb"), "Ages are in years.")
    assert suite.cases == (
        Case(id="007", **shared),
        Case(
            id="no",
            question="How many pets?",
            references=("SELECT 1", "SELECT 2"),
            sql="SELECT COUNT(*) FROM pets",
            saved="count",
            tags=("one",),
        ),
        Case(id="1.10", sql="SELECT 3", **shared),
        Case(id="null", references=("SELECT 4",)),
    )


def test_the_suite_format_as_json(load, tmp_path):
    suite = load({"db": "zoo.db", "cases": [{"reference": "SELECT '\U0001f415'"}]}, "suite.json")
    assert suite.db == str(tmp_path / "zoo.db")
    assert suite.cases == (Case(id="0", references=("SELECT '\U0001f415'",)),)


def test_a_password_comes_from_the_environment(load, monkeypatch):
    text = "db: postgresql://me:${ZOO_PASSWORD}@db/zoo\n" + CASES
    monkeypatch.setenv("ZOO_PASSWORD", "hunter2")
    assert load(text).db == "postgresql://me:hunter2@db/zoo"
    assert "hunter2" not in repr(load(text))
    monkeypatch.delenv("ZOO_PASSWORD")
    with pytest.raises(InputError, match=r"line 1: .*ZOO_PASSWORD, which is not set"):
        load(text)


def test_folded_sql_is_fine_without_comments(load):
    suite = load("cases:\n  - reference: SELECT '--'\n      FROM t  # a remark\n")
    assert suite.cases[0].references == ("SELECT '--' FROM t",)


ALIAS_BOMB = "k0: &k0 [x, x]\n" + "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 2\nnew_key: 1\n" + CASES, "line 1: the suite has version 2.*Upgrade"),
        ("version: one\n" + CASES, "`version` must be 1"),
        ("tables: []\n" + CASES, "line 1: `tables` is empty"),
        (
            "cases:\n  - id: a\n    refrence: x",
            r"suite\.yaml, line 3: unknown key 'refrence'. Did you mean `reference`",
        ),
        (CASES + "    difficulty: easy", "Did you mean `category`"),
        (CASES + "    gold_sql: x", "line 3: `gold_sql` means `reference`"),
        ("contxt: x\n" + CASES, "Did you mean `context`"),
        ("questions:\n  a:\n    sqll: x\n" + CASES, "line 3: .*Did you mean `sql`"),
        ("cases:\n  - {reference: SELECT a, b FROM t}", "unknown key 'b FROM t'.*comma"),
        (CASES + "    reference: SELECT 2", "line 3: the key 'reference' is also on line 2"),
        (CASES + "    question: [a]", "line 3: `question` must be text, not a list"),
        (CASES + "    saved: other", "line 3: 'other' is not in `questions`"),
        ("questions: {a: {sql: x}}\n" + CASES + "    saved: a\n    sql: y", "each give a candidate"),
        ("cases:\n  - sql: SELECT 1", "line 2: case '0' has no `reference`"),
        ("cases:\n  - SELECT 1", "line 2: each entry of `cases` must be keys with values"),
        ("cases:\n- {id: a, reference: x}\n- {id: a, reference: x}", "line 3: the id 'a' is also on line 2"),
        ("cases:\n  - reference: SELECT a -- all\n      FROM t", "line 2: YAML joins these lines"),
        ("cases:\n  - reference: >\n      -- all\n      SELECT 1\n", "YAML joins these lines"),
        ("cases:\n  - reference: SELECT 'room #4'", "line 2: YAML reads ' #' as a comment"),
        ("cases:\n\t- reference: x", "line 2: this is not valid YAML"),
        ("db: !!python/name:os.getcwd ''", "tag .* is not supported"),
        (CASES + "---\n" + CASES, "line 4: a second YAML document"),
        ("- reference: x", "under `cases:`"),
        ("", "no cases"),
        ("cases: &loop [*loop]", "alias"),
        (ALIAS_BOMB, "aliases expand to more than"),
        ("cases: " + "[" * 5_000, "nests more than"),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_suites(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_json_loads_without_the_yaml_libraries(load):
    path = load([{"query": "SELECT 1"}], "dev.json").path
    code = (
        "import sys; from sqlverdict.evals.loaders import load_suite; load_suite(sys.argv[1]);"
        "print({'pydantic', 'ruamel.yaml', 'openpyxl'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True).strip() == "set()"
