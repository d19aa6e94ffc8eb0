import json

import pytest

from sqlverdict.errors import InputError
from sqlverdict.schema import ForeignKey, Kind, load_schemas, read_tables_json


def zoo(whole="integer", **changes):
    columns = [(0, "Id"), (0, "weight"), (1, "house"), (1, "door"), (2, "animal"), (2, "house"), (2, "door")]
    return {
        "db_id": "zoo",
        "table_names_original": ["animal", "cage", "stay", "sqlite_sequence"],
        "column_names_original": [[-1, "*"], *map(list, columns), [3, "seq"]],
        "column_types": ["text", whole, whole, "text", whole, whole, "text", whole, "text"],
        "primary_keys": [1, [3, 4]],
        "foreign_keys": [[5, 1], [7, 4], [6, 3], [5, 1]],
    } | changes


@pytest.mark.parametrize("primary_keys", [[1, [3, 4]], [1, 3, 4]])
def test_composite_keys(primary_keys):
    animal, cage, stay = read_tables_json([zoo(primary_keys=primary_keys)])["zoo"].tables
    assert (animal.primary_key, cage.primary_key) == (("Id",), ("house", "door"))
    assert stay.foreign_keys == (
        ForeignKey(columns=("animal",), parent="animal", parent_columns=("Id",)),
        ForeignKey(columns=("house", "door"), parent="cage", parent_columns=("house", "door")),
    )


@pytest.mark.parametrize(("whole", "claimed"), [("number", False), ("integer", True)])
def test_spiders_lone_key_columns_are_not_all_trusted(whole, claimed):
    animal, cage, stay = read_tables_json([zoo(whole, primary_keys=[1, 3, 5], foreign_keys=[[5, 1]])])[
        "zoo"
    ].tables
    assert (animal.primary_key, bool(cage.primary_key), bool(stay.primary_key)) == (("Id",), claimed, claimed)
    assert not stay.column("animal").nullable
    assert [column.kind for column in animal.columns] == [
        Kind.INTEGER,
        Kind.INTEGER if claimed else Kind.DECIMAL,
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "expected a list"),
        ([{"db_id": "zoo", "question": "Why?"}], "zoo has no 'table_names_original'"),
        ([zoo(primary_keys=[99])], "missing entry 99"),
        ([zoo(column_types=["text"])], "9 columns and 1 types"),
        ([zoo(foreign_keys=[1])], "not laid out"),
        ([zoo(), zoo()], "listed twice"),
    ],
)
def test_bad_data_is_named(data, message):
    with pytest.raises(InputError, match=message):
        read_tables_json(data)


def test_a_file_of_either_sort_loads(tmp_path):
    path = tmp_path / "schema"
    path.write_text(json.dumps([zoo()]), encoding="utf-16")
    assert load_schemas(path, None)["zoo"].dialect == "sqlite"
    path.write_text("CREATE TABLE t (a int);\r\n", encoding="utf-8-sig")
    assert load_schemas(path, "postgresql").dialect == "postgres"


@pytest.mark.parametrize("text", ["[\n{,}]", "--\nCREATE TABLE t (a"])
def test_an_error_in_a_file_has_its_place(tmp_path, text):
    (tmp_path / "schema").write_text(text)
    with pytest.raises(InputError, match="schema, line 2: "):
        load_schemas(tmp_path / "schema", "sqlite")
