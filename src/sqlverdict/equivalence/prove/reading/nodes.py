"""A node is read only if all of it is understood."""

from __future__ import annotations

from sqlglot import exp

from sqlverdict.equivalence.prove.context import NoProofError, require


def only(node: exp.Expr, *understood: str) -> None:
    for name, value in node.args.items():
        if value and name not in understood:
            raise NoProofError(f"{name} of {node.key}")


def whole_number(node: exp.Expr | None) -> int:
    text = node.name if isinstance(node, exp.Literal) and not node.is_string else ""
    require(text.isascii() and text.isdigit() and len(text) < 19, "not a plain number")
    return int(text)


def direction(key: exp.Expr) -> str:
    """sqlglot fills in the dialect's default place for NULLs."""
    require(isinstance(key, exp.Ordered), "not a sort key")
    only(key, "this", "desc", "nulls_first")
    nulls = "FIRST" if key.args.get("nulls_first") else "LAST"
    return f"{'DESC' if key.args.get('desc') else 'ASC'} NULLS {nulls}"


def read_cut(node: exp.Expr) -> tuple[int | None, int]:
    """The LIMIT and the OFFSET."""
    limit, offset = node.args.get("limit"), node.args.get("offset")
    if offset:
        only(offset, "expression")
    skipped = whole_number(offset.expression) if offset else 0
    if limit is None:
        return None, skipped
    only(limit, "expression", "count", "direction", "limit_options")
    if options := limit.args.get("limit_options"):
        only(options, "rows")
    return whole_number(limit.args.get("expression") or limit.args.get("count")), skipped
