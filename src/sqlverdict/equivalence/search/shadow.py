"""Run generated rows on an engine without writing to it: each table is shadowed by a WITH clause."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from sqlglot import exp, transpile

from sqlverdict.engines import Result
from sqlverdict.equivalence.search.column_type import is_zoned
from sqlverdict.equivalence.search.layout import Database, Layout, Record
from sqlverdict.equivalence.search.literals import as_text
from sqlverdict.equivalence.search.sandbox import Sandbox
from sqlverdict.errors import QueryError
from sqlverdict.names.scopes import Resolved, Scope, SourceColumn
from sqlverdict.schema import Column, Kind, Table
from sqlverdict.sql.dialects import quote_name
from sqlverdict.sql.query import Query
from sqlverdict.sql.tokens import Edit

_PREFIX = "sqlverdict_"
_NUMBER = f"{_PREFIX}database"
_NUMBER_COLUMN = Column(name=_NUMBER, type="INTEGER", kind=Kind.INTEGER)


class ShadowSandbox(Sandbox):
    def __init__(
        self,
        layout: Layout,
        tables: list[Table],
        dialect: str,
        run: Callable[[str], Result],
        zone: str | None,
    ) -> None:
        super().__init__(layout, tables, dialect)
        self._run, self._zone = run, zone
        self.gains_from_batches = dialect == "duckdb"  # planning a query takes it far longer than running one
        self._names = {table: self.name_of(index) for index, table in enumerate(tables)}
        self._views: list[str] = []
        self._clauses = ""

    def name_of(self, index: int) -> str:
        return f"{_PREFIX}{index}"

    def prepare(self, query: Query, resolved: Resolved) -> Query:
        """Every table is renamed, since `public.orders` would read past a shadow of that name."""
        for view, inner in resolved.views.items():
            if view not in self._names:
                self._names[view] = f"{_PREFIX}view_{len(self._views)}"
                columns = ", ".join(quote_name(column.name, self.dialect) for column in view.columns)
                listed = f" ({columns})" if columns else ""
                self._views.append(f"{self._names[view]}{listed} AS ({self._renamed(inner).sql})")
        if resolved.query is query:
            return self._renamed(resolved)
        # The query could not be parsed, and `resolved` only lists the tables that it names.
        named = [source.table for source in resolved.root.sources if source.table]
        after_dots = {
            token.text.lower()
            for word, token in zip(query.words, query.tokens[1:], strict=False)
            if word == "."
        }
        if any(table.name.lower() in after_dots for table in named):
            raise QueryError("it could not be parsed, so its qualified table names cannot be replaced")
        aliases = (
            f"{quote_name(table.name, self.dialect)} AS (SELECT * FROM {self._names[table]})"
            for table in named
        )
        self._views += [alias for alias in aliases if alias not in self._views]
        return query

    def load(self, database: Database) -> None:
        shadows = [self._shadow(index, rows) for index, rows in enumerate(database)]
        self._clauses = ", ".join(shadows + self._views)

    def run(self, sql: str) -> Result:
        return self._run(self._with(self._clauses, sql))

    def run_on_each(self, sql: str, databases: list[Database]) -> list[Result]:
        """One statement for all: the query is joined laterally to the databases' numbers."""
        if not self.gains_from_batches:
            return super().run_on_each(sql, databases)
        clauses = []
        for index, layout in enumerate(self.layout.tables):
            rows = [[*row, number] for number, database in enumerate(databases) for row in database[index]]
            columns = ", ".join(quote_name(layout.table.columns[p].name, self.dialect) for p in layout.used)
            clauses.append(
                f"{self.name_of(index)} AS NOT MATERIALIZED (SELECT {columns} FROM "
                f"({self._rows(index, rows, is_numbered=True)}) WHERE {_NUMBER} = {_PREFIX}numbers.n)"
            )
        inner = self._with(", ".join(clauses + self._views), sql)
        found = self._run(f"SELECT * FROM range({len(databases)}) AS {_PREFIX}numbers (n), LATERAL ({inner})")
        results = [Result(found.columns[1:], []) for _ in databases]
        for row in found.rows:
            results[row[0]].rows.append(row[1:])
        return results

    def _with(self, clauses: str, sql: str) -> str:
        if not clauses:
            return sql
        if sql[:4].upper() != "WITH":
            return f"WITH {clauses} {sql}"
        query = Query(sql, self.dialect)
        opening = query.tokens[1 if query.words[1] == "RECURSIVE" else 0].end + 1
        return query.edited([(opening, opening, f" {clauses}, ")])

    def _shadow(self, index: int, rows: list[Record]) -> str:
        # Otherwise PostgreSQL folds a single row into the query, and fails on branches that would not run.
        materialized = "MATERIALIZED " * (self.dialect == "postgres")
        return f"{self.name_of(index)} AS {materialized}({self._rows(index, rows)})"

    def _rows(self, index: int, rows: list[Record], *, is_numbered: bool = False) -> str:
        """With `is_numbered`, each row ends in the number of its database."""
        table, layout = self.tables[index], self.layout.tables[index]
        stored, columns = list(layout.domains), [*table.columns, _NUMBER_COLUMN]
        used = [*layout.used, *[len(table.columns)] * is_numbered]
        stored += used[len(layout.used) :]
        if self.dialect in ("duckdb", "postgres"):
            values = [
                ", ".join([as_text(row[position], self.dialect) for position in stored]) for row in rows
            ]
            listed = "), (".join(values) or ", ".join(["NULL"] * len(stored))
            cells = {position: f"c{position}" for position in stored}
            for position, domain in layout.domains.items():
                if self._zone and is_zoned(domain.column) and is_zoned(columns[position]):
                    zone = as_text(self._zone, self.dialect)
                    cells[position] = f"timezone({zone}, CAST(c{position} AS TIMESTAMP))"
            typed = ", ".join(self._typed(cell, columns[position]) for position, cell in cells.items())
            select = f"SELECT {typed} FROM (VALUES ({listed})) AS v ({', '.join(f'c{p}' for p in stored)})"
        else:
            select = self._portable_rows(table, stored, rows)
        select += "" if rows else " WHERE 1 = 0"
        if len(stored) == len(used):
            return select
        computed = (
            self._typed(c.generated or quote_name(c.name, self.dialect), c)
            for c in map(columns.__getitem__, used)
        )
        return f"SELECT {', '.join(computed)} FROM ({select}) AS {quote_name(table.name, self.dialect)}"

    def _portable_rows(self, table: Table, stored: list[int], rows: list[Record]) -> str:
        """Dialects disagree on VALUES, and on which types a CAST takes."""

        def cell(value: object, column: Column) -> str:
            cast = f"CAST({as_text(value, self.dialect)} AS {column.type})"
            return (
                f"{transpile(cast, self.dialect, self.dialect)[0]} AS {quote_name(column.name, self.dialect)}"
            )

        selects = (
            ", ".join(cell(row[position], table.columns[position]) for position in stored)
            for row in rows or [[None] * len(table.columns)]
        )
        return f"SELECT * FROM (SELECT {' UNION ALL SELECT '.join(selects)}) AS v"

    def _typed(self, value: str, column: Column) -> str:
        collation = f" COLLATE {collation_sql(column.collation, self.dialect)}" if column.collation else ""
        typed = f"CAST({value} AS {column.type})" if column.type else f"({value})"
        return f"{typed}{collation} AS {quote_name(column.name, self.dialect)}"

    def _renamed(self, resolved: Resolved) -> Query:
        query = resolved.query
        assert query.tree is not None
        scopes = {id(scope): scope for node in query.tree.walk() if (scope := resolved.scope(node))}.values()
        edits: list[Edit] = []
        for scope in scopes:
            for source in scope.sources:
                if source.table is not None and isinstance(source.node, exp.Table):
                    start, end = _span(source.node.parts[0])[0], _span(source.node.this)[1]
                    alias = "" if source.node.alias else f" AS {query.text[slice(*_span(source.node.this))]}"
                    edits.append((start, end, self._names[source.table] + alias))
            if self.dialect in ("postgres", "mysql"):
                edits += _dependent_grouping(scope, resolved)
        for column in query.tree.find_all(exp.Column):
            if column.db and resolved.binding(column) is not None:
                edits.append((_span(column.parts[0])[0], _span(column.args["table"])[0], ""))
        return Query(query.edited(edits), self.dialect)


