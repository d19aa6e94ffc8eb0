"""The four main calls, on a small database in memory."""

import sqlite3

from sqlverdict import grade, verify, verify_and_repair, verify_equivalence

# A path or a URL goes wherever this connection does.
db = sqlite3.connect(":memory:")
db.executescript("""
    CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
    CREATE TABLE orders (
        id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers (id), total INTEGER NOT NULL
    );
    INSERT INTO customers VALUES (1, 'Ada'), (2, 'Bruno'), (3, 'Chen');
    INSERT INTO orders VALUES (1, 1, 120), (2, 1, 30), (3, 2, 250), (4, NULL, 45);
""")

print("1. Grade an answer against a reference. No order is exactly 100, so it is right by luck.\n")
verdict = grade("SELECT id FROM orders WHERE total >= 100", "SELECT id FROM orders WHERE total > 100", db=db)
print(verdict)

print("\n2. Check a query that has no reference. One guest order empties this one's result.\n")
sql = "SELECT name FROM customers WHERE id NOT IN (SELECT customer_id FROM orders)"
report = verify(sql, "Which customers have never ordered?", connector=db)
print(report.summary())

print("\n3. Repair it.\n")
repaired = verify_and_repair(sql, connector=db)
print(repaired.final_sql)
print(db.execute(repaired.final_sql).fetchall())

print("\n4. Check that a rewrite means the same.\n")
rewrite = "SELECT name FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customer_id = c.id)"
print(verify_equivalence(repaired.final_sql, rewrite, connector=db).summary())
