"""What the search learns from one query before it generates anything."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from sqlglot.tokens import TokenType

from sqlverdict.equivalence.search.guide import literal_value, read_pattern
from sqlverdict.equivalence.search.pattern import AllOf, Atom, Pattern, Sometimes
from sqlverdict.equivalence.search.terms import Call, Cell, Const
from sqlverdict.facts.sampling import table_sql
from sqlverdict.names.resolve import resolve
from sqlverdict.names.scopes import Resolved, SourceColumn
from sqlverdict.schema import Schema, Table
from sqlverdict.sql.query import Query

# A witness must hold whenever it is replayed, so it has to hold at all of these, and now.
INSTANTS = (
    datetime(2026, 6, 15, 12, 30),
    datetime(2027, 1, 1),
    datetime(2028, 12, 31, 23, 59, 59),
    datetime(2032, 2, 29, 6, 10),
    datetime(2041, 9, 7, 18, 45),
)
_MAX_GUESSES = 120


@dataclass(frozen=True, slots=True)
class Reading:
    resolved: Resolved
    pattern: Pattern
    used: dict[Table, set[int]]
    """The columns that may affect the result."""


def read_query(query: Query, schema: Schema) -> Reading:
    query = query.at_instant(INSTANTS[0])
    resolved = resolve_or_list(query, schema)
    pattern = read_pattern(resolved)
    if resolved.query is not query:
        _guess_conditions(pattern, query)
    return Reading(resolved, pattern, _used_columns(resolved))


def resolve_or_list(query: Query, schema: Schema) -> Resolved:
    """If the query cannot be parsed, this resolves a SELECT * of each table that it names instead."""
    resolved = resolve(query, schema)
    if resolved is None:
        names = {token.text.lower() for token in query.tokens}
        named = [table for table in schema.tables if table.name.lower() in names]
        listed = ", ".join(f"{table_sql(table, query.dialect)} AS t{n}" for n, table in enumerate(named))
        resolved = resolve(Query(f"SELECT * FROM {listed}" if named else "SELECT 1", query.dialect), schema)
    assert resolved is not None
    return resolved


def _used_columns(resolved: Resolved) -> dict[Table, set[int]]:
    scopes = resolved.scopes.values()
    if resolved.unresolved or not all(scope.is_plain and scope.outputs is not None for scope in scopes):
        return {table: set(range(len(table.columns))) for table in resolved.tables}
    used: dict[Table, set[int]] = {table: set() for table in resolved.tables}
    stars = (output.value for scope in scopes for output in scope.outputs or ())
    merged = (column for scope in scopes for pair in scope.using for column in pair)
    for column in (*resolved.bindings.values(), *stars, *merged):
        if isinstance(column, SourceColumn) and column.source.table in used and column.position is not None:
            used[column.source.table].add(column.position)
    return used


def _guess_conditions(pattern: Pattern, query: Query) -> None:
    """With tokens alone to go on, a literal may belong to any column that is named."""
    names = {token.text.lower() for token in query.tokens}
    literals = [
        token.text if token.token_type is TokenType.STRING else literal_value(token.text)
        for token in query.tokens
        if token.token_type in (TokenType.STRING, TokenType.NUMBER)
    ]
    pattern.counts += [value for value in literals if type(value) is int]
    guesses = [
        Call("=", (Cell(slot, position), Const(value)))
        for slot, table in enumerate(pattern.slots)
        for position, column in enumerate(table.columns)
        if column.name.lower() in names and column.generated is None
        for value in dict.fromkeys(literals)
    ][:_MAX_GUESSES]
    atoms = [Sometimes(0.5 / len(literals), Atom(len(pattern.atoms) + n)) for n in range(len(guesses))]
    pattern.atoms += guesses
    pattern.condition = AllOf((pattern.condition, *atoms))
