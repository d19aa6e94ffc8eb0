- sql: SELECT SUM(total) FROM invoice
  question: What did we bill last month?
  expect: error
  says: no date filter
- sql: SELECT SUM(total) FROM invoice WHERE issued_at IS NOT NULL
  question: Billing in March 2025
  expect: error
- sql: SELECT COUNT(*) FROM invoice WHERE total > 50
  question: Invoices over 50 in the past 30 days
  expect: error
- sql: SELECT COUNT(*) FROM t
  question: How many sign-ups came yesterday?
  given: nothing
  expect: error
- sql: SELECT SUM(total) FROM invoice WHERE issued_at >= '2025-04-01' AND issued_at < '2025-05-01'
  question: Billing in March 2025
  expect: error
  says: from 2025-04-01 to 2025-04-30
- sql: SELECT SUM(total) FROM invoice WHERE issued_at >= '2025-01-01'
  question: Billing in Q1 2025
  expect: error
- sql: SELECT SUM(total) FROM invoice WHERE EXTRACT(YEAR FROM issued_at) = 2024
  question: Billing in 2025
  on: [duckdb, postgres]
  expect: error
- sql: SELECT SUM(total) FROM invoice WHERE strftime('%Y-%m', issued_at) = '2025-04'
  question: Billing in March 2025
  on: [sqlite]
  expect: error
- sql: SELECT SUM(total) FROM invoice WHERE EXTRACT(YEAR FROM issued_at) = 2025
  question: Billing in March 2025
  on: [duckdb, postgres]
  expect: error
- sql: SELECT SUM(total) FROM invoice WHERE EXTRACT(YEAR FROM issued_at) = 2025 AND EXTRACT(MONTH FROM issued_at) = 3
  question: Billing in March 2025
  on: [duckdb, postgres]
  expect: nothing
- sql: SELECT COUNT(*) FROM invoice WHERE issued_at > CURRENT_DATE - INTERVAL '7 days'
  question: Invoices of the last 30 days
  on: [duckdb, postgres]
  expect: error
- sql: SELECT COUNT(*) FROM invoice WHERE issued_at > CURRENT_DATE - INTERVAL '1 month'
  question: Invoices of the last 30 days
  on: [duckdb, postgres]
  expect: nothing
- sql: SELECT SUM(total) FROM invoice WHERE issued_at >= '2025-03-01' AND issued_at < '2025-04-01'
  question: Billing in March 2025
  expect: nothing
- sql: SELECT id FROM invoice WHERE due_on >= '2025-01-01'
  question: Invoices due after 2024
  expect: nothing
- sql: SELECT id FROM invoice WHERE due_on BETWEEN '2025-04-01' AND '2025-06-30'
  question: Due in the second quarter of 2025
  expect: nothing
- sql: SELECT name FROM client
  question: May I see the last name of each client?
  expect: nothing
- sql: SELECT COUNT(*) FROM client
  question: How many clients do we have today?
  expect: nothing
- sql: SELECT id FROM invoice WHERE total > 2000
  question: Invoices with a total of 2000 euros or more
  expect: nothing
- sql: SELECT SUM(v) FROM sales_2025
  question: Sales in 2025
  given: nothing
  expect: nothing
- sql: SELECT 1 FROM t WHERE yr = 2025
  question: Sales in 2025
  given: nothing
  expect: nothing
- sql: SELECT state, SUM(total) FROM invoice WHERE due_on BETWEEN '2025-04-01' AND '2025-04-15' GROUP BY 1
  question: Amounts due by state in April 2025
  expect: error
- sql: SELECT id FROM invoice WHERE due_on BETWEEN '2025-03-01' AND '2025-04-30'
  question: Due in March and April 2025
  expect: nothing
- sql: SELECT id FROM invoice WHERE due_on < '2025-01-01'
  question: Due by the end of 2024
  expect: nothing
- sql: SELECT id FROM invoice WHERE due_on >= '2025-04-01'
  question: Due in April 2025 or later
  expect: nothing
