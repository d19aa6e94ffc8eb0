"""A gateway between an agent and a database: a policy decides, and an audit log records every query."""

import tempfile
from pathlib import Path

import duckdb

from sqlverdict import AuditLog, GuardrailPipeline, Policy, connect, verify

POLICY = Policy(
    invariants=["balance >= 0"],
    required_filters={"payments": ["paid_on"]},
    pii_columns={"customers": ["email"]},
)


class Gateway:
    def __init__(self, db, log):
        self.engine = connect(db)  # read-only, and keeps the schema between calls
        self.log = log
        self.guardrails = GuardrailPipeline(policy=POLICY, schema=self.engine.schema(), dialect="duckdb")

    def run(self, sql, *, actor):
        """The query's rows, or PermissionError with the reason."""
        report = verify(sql, connector=self.engine, policy=POLICY)
        reason = report.flags[0].message if report.decision != "deliver" else None
        decision = None  # the report's own
        # `verify` only warns of a personal column that is selected by name. The guardrail blocks it.
        if reason is None and (reason := self.guardrails.check_sql(sql).block_reason):
            decision = "rejected"
        # Recorded first, so that no row leaves if the log cannot be written.
        self.log.record(report, actor=actor, generator="sql-agent", decision=decision)
        if reason:
            raise PermissionError(reason)
        return self.engine.execute(sql).rows


db = duckdb.connect()
db.execute("""
    CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT, credit INTEGER);
    CREATE TABLE payments (id INTEGER PRIMARY KEY, paid_on DATE, amount INTEGER);
    INSERT INTO customers VALUES (1, 'ada@example.com', 50), (2, 'bruno@example.com', 10);
    INSERT INTO payments VALUES (1, '2026-01-05', 30), (2, '2026-02-11', 45);
""")

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "audit.jsonl")
    gateway = Gateway(db, AuditLog(path))
    for sql in (
        "SELECT SUM(amount) FROM payments WHERE paid_on >= '2026-02-01'",
        "SELECT SUM(amount) FROM payments",
        "SELECT email FROM customers",
        "SELECT id, credit - 20 AS balance FROM customers",
        "DELETE FROM payments",
    ):
        print(sql)
        try:
            print("  rows:", gateway.run(sql, actor="analyst"))
        except PermissionError as refusal:
            print("  refused:", refusal)

    print("\nDecisions:", gateway.log.evidence_pack()["decisions"])
    print("The chain is valid:", gateway.log.verify_chain().valid)

    path.write_text(path.read_text().replace('"rejected"', '"delivered"'))
    print("After an edit to the log:", gateway.log.verify_chain().reason)
