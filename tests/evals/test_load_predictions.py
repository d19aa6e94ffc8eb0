import json
from pathlib import Path

import openpyxl
import pytest

from sqlverdict.cases import Case, Suite
from sqlverdict.errors import InputError
from sqlverdict.evals.loaders import load_predictions


def suite_of(ids="abc", db_ids=("zoo", "zoo", "farm")):
    cases = (
        Case(id=key, question=f"Why {key}?", references=(f"SELECT '{key}'",), db_id=db_id)
        for key, db_id in zip(ids, db_ids, strict=True)
    )
    return Suite(path=Path("cases.json"), cases=tuple(cases))


SUITE = suite_of()


def bird(sql, db_id):
    return f"{sql}\t----- bird -----\t{db_id}"


@pytest.fixture
def load(tmp_path):
    def load(name, content, suite=SUITE):
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (tmp_path / name).write_bytes(text.encode())
        return load_predictions(tmp_path / name, suite)

    return load


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.txt", "A\nB\nC"),
        ("p.txt", "\ufeffA\r\nB\r\nC\r\n\r\n \r\n"),
        ("p.sql", "A\tzoo\nB\tzoo\nC\tfarm\n"),
        ("p.txt", ["A", "B", "C"]),
        ("p.json", {"predictions": ["A", "B", "C"]}),
        ("p.json", {"0": bird("A", "zoo"), "2": bird("C", "farm"), "1": bird("B", "zoo")}),
        ("p.json", {"c": "C", "a": "A", "b": "B"}),
        ("p.json", {"model": "m", "results": [{"sql": sql, "response": "In words"} for sql in "ABC"]}),
        ("p.jsonl", '"A"\n"B"\n"C"\n'),
        ("p.jsonl", '{"sql": "A"}\n\n{"sql": "B"}\n\n{"sql": "C"}\n'),
        ("p.jsonl", '{"id": "c", "pred": "C"}\n{"id": "b", "pred": "B"}\n{"id": "a", "pred": "A"}\n'),
        ("p.csv", "prediction\nA\nB\nC\n\n"),
        ("p.csv", "Question;SQL;Predicted SQL\nwhy a;x;A\n;;\nWhy  b?;x;B\nWhy c?;x;C\n"),
        ("p.tsv", "id\tsql\nb\tB\n\na\tA\nc\tC\n"),
    ],
)
def test_every_format(load, name, content):
    assert load(name, content) == ["A", "B", "C"]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("p.txt", "\nB\nC\n", ["", "B", "C"]),
        ("p.txt", "A\n \nC\n\n\n", ["A", "", "C"]),
        ("p.txt", "A\nB\n\n", ["A", "B", ""]),
        ("p.txt", "A\n\tzoo\nC\n", ["A", "", "C"]),
        ("p.csv", "sql\nA\n\nC\n", ["A", "", "C"]),
        ("p.csv", 'sql\nA\nB\n""\n', ["A", "B", ""]),
        ("p.csv", "id,sql\na,A\nb,\nc,C\n", ["A", "", "C"]),
        ("p.jsonl", '{"sql": "A"}\n\n{"sql": "C"}\n', ["A", "", "C"]),
        ("p.jsonl", '{"sql": "A"}\n{"error": "timeout"}\n{"sql": null}\n', ["A", "", ""]),
        ("p.json", {"0": 0, "1": None, "2": "C"}, ["", "", "C"]),
        ("p.json", ["A", None, bird("", "farm")], ["A", "", ""]),
    ],
)
def test_a_blank_is_an_empty_prediction(load, name, content, expected):
    assert load(name, content) == expected


def test_text_is_kept_as_written(load):
    lines = ["  SELECT 'a\u2028b\x0c' ; ", "SELECT *\tFROM\tzoo", "```sql SELECT\t1```"]
    assert load("p.txt", "\n".join(lines)) == lines
    replies = ["-- note\nSELECT 1", "Here:\n```sql\nSELECT 2\n```\n", "SELECT\t3"]
    assert load("p.json", replies) == replies


def test_workbook_with_numeric_ids(tmp_path):
    book = openpyxl.Workbook()
    for row in [["ID", "Prediction"], [2.0, "C"], [0, "A"], [1, None]]:
        book.active.append(row)
    book.save(tmp_path / "p.xlsx")
    assert load_predictions(tmp_path / "p.xlsx", suite_of("012")) == ["A", "", "C"]


def test_keys_that_could_be_positions_or_ids(load):
    shuffled = suite_of("201")
    by_position = {"0": bird("A", "zoo"), "1": bird("B", "zoo"), "2": bird("C", "farm")}
    by_id = {"2": bird("A", "zoo"), "0": bird("B", "zoo"), "1": bird("C", "farm")}
    assert load("p.json", by_position, shuffled) == load("p.json", by_id, shuffled) == ["A", "B", "C"]
    with pytest.raises(InputError, match="could be positions or ids"):
        load("p.json", {"0": "A", "1": "B", "2": "C"}, shuffled)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.txt", "A\nB\n", r"2 predictions and cases\.json has 3 cases"),
        ("p.txt", "", "0 predictions"),
        ("p.txt", "A\n\nB\nC\n", r"4 predictions.*3 cases.*1 blank.*line 2"),
        ("p.txt", "A\nB\n\n\n\n", "5 predictions.*3 blank"),
        ("p.csv", "sql\nA\n\nB\nC\n", "4 predictions.*line 3"),
        ("p.json", ["A", "B", "C", None], "4 predictions"),
        ("p.csv", "id,sql\na,A\nb,B\n", "2 predictions.*3 cases; no prediction has the id 'c'"),
        ("p.csv", "id,sql\na,A\nb,B\nd,D\n", "no case has the id 'd', first on line 4"),
        ("p.csv", "id,sql\na,A\nb,B\nb,B\n", "line 4: the id 'b' is also on line 3"),
        ("p.json", '{"0": "A",\n"0": "B", "2": "C"}', "line 2: the key '0' is also on line 1"),
        ("p.txt", "A\tzoo\nB\tfarm\nC\tfarm\n", "line 2: the db_id is 'farm', but case 'b' has 'zoo'"),
        ("p.json", [bird(sql, "zoo") for sql in "ABC"], "line 4: the db_id is 'zoo'"),
        ("p.csv", "question,sql\nWhy b?,B\nWhy a?,A\nWhy c?,C", "line 2: the question is 'Why b.*shifted"),
        ("p.csv", "id,gold_sql\na,A\nb,B\nc,C", "no prediction column"),
        ("p.json", [["A", "A2"], ["B"], ["C"]], "must be one text, not a list"),
        ("p.json", [{"sql": ["A", "A2"]}] * 3, "must be text, not a list"),
        ("p.json", [{"SQL": f"SELECT '{key}'", "llm_answer": "X"} for key in "abc"], "references themselves"),
    ],
)
def test_what_does_not_line_up_is_an_error(load, name, content, message):
    with pytest.raises(InputError, match=message):
        load(name, content)
