"""Check a proof by running both queries, with code that shares nothing with the prover."""

import random
import sqlite3
from collections import Counter
from functools import cache
from itertools import permutations

import duckdb

from sqlverdict.compare.rules import rule_for
from sqlverdict.equivalence.prove import prove
from sqlverdict.schema import read_ddl
from sqlverdict.sql.query import Query
from tests.equivalence.prove.pairs import DDL, random_pair, random_rows

RULES = ("default", "bird", "positional")
DATABASE_COUNTS = {"sqlite": 60, "duckdb": 4}


@cache
def schema(dialect):
    portable = DDL["duckdb"].replace(" COLLATE NOCASE", "")
    return read_ddl(DDL.get(dialect, portable), dialect)


def new_database(dialect, ddl):
    connection = sqlite3.connect(":memory:") if dialect == "sqlite" else duckdb.connect(config={"threads": 1})
    for statement in filter(str.strip, ddl.split(";")):
        connection.execute(statement)
    return connection


empty_database = cache(new_database)


@cache
def databases(dialect):
    rng, connections = random.Random(0), []
    for _ in range(DATABASE_COUNTS[dialect]):
        connection = new_database(dialect, DDL[dialect])
        for table, rows in random_rows(rng, dialect).items():
            for row in rows:
                connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        connections.append(connection)
    return connections


def check_pair(seed, dialect):
    """Is the pair valid and proved? Raises AssertionError if it is, and a database separates it."""
    candidate, reference = random_pair(seed, dialect)
    rule = RULES[seed % len(RULES)]
    if not prove(Query(candidate, dialect), Query(reference, dialect), schema(dialect), rule_for(rule)):
        return False
    try:
        found = difference(candidate, reference, dialect, rule, is_sorted=" AS s ORDER BY " in reference)
    except (sqlite3.OperationalError, duckdb.BinderException, duckdb.ConversionException):
        return False
    assert not found, f"seed {seed}, {rule}:\n{candidate}\n{reference}\n{found}"
    return True


@cache
def difference(candidate, reference, dialect, rule, is_sorted=False):
    """Both results on the first database that separates the queries, or None."""
    for connection in databases(dialect):
        actual, expected = (connection.execute(sql).fetchall() for sql in (candidate, reference))
        if is_sorted:  # under NOCASE, 'a' and 'A' tie
            actual, expected = _folded(actual), _folded(expected)
        if not _same(actual, expected, rule, is_sorted and rule != "bird"):
            return actual, expected
    return None


def _folded(rows):
    return [tuple(cell.lower() if isinstance(cell, str) else cell for cell in row) for row in rows]


def _same(actual, expected, rule, is_sorted):
    view = list if is_sorted else set if rule == "bird" else Counter
    if rule != "default" or not actual:
        return view(actual) == view(expected)
    orders = permutations(range(len(actual[0])))
    return any(view(tuple(row[i] for i in order) for row in actual) == view(expected) for order in orders)
