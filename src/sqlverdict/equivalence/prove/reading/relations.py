"""Read a query as a relation. CTEs and views become derived tables, and inner joins one flat list."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from sqlglot import exp

from sqlverdict.equivalence.prove.context import Context, NoProofError, require
from sqlverdict.equivalence.prove.determinism import has_bare_columns
from sqlverdict.equivalence.prove.domains import (
    column_domains,
    declared_domain,
    derived_source,
    unknown_domain,
)
from sqlverdict.equivalence.prove.logic import comparison, conjuncts
from sqlverdict.equivalence.prove.reading.expressions import ExpressionReader
from sqlverdict.equivalence.prove.reading.nodes import direction, only, read_cut, whole_number
from sqlverdict.equivalence.prove.reading.text import faithful, folded, view_query
from sqlverdict.equivalence.prove.terms import (
    Call,
    Compound,
    Const,
    Field,
    Relation,
    Select,
    SortKey,
    Source,
    Term,
    all_parts,
    free_fields,
    width,
)
from sqlverdict.names import scopes
from sqlverdict.names.resolve import resolve
from sqlverdict.names.scopes import Output, QuotedText, Scope, SourceColumn
from sqlverdict.schema import Schema, Table
from sqlverdict.sql.query import Query

_TAIL = ("with_", "order", "limit", "offset")
_CLAUSES = ("expressions", "distinct", "from_", "joins", "where", "group", "having", *_TAIL)
_DEFAULT_NAMESPACES = ("main", "public", "dbo")
_VIEWS_MAY_BE_STALE = ("trino",)  # its schema does not say which views are materialized


class Reading(NamedTuple):
    relation: Relation
    is_rigid: bool
    """It can be compared only as written: its answer may depend on the plan, or no rule covers its joins."""


def read_query(query: Query, schema: Schema | None) -> Reading:
    reader = _Reader(query, Context(query.dialect, schema), count())
    relation = reader.relation(reader.resolved.root, is_result=True)
    return Reading(relation, reader.is_rigid or any(map(_mixes_collations, all_parts(relation))))


def _mixes_collations(part: Term | Relation) -> bool:
    """SQLite's planner carries conditions across such an equality, so its answer varies with the plan."""
    if not isinstance(part, Call) or part.name not in ("=", "SAME"):
        return False
    domains = [side.domain for side in part.args if isinstance(side, Field)]
    return len({domain.collation for domain in domains}) > 1 and any(domain.is_loose for domain in domains)


