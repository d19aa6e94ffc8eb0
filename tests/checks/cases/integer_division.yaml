- sql: SELECT COUNT(score) / COUNT(*) > 0.5 FROM invoice
  on: [sqlite, postgres]
  expect: error
  at: COUNT(score) / COUNT(*)
  repaired: SELECT 1 = 1
- sql: SELECT ROUND(total / 8, 2) FROM invoice WHERE id = 6
  on: [sqlite, postgres]
  expect: error
  repaired: SELECT 1.25
- sql: SELECT total / score FROM invoice WHERE id = 6
  on: [sqlite, postgres]
  expect: error
  says: 3 becomes 3.3
- sql: SELECT SUM(CASE WHEN a THEN 1 ELSE 0 END) / COUNT(*) FROM t
  given: nothing
  on: [tsql, redshift, trino]
  expect: error
- sql: SELECT total / score FROM invoice WHERE id = 1
  on: [sqlite, postgres]
  expect: warn
- sql: SELECT total / 100 FROM invoice
  on: [sqlite, postgres]
  expect: warn
- sql: SELECT total / 100 * 100 FROM invoice
  expect: nothing
- sql: SELECT 100.0 * COUNT(score) / COUNT(*) FROM invoice
  expect: nothing
- sql: SELECT CAST(total AS REAL) / score FROM invoice
  expect: nothing
- sql: SELECT COUNT(a) / COUNT(*) FROM t
  given: nothing
  on: [duckdb, mysql, snowflake, bigquery]
  expect: nothing
- sql: SELECT a / b FROM t
  given: nothing
  expect: nothing
- sql: SELECT (SUM(units) + COUNT(*) - 1) / COUNT(*) FROM line
  expect: nothing
