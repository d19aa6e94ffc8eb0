"""The facts that dbt's tests and contracts declare."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

from sqlglot import exp

from sqlverdict.errors import QueryError
from sqlverdict.schema.dbt.artifacts import Constraint, Manifest, Node
from sqlverdict.schema.draft import Draft, Key, KeyPart
from sqlverdict.schema.model import Column, ForeignKey, Kind
from sqlverdict.sql.dialects import quote_name, quote_text
from sqlverdict.sql.query import Query

_CALL = re.compile(r"""\b(ref|source)\(\s*['"]([^'"]+)['"](?:\s*,\s*['"]([^'"]+)['"])?""")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_FAILS_ON_ONE_ROW = ("!=0", "<>0", ">0", ">=1")
_PLAIN = (exp.Predicate, exp.Connector, exp.Unary, exp.Identifier, exp.Literal, exp.Boolean, exp.Null)


def declare(manifest: Manifest, drafts: Mapping[str, Draft], dialect: str) -> None:
    """Add to each draft what is declared of it. `drafts` are by unique id."""
    for id, node in manifest.data.items():
        # dbt applies constraints only under a contract, and only to tables.
        if id in drafts and node.has_contract and node.config.get("materialized") != "view":
            for constraint in _constraints(node):
                _apply_constraint(
                    constraint, drafts[id], _parent(manifest, node, constraint.to, drafts), dialect
                )
    for test in manifest.nodes.values():
        if _is_binding(test) and (id := subject(manifest, test) or "") in drafts:
            _apply_test(manifest, test, drafts[id], drafts, dialect)


def subject(manifest: Manifest, test: Node) -> str | None:
    """A test on a source has no attached node."""
    if test.test_metadata is None:
        return None
    return test.attached_node or _named(manifest, test, test.test_metadata.kwargs.get("model"))


def tested_columns(test: Node) -> list[str]:
    arguments = test.test_metadata.kwargs if test.test_metadata else {}
    names = arguments.get("combination_of_columns") or [arguments.get("column_name") or test.column_name]
    return [unquoted(name) for name in names if isinstance(name, str)] if isinstance(names, list) else []


def unquoted(name: str) -> str:
    return name.strip().strip('"`[]')


def _is_binding(test: Node) -> bool:
    """Does a single offending row fail the build?"""
    config = test.config
    return (
        test.test_metadata is not None
        and config.get("enabled", True)
        and str(config.get("severity", "error")).lower() == "error"
        and config.get("limit") != 0
        and str(config.get("error_if", "!=0")).replace(" ", "") in _FAILS_ON_ONE_ROW
        and str(config.get("fail_calc", "count(*)")).replace(" ", "").lower() == "count(*)"
    )


def _apply_test(
    manifest: Manifest, test: Node, draft: Draft, drafts: Mapping[str, Draft], dialect: str
) -> None:
    assert test.test_metadata is not None
    arguments, names = test.test_metadata.kwargs, tested_columns(test)
    columns = [draft.columns[at] for name in names if name and (at := draft.position(name)) is not None]
    if not columns or len(columns) != len(names):  # such as a test on an expression
        return
    where = str(test.config.get("where") or "").strip() or None
    if where and not _is_plain(where, draft, dialect):
        return
    quoted, unless = quote_name(columns[0].name, dialect), f"NOT ({where}) OR " if where else ""
    match test.test_metadata.namespace or "dbt", test.test_metadata.name:
        case "dbt", "unique":
            draft.keys.append(replace(Key.of(names, dialect), where=where))
        case "dbt", "not_null" if where:
            draft.checks.append(f"{unless}{quoted} IS NOT NULL")
        case "dbt", "not_null":
            _require(draft, names)
        case "dbt", "accepted_values":
            if listed := _literals(
                arguments.get("values"), arguments.get("quote", True), columns[0], dialect
            ):
                draft.checks.append(f"{unless}{quoted} IN ({', '.join(listed)})")
        case "dbt", "relationships" if not where:
            parent = _parent(manifest, test, arguments.get("to"), drafts)
            _link(draft, names, parent, [unquoted(str(arguments.get("field")))])
        case "dbt_utils", "unique_combination_of_columns":
            draft.keys += [replace(key, where=where) for key in _combination(columns, dialect)]


def _is_plain(condition: str, draft: Draft, dialect: str) -> bool:
    """Does it only compare the table's own columns and constants? A clock or a subquery makes no fact."""
    try:
        tree = Query(f"SELECT ({condition})", dialect).tree
    except QueryError:
        return False
    return tree is not None and all(
        not node.table and draft.position(node.name) is not None
        if isinstance(node, exp.Column)
        else isinstance(node, _PLAIN)
        for node in islice(tree.walk(), 1, None)
    )


def _constraints(node: Node) -> Iterator[Constraint]:
    yield from node.constraints
    for column in node.columns.values():
        yield from (each.model_copy(update={"columns": [column.name]}) for each in column.constraints)


def _apply_constraint(constraint: Constraint, draft: Draft, parent: Draft | None, dialect: str) -> None:
    names = list(map(unquoted, constraint.columns))
    if constraint.type == "check" and constraint.expression:
        draft.checks.append(constraint.expression)
    elif not names or any(draft.position(name) is None for name in names):
        return
    elif constraint.type == "not_null":
        _require(draft, names)
    elif constraint.type in ("unique", "primary_key"):
        draft.keys.append(Key.of(names, dialect, is_primary=constraint.type == "primary_key"))
    elif constraint.type == "foreign_key":
        _link(draft, names, parent, list(map(unquoted, constraint.to_columns)))


def _require(draft: Draft, names: list[str]) -> None:
    for at in map(draft.position, names):
        if at is not None:
            draft.columns[at] = replace(draft.columns[at], nullable=False)


def _link(child: Draft, names: list[str], parent: Draft | None, parent_names: list[str]) -> None:
    if parent is not None:
        child.foreign_keys.append(
            ForeignKey(
                columns=tuple(names),
                parent=parent.name,
                parent_columns=tuple(parent_names),
                parent_namespace=parent.namespace,
            )
        )


def _combination(columns: list[Column], dialect: str) -> list[Key]:
    """This test groups its rows, so unlike `unique` it takes two NULLs for equal."""
    key = Key.of((column.name for column in columns), dialect)
    if dialect != "duckdb":
        return [replace(key, nulls_are_equal=dialect == "postgres")]
    return [key, Key(tuple(KeyPart(f"CAST([{part.text}] AS VARCHAR)") for part in key.parts))]


def _literals(values: object, is_quoted: object, column: Column, dialect: str) -> list[str]:
    """Empty unless every value is a constant."""
    literals = []
    for text in map(str, values if isinstance(values, list) else ()):
        is_truth = text.lower() in ("true", "false") and (column.kind is Kind.BOOLEAN or not is_quoted)
        if is_truth or (_NUMBER.fullmatch(text) and (column.kind.is_number or not is_quoted)):
            literals.append(text.upper())
        elif "{{" not in text and (is_quoted or re.fullmatch(r"'[^']*'", text)):
            # dbt pastes the value between quotes, so its author has already escaped it.
            inner = text if is_quoted else text[1:-1]
            literals.append(quote_text(inner.replace("''", "'").replace("\\'", "'"), dialect))
        else:
            return []
    return literals


def _parent(manifest: Manifest, node: Node, text: object, drafts: Mapping[str, Draft]) -> Draft | None:
    return drafts.get(_named(manifest, node, text) or "")


def _named(manifest: Manifest, node: Node, text: object) -> str | None:
    """The dependency that a ref() or source() names. Compiling turns some into a relation's name."""
    candidates = [manifest.data[id] for id in node.depends_on.nodes if id in manifest.data]
    call = _CALL.search(str(text))
    if call is None:
        found = [each for each in candidates if text and each.relation_name == text]
    elif call[1] == "source":
        found = [each for each in candidates if (each.source_name, each.name) == (call[2], call[3])]
    else:
        found = [
            each for each in candidates if each.source_name is None and each.name == (call[3] or call[2])
        ]
    return found[0].unique_id if len(found) == 1 else None
