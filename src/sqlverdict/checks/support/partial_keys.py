"""Keys that hold for some rows only, such as one current row for each customer."""

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.support.conditions import conjuncts
from sqlverdict.errors import QueryError
from sqlverdict.schema import Table
from sqlverdict.sql.query import Query


def partial_keys(context: Context, table: Table) -> list[tuple[str, ...]]:
    """Those whose condition the query spells out. Each includes the columns of its condition."""
    indexes = [index for index in table.unique_indexes if index.where]
    if not indexes or context.schema is None:
        return []
    clauses = [each.this for each in context.nodes(exp.Where)]
    clauses += [join.args.get("on") for join in context.nodes(exp.Join)]
    filters = {_unqualified(each) for clause in clauses for each in conjuncts(clause)}
    keys = []
    for index in indexes:
        sql = f"SELECT {', '.join(index.expressions)} WHERE {index.where}"
        try:
            tree = Query(sql, context.schema.dialect).tree
        except QueryError:
            continue
        if (
            tree is not None
            and all(isinstance(each, exp.Column) for each in tree.expressions)
            and filters.issuperset(map(_unqualified, conjuncts(tree.args["where"].this)))
        ):
            keys.append(tuple(column.name for column in tree.find_all(exp.Column)))
    return keys


def _unqualified(condition: exp.Expr) -> exp.Expr:
    """`t.is_current = TRUE` and `is_current` come out the same."""
    if isinstance(condition, exp.EQ | exp.Is) and condition.expression == exp.true():
        condition = condition.this
    return condition.transform(
        lambda node: exp.column(node.name.lower()) if isinstance(node, exp.Column) else node
    )
