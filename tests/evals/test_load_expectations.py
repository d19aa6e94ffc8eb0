from decimal import Decimal

import pytest

from sqlverdict.cases.numbers import parse_number
from sqlverdict.errors import InputError
from sqlverdict.evals.loaders import load_predictions, load_suite
from sqlverdict.evals.selection import select_cases
from tests.evals.suites import case, suite_of

CASE = "cases:\n  - question: Why?\n    expect:"


@pytest.fixture
def load(tmp_path):
    def load_text(text):
        (tmp_path / "suite.yaml").write_text(text, encoding="utf-8")
        return load_suite(tmp_path / "suite.yaml")

    return load_text


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("42,350.00", "42350"),
        ("1,234,567", "1234567"),
        ("1.234", "1.234"),
        ("-$5.50", "-5.5"),
        ("\u22122e3", "-2000"),
        (".5", "0.5"),
    ],
)
def test_numbers_as_typed(typed, number):
    assert parse_number(typed) == Decimal(number)


@pytest.mark.parametrize(
    "typed", ["1,234", "1,5", "0,123", "42.350,00", "1.234.567", "1 000", "12%", "1k", "nan", "", "(5)"]
)
def test_a_doubtful_number_is_refused_with_its_line(load, typed):
    with pytest.raises(InputError, match=r"suite\.yaml, line 5: `value`: .*Write"):
        load(f'{CASE}\n      type: number\n      value: "{typed}"')


def test_quotes_decide_what_is_text_in_rows(load):
    expect = load(CASE + " {rows: [[1, '1', 007, 2.50, true, 'true', null, no, 2024-03-01]]}").cases[0].expect
    (row,) = expect.rows
    assert row == (1, "1", "007", Decimal("2.5"), True, "true", None, "no", "2024-03-01")
    assert [type(cell) for cell in row[:4]] == [int, str, str, Decimal]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" {type: numbr, value: 1}", "line 3: unknown type 'numbr'. Did you mean `number`"),
        (" {type: cannot-answer}", "Did you mean `cannot_answer`"),
        ("\n      type: number\n      valeu: 1", "line 5: unknown key 'valeu'. Did you mean `value`"),
        (" {type: number, operator: '='}", "Did you mean `op`"),
        (" {type: number, value: 42,350.00}", "unknown key '350.00'.*comma.*quotes"),
        ("\n      type: number\n      op: ~\n      value: 1", "line 5: .*Put `op` in quotes"),
        ("\n      type: number\n      op: >\n      value: 1", "line 5: .*Put `op` in quotes"),
        (" {type: number, op: '!=', value: 1}", "`op` must be one of = ~ < > <= >="),
        (" {type: number}", "needs a `value` or a `query`"),
        (" {type: string, value: a, query: SELECT 1}", "Keep one"),
        (" {type: number, value: 1, rel_tol: 0.1}", 'goes only with op: "~"'),
        (" {type: number, op: '~', value: 1, rel_tol: 5}", "such as 0.05 or 5%"),
        (" {type: number, op: '~', value: 1, abs_tol: -1}", "zero or above"),
        (" {type: string, op: '~', value: a, abs_tol: 1}", "a string expectation has no `abs_tol`"),
        (" {type: binary, value: true}", "a binary expectation has no `value`"),
        (" {type: rows}", "needs `rows`"),
        (" {rows: [[1, 2], [3]]}", "row 2 has 1 value"),
        (" {rows: [{a: 1}, {b: 2}]}", "row 2 has the columns b"),
        (" {rows: [1], ordered: maybe}", "true or false"),
        ("\n      rows:\n        - 1,234", "could be 1234 or 1.234"),
        (" binary", "line 3: `expect` must be keys with values"),
        (" {type: binary}\n    reference: SELECT 1", "each say what is right"),
        (
            " {type: binary}\n  - {sql: SELECT 1, expect: {type: cannot_answer}}",
            "line 4: .*needs a `question`",
        ),
        (" {type: binary}\n  - expect: {type: binary}", "line 4: case '1' has nothing to test"),
        (" {type: binary}\n  - saved: revenu\nquestions: {revenue: {}}", "line 4: .*Did you mean `revenue`"),
        (" {type: binary}\ntabels: [a]", "line 4: .*Did you mean `tables`"),
    ],
)
def test_a_mistake_names_its_line_and_the_nearest_key(load, text, message):
    with pytest.raises(InputError, match=message):
        load(CASE + text)


def test_a_saved_question_alone_is_held_against_its_sql_and_tables_are_inherited(load):
    first, second = load("""
tables: a, b
questions: {q: {question: Why, sql: SELECT 1}}
cases: [{saved: q}, {saved: q, tables: [c], expect: {type: cannot_answer}}]
""").cases
    assert (first.question, first.references, first.sql, first.tables) == (
        "Why",
        ("SELECT 1",),
        None,
        ("a", "b"),
    )
    assert (second.sql, second.tables) == (None, ("c",))


def test_predictions_by_id_may_leave_out_inline_sql(load, tmp_path):
    suite = load(
        "cases: [{id: a, sql: SELECT 1, expect: &any {type: binary}}, {id: b, question: Why, expect: *any}]"
    )
    (tmp_path / "answers.json").write_text('{"b": "SELECT 2"}')
    assert load_predictions(tmp_path / "answers.json", suite) == ["SELECT 1", "SELECT 2"]


TAGGED = suite_of(case("sum-1", tags=("smoke",)), case("sum-2", tags=("smoke", "slow")), case("a,[b]"))


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({"ids": ["sum-*"]}, "sum-1 sum-2"),
        ({"ids": ["a,[b]", "sum-2, sum-1"]}, "sum-1 sum-2 a,[b]"),
        ({"tags": ["smoke"], "skip_tags": ["slow"]}, "sum-1"),
        ({"tags": ["slow", "smoke"], "ids": ["*2"]}, "sum-2"),
    ],
)
def test_filters(filters, ids):
    assert [each.id for each in select_cases(TAGGED, **filters).cases] == ids.split()


@pytest.mark.parametrize(
    ("filters", "message"),
    [({"tags": ["smoek"]}, "Did you mean 'smoke'"), ({"ids": ["sum-1"], "tags": ["slow"]}, "no case passes")],
)
def test_a_filter_that_matches_nothing_is_an_error(filters, message):
    with pytest.raises(InputError, match=message):
        select_cases(TAGGED, **filters)
