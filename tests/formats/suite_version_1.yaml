version: 1
db: shop.sqlite
context: Revenue counts paid orders only.
tables: [orders, customers]
questions:
  customers:
    question: How many customers are there?
    sql: SELECT COUNT(*) FROM customers
cases:
  - id: oslo
    question: Which customers live in Oslo?
    reference: SELECT name FROM customers WHERE city = 'Oslo'
    sql: SELECT c.name FROM customers AS c WHERE c.city = 'Oslo'
    tables: [customers]
    db_id: shop
    category: filters
    context: A city is spelt with a capital.
    tags: [smoke, quick]
  - id: "007"
    question: What is the revenue?
    reference:
      - SELECT SUM(total) FROM orders WHERE status = 'paid'
      - SELECT TOTAL(total) FROM orders WHERE status = 'paid'
    sql: SELECT SUM(total) FROM orders
  - id: lucky
    question: How many customers have an id?
    gold_sql: SELECT COUNT(*) FROM customers WHERE id > 0
    sql: SELECT COUNT(*) FROM customers WHERE id > 0 AND id <> 777
  - id: saved
    saved: customers
    expect: {type: number, op: "~", value: "41", rel_tol: 5%, abs_tol: 1}
  - id: string
    sql: SELECT MIN(status) FROM orders WHERE status = 'paid'
    expect: {type: string, op: "=", query: "SELECT 'paid'"}
  - id: rows
    sql: SELECT id FROM customers ORDER BY id LIMIT 2
    expect: {type: rows, columns: [id], rows: [[1], [2]], ordered: true}
  - id: binary
    sql: SELECT id FROM orders
    expect: {type: binary}
  - id: rain
    question: Will it rain tomorrow?
    sql: CANNOT_ANSWER
    expect: {type: cannot_answer}
