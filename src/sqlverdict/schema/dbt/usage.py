"""The columns that a project shows a relation to have, by documenting, testing or selecting them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope

from sqlverdict.errors import QueryError
from sqlverdict.schema.dbt.artifacts import Manifest, Node
from sqlverdict.schema.dbt.facts import subject, tested_columns, unquoted
from sqlverdict.sql.query import Query

_Place = tuple[str, str]


class Usage:
    def __init__(self, manifest: Manifest, dialect: str) -> None:
        self._manifest, self._dialect = manifest, dialect
        self._readers: defaultdict[str, list[Node]] = defaultdict(list)
        self._tested: defaultdict[str | None, list[str]] = defaultdict(list)
        self._scopes: dict[str, list[Scope]] = {}
        self._names: dict[str, list[str]] = {}
        for node in manifest.data.values():
            for parent in manifest.inputs(node):
                self._readers[parent.unique_id].append(node)
        for test in manifest.nodes.values():
            names = tested_columns(test)
            self._tested[subject(manifest, test)] += [each for each in names if re.fullmatch(r"\w+", each)]

    def names(self, id: str) -> list[str]:
        if id not in self._names and (node := self._manifest.data.get(id)):
            documented = [unquoted(each.name) for each in node.columns.values() if "." not in each.name]
            selected = [name for reader in self._readers[id] for name in self._selected(node.place, reader)]
            self._names[id] = list(dict.fromkeys([*documented, *self._tested[id], *selected]))
        return self._names.get(id, [])

    def _selected(self, place: _Place, reader: Node) -> Iterator[str]:
        scopes = self._scopes_of(reader)
        for scope in scopes:
            for column in scope.columns:
                is_own = column.find_ancestor(exp.Select) is scope.expression
                if is_own and not column.is_star and _origin(_source(scope, column), column.name) == place:
                    yield column.name
        if scopes and _origin(scopes[-1], "") == place:  # a star hands on what is read of the reader
            yield from (name for name in self.names(reader.unique_id) if _origin(scopes[-1], name) == place)

    def _scopes_of(self, node: Node) -> list[Scope]:
        if node.unique_id not in self._scopes:
            self._scopes[node.unique_id] = []
            with suppress(QueryError, SqlglotError, RecursionError):
                tree = Query(node.sql or "", self._dialect).tree
                self._scopes[node.unique_id] = traverse_scope(tree) if tree else []
        return self._scopes[node.unique_id]


def _source(scope: Scope, column: exp.Column) -> exp.Expr | Scope | None:
    """None where the name could be of several sources, or an alias of the query's own."""
    sources = _sources(scope)
    if column.table:
        return sources.get(column.table.lower())
    own, name = column.find_ancestor(exp.Alias), column.name.lower()
    for item in scope.expression.expressions:
        if isinstance(item, exp.Alias) and item is not own and item.alias.lower() == name:
            return None
    return next(iter(sources.values())) if len(sources) == 1 else None


def _sources(scope: Scope) -> dict[str, exp.Expr | Scope]:
    return {name.lower(): scope.sources.get(name, node) for name, node in scope.references}


def _origin(source: exp.Expr | Scope | None, name: str) -> _Place | None:
    """The table that a column comes from, through any queries that only pass it on with a star."""
    while isinstance(source, Scope) and isinstance(select := source.expression, exp.Select):
        stars = [item for item in select.expressions if item.is_star]
        if len(stars) != 1 or name.lower() in map(str.lower, select.named_selects):
            return None
        sources = _sources(source)
        if isinstance(stars[0], exp.Column):
            source = sources.get(stars[0].table.lower())
        else:
            source = next(iter(sources.values())) if len(sources) == 1 else None
    return (source.db.lower(), source.name.lower()) if isinstance(source, exp.Table) else None
