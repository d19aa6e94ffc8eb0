"""The type that a cast names, as written. sqlglot reads SQLite's STRING, which is numeric, as TEXT."""

from __future__ import annotations

from functools import lru_cache

from sqlglot import exp
from sqlglot.errors import SqlglotError

from sqlverdict.equivalence.prove.context import require
from sqlverdict.equivalence.prove.domains import affinity
from sqlverdict.sql.query import Query

_SYNONYMS = {"INT": "INTEGER", "INT4": "INTEGER", "INT8": "BIGINT", "BOOL": "BOOLEAN", "VARCHAR": "TEXT"}


def cast_type(cast: exp.Cast, query: Query) -> str:
    """Nodes have no positions, so every type in the query that parses like this one must be one type."""
    dialect, read = query.dialect, _described(cast.to)
    alike = {_usual(text, dialect) for text in _written_types(query) if _parsed(text, dialect) == read}
    if cast.this.is_string and dialect != "sqlite":
        words = zip(query.words, query.words[1:], strict=False)
        literals = {word for word, after in words if word in ("DATE", "TIME", "TIMESTAMP") and not after}
        alike |= {word for word in literals if _parsed(word, dialect) == read}
    require(len(alike) == 1, "the type of a cast is in doubt")
    return alike.pop()


def _written_types(query: Query) -> list[str]:
    words, found = [*query.words, ""], []
    opened: list[str] = []  # the word before each open bracket
    for i, word in enumerate(query.words):
        if word == "(":
            opened.append(words[i - 1])
        elif word == ")" and opened:
            opened.pop()
        elif word == "::" or (word == "AS" and opened[-1:] in (["CAST"], ["TRY_CAST"])):
            end = i + 2
            if word == "AS":
                end = words.index(")", i) + ("(" in words[i : words.index(")", i)])
            elif words[end] == "(":
                end = words.index(")", i) + 1
            require(all(words[i + 1 : end]), "a quoted type")
            found.append(" ".join(words[i + 1 : end]))
    return found


def _usual(text: str, dialect: str) -> str:
    if dialect == "sqlite":
        return affinity(text)
    if dialect == "duckdb" or (dialect == "postgres" and text != "VARCHAR"):
        return _SYNONYMS.get(text, text)
    return text


def _described(data_type: exp.Expr) -> str:
    return data_type.sql().upper()


@lru_cache(maxsize=256)
def _parsed(text: str, dialect: str) -> str | None:
    try:
        return _described(exp.DataType.build(text, dialect=dialect, udt=True))
    except (SqlglotError, ValueError):
        return None
