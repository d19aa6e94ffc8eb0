"""Reads a tables.json and [db_id, sql] pairs. An answer is stopped if sqlsure reports an error."""

import json
import sys
import time

from sqlglot.errors import SqlglotError
from sqlsure import SemanticModel, check


def model_of(database: dict) -> SemanticModel:
    """Primary keys as the grain, foreign keys as joins, and every other number as an additive measure."""
    names = [name.lower() for name in database["table_names_original"]]
    columns = [(names[table], name.lower()) for table, name in database["column_names_original"]]
    keys = [n for key in database["primary_keys"] for n in (key if isinstance(key, list) else [key])]
    tables: dict[str, dict] = {name: {"grain": [], "measures": {}} for name in names}
    for n, ((table, column), kind) in enumerate(zip(columns, database["column_types"], strict=True)):
        if n in keys:
            tables[table]["grain"].append(column)
        elif kind in ("number", "integer", "real"):
            tables[table]["measures"][column] = "additive"
    joins: dict[tuple[str, str], dict] = {}
    for child, parent in database["foreign_keys"]:
        (left, column), (right, key) = columns[child], columns[parent]
        cardinality = "one_to_one" if tables[left]["grain"] == [column] else "many_to_one"
        join = {"left": left, "right": right, "cardinality": cardinality, "keys": []}
        joins.setdefault((left, right), join)["keys"].append([column, key])
    return SemanticModel.from_dict({"tables": tables, "joins": list(joins.values())})


def is_stopped(sql: str, model: SemanticModel) -> bool:
    try:
        return any(violation.severity == "error" for violation in check(sql, model, "sqlite"))
    except SqlglotError:
        return False


def main() -> None:
    work = json.load(sys.stdin)
    models = {database["db_id"]: model_of(database) for database in work["tables"]}
    start = time.perf_counter()
    stopped = [is_stopped(sql, models[db_id]) for db_id, sql in work["queries"]]
    json.dump({"seconds": time.perf_counter() - start, "answers": stopped}, sys.stdout)


if __name__ == "__main__":
    main()
