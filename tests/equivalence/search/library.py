"""A lending library, in SQL that SQLite, DuckDB and PostgreSQL all run, and a replay that knows no search."""

import sqlite3
from collections import Counter
from contextlib import closing

DDL = """
CREATE TABLE branch (id INTEGER PRIMARY KEY, city VARCHAR(30) NOT NULL, code VARCHAR(3) UNIQUE);
CREATE TABLE member (
    id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL, tier VARCHAR(10), joined DATE,
    branch_id INTEGER REFERENCES branch (id), card VARCHAR(12)
);
CREATE TABLE book (id INTEGER PRIMARY KEY, title VARCHAR(60) NOT NULL, pages INTEGER CHECK (pages > 0),
    price DECIMAL(6, 2));
CREATE TABLE loan (
    id INTEGER PRIMARY KEY, member_id INTEGER NOT NULL REFERENCES member (id),
    book_id INTEGER NOT NULL REFERENCES book (id), lent_at TIMESTAMP, days INTEGER, fine INTEGER
);
CREATE TABLE shelf (branch_id INTEGER REFERENCES branch (id), book_id INTEGER REFERENCES book (id),
    copies INTEGER NOT NULL, PRIMARY KEY (branch_id, book_id));
CREATE VIEW long_loan AS SELECT id, member_id, days FROM loan WHERE days > 28;
"""


def replay(dialect, script, queries, server=None):
    """Run a witness's script in an empty database of its own engine, keys enforced, then the queries."""
    if dialect in ("postgres", "mysql"):
        url = server.create_database(script)
        return [server.run(url, sql) for sql in queries]
    if dialect == "duckdb":
        import duckdb

        with duckdb.connect() as connection:
            connection.execute(script)
            return [connection.execute(sql).fetchall() for sql in queries]
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript("PRAGMA foreign_keys = ON;" + script)
        assert connection.execute("PRAGMA foreign_key_check").fetchall() == []
        return [connection.execute(sql).fetchall() for sql in queries]


def differ(first, second, ordered=False):
    return first != second if ordered else Counter(map(repr, first)) != Counter(map(repr, second))


def size(witness):
    return sum(len(table.rows) for table in witness.tables)