class _Reader(ExpressionReader):
    def __init__(self, query: Query, context: Context, ids: Iterator[int]) -> None:
        super().__init__(faithful(query), context)
        resolved = resolve(self.query, context.schema)
        if resolved is None:
            raise NoProofError("its names cannot be resolved")
        self.resolved, self._ids = resolved, ids
        self._doubtful = set(map(id, resolved.doubtful))
        self._sources: dict[scopes.Source, Source] = {}
        self._shared: set[Scope] = set()

    def subquery(self, node: exp.Expr, *, needs_outputs: bool = True) -> Relation:
        scope = self.resolved.scope(node)
        if scope is None:
            raise NoProofError("not a query")
        while isinstance(node, exp.Subquery) and node is not scope.node:
            only(node, "this", "with_")
            node = node.this
        return self.relation(scope, allows_open_star=not needs_outputs)

    def relation(self, scope: Scope, *, is_result: bool = False, allows_open_star: bool = False) -> Relation:
        self.context.spend()
        node = scope.node
        require(scope.is_plain, "more than joins of tables and queries")
        if clause := node.args.get("with_"):
            only(clause, "expressions", "recursive")
        if isinstance(node, exp.Select):
            require(scope.outputs is not None or is_result or allows_open_star, "a star of unknown columns")
            return self._select(node, scope)
        has_tail = any(map(node.args.get, _TAIL[1:]))
        require(scope.outputs is not None, "a star of unknown columns")
        branches = tuple(self.relation(each, is_result=is_result and not has_tail) for each in scope.branches)
        require(isinstance(node, exp.SetOperation), "a bracketed query that is sorted or cut")
        require(all(each.outputs is not None for each in scope.branches), "a star of unknown columns")
        require(len(set(map(width, branches))) == 1, "branches of different widths")
        only(node, "this", "expression", "distinct", *_TAIL)
        compound = Compound(node.key.upper() + ("" if node.args.get("distinct") else " ALL"), branches)
        for side in (node.this, node.expression):  # sqlglot may leave the whole query's tail on a branch
            self.is_rigid |= isinstance(side, exp.Select) and any(map(side.args.get, _TAIL[1:]))
        domains = column_domains(compound, self.dialect)
        self.is_rigid |= any(domain.is_loose for domain in domains)
        if self.context.is_sqlite and (has_tail or not is_result):
            # Which branch lends a column its affinity is left to the plan.
            self.is_rigid |= not all(domain.type for domain in domains)
        return self._with_tail(compound, scope) if has_tail else compound

    def _with_tail(self, compound: Compound, scope: Scope) -> Select:
        source = derived_source(next(self._ids), compound, self.dialect)._replace(written="TAIL")
        order = []
        for key in self._sort_keys(scope.node):
            named = self._binding(key.this) if isinstance(key.this, exp.Column) else None
            outputs = scope.outputs or []
            position = outputs.index(named) if isinstance(named, Output) else whole_number(key.this) - 1
            require(0 <= position < len(source.fields), "no such column")
            order.append(SortKey(source.fields[position], direction(key)))
        limit, offset = read_cut(scope.node)
        return Select((source,), source.fields, order=tuple(order), limit=limit, offset=offset)

    def _select(self, node: exp.Select, scope: Scope) -> Select:
        only(node, *_CLAUSES)
        sources, joined = self._joins(scope)
        where, having, group, distinct = map(node.args.get, ("where", "having", "group", "distinct"))
        if distinct:
            only(distinct)
        if group:
            only(group, "expressions")
        limit, offset = read_cut(node)
        select = Select(
            sources,
            self._outputs(node, scope),
            where=conjuncts([*([self.term(where.this)] if where else []), *joined]),
            groups=tuple(self._key(key, scope) for key in group.expressions) if group else None,
            having=conjuncts([self.term(having.this)]) if having else (),
            is_distinct=bool(distinct),
            order=tuple(SortKey(self._key(key.this, scope), direction(key)) for key in self._sort_keys(node)),
            limit=limit,
            offset=offset,
        )
        self.note_merging([*(select.groups or ()), *(select.outputs if distinct else ())])
        self.context.spend_on(select)
        aggregates = select.aggregates
        early = Select((), (*select.where, *(term for source in sources for term in source.on)))
        require(not early.aggregates, "an aggregate of an outer query")
        require(all(each.source in select.ids for each in free_fields(*aggregates)), "an outer aggregate")
        require(group or aggregates or not having, "HAVING without aggregation")
        if aggregates and not group:
            select = select._replace(groups=())
            # Judged before inlining: over no rows, a bare column is NULL even if it holds a constant.
            self.is_rigid |= has_bare_columns(select, self.context)
        return select

    def _outputs(self, node: exp.Select, scope: Scope) -> tuple[Term, ...]:
        if scope.outputs is not None:
            return tuple(self._value_of(output.value) for output in scope.outputs)
        require(not scope.using and not node.args.get("group"), "a star of unknown columns")
        outputs: list[Term] = []
        for item in node.expressions:
            if not (item.is_star and isinstance(item, exp.Star | exp.Column)):
                outputs.append(self.term(item.unalias()))
                continue
            named = [each for each in scope.sources if item.text("table").lower() in ("", each.alias)]
            require(named and not item.text("db"), "a star of something else")
            for source in map(self._sources.__getitem__, named):
                outputs += source.fields or [Field(source.id, "*", unknown_domain(str(source.relation), "*"))]
        return tuple(outputs)

    def _sort_keys(self, node: exp.Expr) -> list[exp.Expr]:
        order = node.args.get("order")
        if order:
            only(order, "expressions")
        return order.expressions if order else []

    def _key(self, node: exp.Expr, scope: Scope) -> Term:
        """An item of GROUP BY or ORDER BY."""
        if isinstance(node, exp.Literal):
            position, outputs = whole_number(node), scope.outputs or []
            require(0 < position <= len(outputs), "no such column")
            return self._value_of(outputs[position - 1].value)
        inner = node
        while isinstance(inner, exp.Paren | exp.Collate | exp.Neg):
            inner = inner.this
        require(not isinstance(inner, exp.Literal), "perhaps a position")
        if inner is not node and isinstance(inner, exp.Column) and not inner.table:
            names = [each.name.lower() for each in scope.outputs or () if each.is_aliased]
            require(scope.outputs and inner.name.lower() not in names, "perhaps an alias")
        return self.term(node)

    def _joins(self, scope: Scope) -> tuple[tuple[Source, ...], list[Term]]:
        """The sources, and the conditions of inner joins. An outer join of one table keeps its own."""
        for each in scope.sources:
            self._sources[each] = self._source(each)
        sources = [self._sources[each] for each in scope.sources]
        tables = [source.relation for source in sources if isinstance(source.relation, Relation)]
        ids = {source.id for source in sources}
        require(not any(field.source in ids for field in free_fields(*tables)), "a lateral join")
        sides = [each.join.side if each.join else "" for each in scope.sources]
        is_flat = "FULL" not in sides and "RIGHT" not in sides[2:]
        self.is_rigid |= not is_flat
        conditions: list[Term] = []
        first_visible = 0
        for position, (each, side) in enumerate(zip(scope.sources, sides, strict=True)):
            if (join := each.join) is None:
                continue
            only(join, "this", "on", "using", "side", "kind", "method")
            require(join.kind in ("", "INNER", "OUTER", "CROSS") and join.method in ("", "NATURAL"), "join")
            require(side or join.kind != "OUTER", "OUTER without a side")
            if not any(map(join.args.get, ("on", "using", "side", "kind", "method"))):
                first_visible = position  # outside SQLite, a comma binds more loosely than JOIN
            on = self._on(join, each, scope)
            if side or not self.context.is_sqlite:
                read = {field.source for field in free_fields(*on)} & ids
                require(read <= {seen.id for seen in sources[first_visible : position + 1]}, "out of sight")
            written = f"{side} {join.kind == 'CROSS' and self.query.words.count('CROSS')}"
            if not is_flat:
                sources[position] = sources[position]._replace(on=on, written=f"{written} {first_visible}")
            elif side:
                optional = position if side == "LEFT" else 0
                sources[optional] = sources[optional]._replace(is_optional=True, on=on)
            else:
                sources[position] = sources[position]._replace(written=written)
                conditions += on
        return tuple(sources), conditions

    def _on(self, join: exp.Join, joined: scopes.Source, scope: Scope) -> tuple[Term, ...]:
        conditions = [self.term(join.args["on"])] if join.args.get("on") else []
        for first, second in scope.using:
            if second.source is joined:
                left, right = self._field(first), self._field(second)
                # Elsewhere the merged column has the type that both convert to.
                is_left = self.context.is_sqlite or (left.domain.type and left.domain == right.domain)
                require(is_left or (self.dialect == "duckdb" and join.side != "RIGHT"), "USING of two types")
                conditions.append(comparison("=", left, right, self.dialect))
        return conjuncts(conditions)

    def _source(self, source: scopes.Source) -> Source:
        node, table, source_id = source.node, source.table, next(self._ids)
        require(isinstance(node, exp.Table | exp.Subquery), "not a table or query")
        require(not isinstance(node.parent, exp.Subquery) and not node.args.get("joins"), "bracketed joins")
        only(node, "this", "alias", "db", "catalog")
        if table is not None:
            self._require_certain(table, node)
            may_be_stale = table.is_materialized or self.dialect in _VIEWS_MAY_BE_STALE
            if table.view is not None and not may_be_stale:
                return derived_source(source_id, self._view(table), self.dialect)
            require(table.columns, "a table without columns")
            is_native = self.context.schema is not None and self.context.schema.dialect == self.dialect
            is_native &= table.view is None
            domains = [
                declared_domain(column, self.dialect)
                if is_native
                else unknown_domain(table.name, column.name)
                for column in table.columns
            ]
            self.context.spend(len(domains) // 8)
            return Source(source_id, table, tuple(Field(source_id, *each) for each in enumerate(domains)))
        if source.scope is None:
            require(isinstance(node, exp.Table) and not node.alias_column_names, "unknown columns renamed")
            assert isinstance(node, exp.Table)
            return Source(source_id, repr([self._table_name(part) for part in node.parts]), ())
        relation = self.relation(source.scope)
        if isinstance(node, exp.Table):
            require(not free_fields(relation), "a correlated CTE")
            if source.scope in self._shared:  # evaluated once or twice, it may settle its ties differently
                self.is_rigid |= any(isinstance(part, Select) and part.is_cut for part in all_parts(relation))
            self._shared.add(source.scope)
        return derived_source(source_id, relation, self.dialect)

    def _table_name(self, part: exp.Expr) -> str:
        require(isinstance(part, exp.Identifier), "a table function")
        only(part, "this", "quoted")
        is_quoted = bool(part.args.get("quoted"))
        keeps_case = self.dialect in ("mysql", "bigquery") or (
            is_quoted and self.dialect == "duckdb"
        )  # a file
        return part.name if keeps_case else folded(part.name, is_quoted, self.dialect)

    def _require_certain(self, table: Table, node: exp.Expr) -> None:
        """A schema finds tables leniently."""
        assert self.context.schema is not None
        only(node.this, "this", "quoted")
        namespace = node.text("db").lower()
        require(self.context.schema.catalog or not node.text("catalog"), "another catalog")
        require(table.namespace or namespace in ("", *_DEFAULT_NAMESPACES), "another namespace")
        name = table.qualified_name.lower()
        require(sum(each.qualified_name.lower() == name for each in self.context.schema.tables) == 1, "case")

    def _view(self, view: Table) -> Relation:
        schema = self.context.schema
        assert schema is not None
        require(schema.dialect == self.dialect, "a view in another dialect")
        reader = _Reader(view_query(view.view, self.dialect), self.context, self._ids)
        for table in (*reader.resolved.tables, *reader.resolved.views):  # it has a search path of its own
            namesakes = sum(each.name.lower() == table.name.lower() for each in schema.tables)
            require(namesakes == 1, "a view over a name that several tables have")
        relation = reader.relation(reader.resolved.root)
        require(width(relation) == len(view.columns), "a view whose star has changed")
        self.is_rigid |= reader.is_rigid
        return relation

    def column(self, node: exp.Column) -> Term:
        binding = self._binding(node)
        if isinstance(binding, Output):
            return self._value_of(binding.value)
        if isinstance(binding, QuotedText):
            if node.find_ancestor(exp.CTE):  # SQLite looks up a CTE's names from where it is used
                every = (source for scope in self.resolved.scopes.values() for source in scope.sources)
                name = node.name.lower()
                require(all(each.names and name not in each.names for each in every), "perhaps a column")
            return Const("text", binding.text)
        name = folded(node.name, bool(node.this.args.get("quoted")), self.dialect)
        if binding.position is None:
            may_be_text = self.context.is_sqlite and node.this.args.get("quoted") and not node.table
            require(not may_be_text and name != "*", "a name or a text")
            return self._field(binding._replace(name=name))
        if binding.declared and self.dialect in ("postgres", "snowflake") and binding.declared.name != name:
            require(node.table or self.query.words.count("SELECT") == 1, "perhaps an outer column")
        return self._field(binding)

    def _binding(self, node: exp.Column) -> scopes.Binding:
        binding = self.resolved.binding(node)
        if binding is None or id(node) in self._doubtful:
            raise NoProofError(f"the name {node.name} is in doubt")
        only(node, "this", "table", "db")
        return binding

    def _value_of(self, value: exp.Expr | SourceColumn) -> Term:
        return self._field(value) if isinstance(value, SourceColumn) else self.term(value)

    def _field(self, column: SourceColumn) -> Field:
        source = self._sources.get(column.source)
        if source is None:
            raise NoProofError("a lateral join")
        if column.position is None:
            require(isinstance(source.relation, str), "unknown columns")
            return Field(source.id, column.name, unknown_domain(str(source.relation), column.name))
        require(column.position < len(source.fields), "more names than columns")
        return source.fields[column.position]
