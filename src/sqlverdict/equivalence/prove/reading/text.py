"""What must be settled on a query's tokens, because sqlglot's tree does not keep it."""

from __future__ import annotations

from functools import lru_cache

from sqlglot import exp
from sqlglot.tokens import Token, TokenType

from sqlverdict.equivalence.prove.context import require
from sqlverdict.equivalence.prove.functions import AGGREGATES, SCALARS, WINDOW_FUNCTIONS
from sqlverdict.equivalence.prove.reading.precedence import has_portable_precedence
from sqlverdict.errors import QueryError
from sqlverdict.schema import Schema
from sqlverdict.sql.dialects import get_dialect
from sqlverdict.sql.query import Query
from sqlverdict.sql.tokens import STRINGS

DISGUISE = "CALLED__"
_UNDERSTOOD = frozenset("sqlite duckdb postgres mysql tsql snowflake bigquery trino".split())
_FULLY_KNOWN = ("sqlite", "duckdb", "postgres")
_PARSED_FAITHFULLY = frozenset(
    "AND AVG CASE CAST COUNT EXISTS EXTRACT FILTER MAX MIN OR SUM TRY_CAST".split()
)
_DISGUISED = (SCALARS | AGGREGATES | WINDOW_FUNCTIONS) - _PARSED_FAITHFULLY
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}

view_query = lru_cache(maxsize=512)(Query)


def folded(name: str, is_quoted: bool, dialect: str) -> str:
    """Two names that fold alike name the same thing."""
    if dialect == "snowflake":
        return name if is_quoted or not name.isascii() else name.upper()
    return name if is_quoted and dialect == "postgres" else name.translate(_ASCII_LOWER)


def have_same_tokens(first: Query, second: Query) -> bool:
    if first.sql == second.sql:
        return True
    if len(first.tokens) != len(second.tokens) or first.dialect not in _FULLY_KNOWN:
        return False
    if first.dialect != "postgres" and any(_may_quote_an_expression(first, token) for token in first.tokens):
        return False
    return _spellings(first) == _spellings(second)


def _may_quote_an_expression(query: Query, token: Token) -> bool:
    """A derived table's unnamed column is named after its text, spaces and all."""
    is_odd_name = token.token_type is TokenType.IDENTIFIER and not token.text.isidentifier()
    return is_odd_name and query.words.count("SELECT") > 1


def _spellings(query: Query) -> list[str]:
    """DuckDB keeps the case of names where they become data, as the keys of a struct do."""
    keeps_names = query.dialect == "duckdb"
    spellings = []
    for token, word, after in zip(query.tokens, query.words, [*query.words[1:], ""], strict=True):
        written = query.text[token.start : token.end + 1]
        is_name = after in (":", ":=") or (token.token_type is TokenType.VAR and after != "(")
        is_folded = word and written.isascii() and not (keeps_names and is_name)
        spellings.append(" ".join(written.upper().split()) if is_folded else written)
    return spellings


def is_random(query: Query, schema: Schema | None) -> bool:
    """Itself, or through a view that it may name."""
    pending, seen = [query], set()
    views = [table for table in schema.tables if table.view is not None] if schema else []
    while pending:
        current = pending.pop()
        if current.volatility.is_random:
            return True
        names = {token.text.lower() for token in current.tokens} if views else ()
        for view in views:
            if schema and view not in seen and view.name.lower() in names:
                seen.add(view)
                try:
                    pending.append(view_query(view.view, schema.dialect))
                except QueryError:
                    return True
    return False


def faithful(query: Query) -> Query:
    """The query with its functions renamed, so that sqlglot leaves their names and arguments alone."""
    _require_readable(query)
    parser, words = get_dialect(query.dialect).parser_class, query.words
    edits = []
    for i, word in enumerate(words[:-1]):
        if words[i + 1] == "(" and word not in _PARSED_FAITHFULLY and words[i - 1] not in ("AS", "::"):
            if word in _DISGUISED:
                edits.append((query.tokens[i].start, query.tokens[i].start, DISGUISE))
            else:
                require(word not in parser.FUNCTIONS and word not in parser.FUNCTION_PARSERS, word)
    if edits:
        query = Query(query.edited(edits), query.dialect)
    tree = query.tree
    require(tree, "sqlglot cannot read it")
    if tree and (edits or "+" in words):
        found = list(tree.find_all(exp.Add, exp.Anonymous))
        require(sum(isinstance(node, exp.Add) for node in found) == words.count("+"), "unary plus")
        require(sum(node.name.startswith(DISGUISE) for node in found) == len(edits), "not a function")
    return query


def _require_readable(query: Query) -> None:
    dialect, words = query.dialect, query.words
    require(dialect in _UNDERSTOOD, "an unfamiliar dialect")
    require(DISGUISE not in query.sql.upper(), "a name like a disguised one")
    require(has_portable_precedence(words, dialect), "engines bind these operators differently")
    names: dict[str, str] = {}
    for token in query.tokens:
        kind = token.token_type
        if kind is TokenType.NUMBER or kind in STRINGS:
            written = query.text[token.start : token.end + 1]
            require(not written.lower().startswith(("0x", "0b")), "not a decimal number")
            require(dialect in _FULLY_KNOWN or "\\" not in written, "an escape")
        elif kind in (TokenType.VAR, TokenType.IDENTIFIER):
            name = folded(token.text, kind is TokenType.IDENTIFIER, dialect)
            require(names.setdefault(token.text.lower(), name) == name, "names that differ only in case")