def collation_sql(name: str, dialect: str) -> str:
    is_bare = dialect in ("duckdb", "tsql", "mysql") and name.replace(".", "_").isidentifier()
    return name if is_bare else quote_name(name, dialect)


def _span(identifier: exp.Expr) -> tuple[int, int]:
    if "start" not in identifier.meta:
        raise QueryError(f"the place of {identifier.name} in the query is not known")
    return identifier.meta["start"], identifier.meta["end"] + 1


def _dependent_grouping(scope: Scope, resolved: Resolved) -> Iterator[Edit]:
    """PostgreSQL and MySQL let GROUP BY a primary key cover the table's other columns. A shadow has none."""
    group = scope.node.args.get("group")
    if not group or not group.expressions or (resolved.query.dialect == "mysql" and group.find(exp.Rollup)):
        return
    keys = (resolved.key(scope, key) for key in group.expressions)
    grouped = {key if isinstance(key, SourceColumn) else resolved.binding(key) for key in keys}
    covered = {
        source
        for source in scope.sources
        if source.table
        and source.table.primary_key
        and {name.lower() for name in source.table.primary_key}
        <= {column.name for column in grouped if isinstance(column, SourceColumn) and column.source is source}
    }
    clauses = (*scope.node.expressions, scope.node.args.get("having"), scope.node.args.get("order"))
    used = [output.value for output in scope.outputs or () if isinstance(output.value, SourceColumn)]
    for clause in filter(None, clauses):
        for node in clause.walk(
            prune=lambda part: isinstance(part, exp.AggFunc) and not part.find_ancestor(exp.Window)
        ):
            if isinstance(binding := resolved.binding(node), SourceColumn):
                used.append(binding)
    dialect = resolved.query.dialect
    names = [
        f"{quote_name(_alias_of(column, dialect), dialect)}.{quote_name(column.declared.name, dialect)}"
        for column in dict.fromkeys(used)
        if column.source in covered and column not in grouped and column.declared
    ]
    first = next((node.meta["start"] for node in group.walk() if "start" in node.meta), None)
    if names and first is not None:
        query = resolved.query
        ends = [
            token.end + 1 for token, word in zip(query.tokens, query.words, strict=True) if word == "GROUP BY"
        ]
        at = max(end for end in ends if end <= first)
        yield at, at, f" {', '.join(names)}, "


def _alias_of(column: SourceColumn, dialect: str) -> str:
    node = column.source.node
    identifier = node.args["alias"].this if node.alias else node.this
    keeps_case = identifier.args.get("quoted") or dialect == "mysql"
    return str(identifier.name if keeps_case else identifier.name.lower())
