"""Mend a query's tree so that its DuckDB translation means what it did in its own dialect."""

from __future__ import annotations

import re

from sqlglot import exp

from sqlverdict.errors import QueryError
from sqlverdict.sql.dialects import IGNORES_TEXT_CASE

_TSQL = ("tsql", "fabric")
_AVERAGES_INTEGERS_AS_INTEGERS = (*_TSQL, "redshift")
_SHARES_FUNCTIONS_WITH_DUCKDB = ("postgres", "redshift", "sqlite")
_CUTS_TEXT_IN_A_CAST = (*_TSQL, "postgres", "redshift", "mysql", "trino", "presto", "athena")
_TRUNCATES_IN_A_CAST = (*_TSQL, "spark", "spark2", "databricks", "hive")
_SUNDAY_IS_ONE = ("mysql", "bigquery")
_FORMATS_WITHOUT_PERCENT = ("postgres", "redshift", "snowflake", "oracle")
_FINE_DECIMAL = "DECIMAL(28, 12)"
# DuckDB's own has three decimal places.
_BARE_DECIMALS = {
    "postgres": _FINE_DECIMAL,
    "oracle": _FINE_DECIMAL,
    "bigquery": "DECIMAL(28, 9)",
    **dict.fromkeys((*_TSQL, "redshift", "mysql", "spark", "databricks", "hive"), "DECIMAL(18, 0)"),
}


def keep_meaning(tree: exp.Expr, source: str) -> None:
    """Raises QueryError where DuckDB would run the translation, and mean something else by it."""
    for node in reversed(list(tree.walk())):
        if isinstance(node, exp.Func):
            _refuse_false_friend(node, source)
        # A stand-in for the node, so that the mended form can hold the node itself.
        place = node.replace(exp.Null()) if isinstance(node, exp.Func | exp.Div | exp.Like) else None
        if place is not None:
            place.replace(_mended(node, place.parent, source))


def _refuse_false_friend(node: exp.Expr, source: str) -> None:
    if isinstance(node, exp.Anonymous) and source not in _SHARES_FUNCTIONS_WITH_DUCKDB:
        raise QueryError(f"{node.name} has no translation to duckdb")
    if isinstance(node, exp.TimeToStr) and source in _FORMATS_WITHOUT_PERCENT:
        untranslated = re.sub(r'%-?\w|"[^"]*"|T', "", node.text("format"))
        if any(map(str.isalpha, untranslated)):
            raise QueryError("its date format has no translation to duckdb")


def _mended(node: exp.Expr, parent: exp.Expr | None, source: str) -> exp.Expr:
    match node:
        case exp.Like() if source in IGNORES_TEXT_CASE or source == "sqlite":
            return exp.ILike(**node.args)
        case exp.Div():
            return _division(node)
        case exp.Avg() if source in _AVERAGES_INTEGERS_AS_INTEGERS:
            if not isinstance(parent, exp.Window | exp.Filter):
                total, count = exp.Sum(this=node.this), exp.Count(this=node.this.copy())
                return exp.Paren(this=exp.IntDiv(this=total, expression=count))
        case exp.Cast():
            return _cast(node, source)
        case exp.Round() if source == "postgres" and node.args.get("decimals"):
            # Only exact numbers take decimal places there, but DuckDB's AVG and / give floats.
            node.set("this", exp.Cast(this=node.this, to=exp.DataType.build(_FINE_DECIMAL)))
        case exp.CountIf() if source != "snowflake":  # DuckDB's gives NULL for no rows
            return exp.Count(this=exp.case().when(node.this, "1"))
        case exp.Length() if source in _TSQL:
            node.set("this", exp.Trim(this=node.this, position="TRAILING"))
        case exp.DayOfWeek() | exp.Extract() if source in _SUNDAY_IS_ONE:
            if isinstance(node, exp.DayOfWeek) or node.name.upper() == "DAYOFWEEK":
                return exp.Paren(this=exp.Add(this=node, expression=exp.Literal.number(1)))
    return node


def _division(node: exp.Div) -> exp.Expr:
    divisor = node.expression
    if node.args.get("safe"):
        divisor = exp.Nullif(this=divisor, expression=exp.Literal.number(0))
    elif not divisor.is_number:  # DuckDB would carry on with infinity where the other engine stops
        failure = exp.Anonymous(this="error", expressions=[exp.Literal.string("division by zero")])
        divisor = exp.case().when(exp.paren(divisor).eq(0), failure).else_(divisor)
    # DuckDB's // truncates between integers and divides plainly otherwise, as these dialects' / does.
    operator = exp.IntDiv if node.args.get("typed") else exp.Div
    return operator(this=node.this, expression=divisor)


def _cast(node: exp.Cast, source: str) -> exp.Expr:
    to, double = node.to, exp.DataType.build("DOUBLE")
    if to.is_type("decimal") and not to.expressions and source in _BARE_DECIMALS:
        node.set("to", exp.DataType.build(_BARE_DECIMALS[source]))
    elif to.is_type("float") and source in _TSQL:
        node.set("to", double)
    elif to.is_type(*exp.DataType.INTEGER_TYPES) and not to.is_type("bit") and source in _TRUNCATES_IN_A_CAST:
        node.set("this", exp.Anonymous(this="trunc", expressions=[type(node)(this=node.this, to=double)]))
    elif to.is_type(*exp.DataType.TEXT_TYPES) and source in _CUTS_TEXT_IN_A_CAST:
        size = to.expressions[0].name if to.expressions else ""
        return exp.Left(this=node, expression=exp.Literal.number(size)) if size.isdigit() else node
    return node
