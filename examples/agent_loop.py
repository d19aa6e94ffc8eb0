"""An agent that is told what is wrong with its SQL, and tries again."""

import sqlite3

from sqlverdict import StubLlm, run_verified

db = sqlite3.connect(":memory:")
db.executescript("""
    CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT NOT NULL, total INTEGER NOT NULL);
    CREATE TABLE shipments (id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL REFERENCES orders (id));
    INSERT INTO orders VALUES (1, 'paid', 100), (2, 'paid', 40), (3, 'paid', 75), (4, 'refunded', 60);
    INSERT INTO shipments VALUES (1, 1), (2, 1), (3, 2), (4, 4);
""")

# Scripted replies, so that this runs offline. For a real model, use sqlverdict.llm.LiteLlm("provider/name").
replies = iter(
    [
        "SELECT SUM(amount) FROM orders WHERE status = 'paid'",
        "SELECT SUM(o.total) FROM orders o JOIN shipments s ON s.order_id = o.id WHERE o.status = 'paid'",
        "SELECT SUM(total) FROM orders WHERE status = 'paid' AND id IN (SELECT order_id FROM shipments)",
    ]
)
llm = StubLlm(lambda prompt: next(replies))


def write_sql(question, schema_hint, diagnosis):
    prompt = f"Write one SQLite query.\nTables:\n{schema_hint}\nQuestion: {question}"
    for finding in diagnosis:  # empty on the first attempt
        prompt += f"\nYour last query had this fault: {finding['message']}"
    return llm.complete_text(prompt).text


result = run_verified("What is the value of the paid orders that have shipped?", write_sql, connector=db)

for number, attempt in enumerate(result.attempts, start=1):
    print(f"Attempt {number}, {attempt.verdict}: {attempt.sql}")
    for finding in attempt.diagnosis:
        print(f"  {finding['check']}: {finding['message']}")

if result.verified:
    print("Answer:", result.final_rows)
else:
    print("For a person to look at:", result.escalated_reason)
