version: 1

databases:
  staff:
    ddl: |
      CREATE TABLE employees (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        department TEXT NOT NULL,
        salary INTEGER NOT NULL CHECK (salary > 0),
        hire_date DATE NOT NULL,
        is_active INTEGER NOT NULL CHECK (is_active IN (0, 1))
      );
      CREATE INDEX employees_by_activity ON employees (is_active);
    tables:
      employees:
        rows: 500
        columns:
          name: Employee {n}
          department: [Engineering, Engineering, Sales, Sales, Support, Marketing, Finance, Legal]
          salary: {min: 38000, max: 165000, step: 50}
          hire_date: {min: 2012-01-01, max: 2024-12-31}
          is_active: [1, 1, 1, 1, 0]

  shop:
    ddl: |
      CREATE TABLE customers (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        country TEXT NOT NULL
      );
      CREATE TABLE orders (
        id INTEGER PRIMARY KEY,
        customer_id INTEGER NOT NULL REFERENCES customers (id),
        amount REAL NOT NULL CHECK (amount > 0),
        status TEXT NOT NULL CHECK (status IN ('completed', 'pending', 'cancelled', 'refunded')),
        order_date DATE NOT NULL CHECK (order_date IS date(order_date))
      );
      CREATE INDEX orders_by_customer ON orders (customer_id);
      CREATE INDEX orders_by_date ON orders (order_date);
    tables:
      customers:
        rows: 300
        columns:
          name: Customer {n}
          country: [US, US, DE, GB, IN, BR, JP, NG]
      orders:
        rows: 2000
        columns:
          amount: {min: 5, max: 900, step: 0.25}
          status: [completed, completed, completed, completed, pending, cancelled, refunded]
          order_date: {min: 2023-01-01, max: 2024-12-31}

  product:
    ddl: |
      CREATE TABLE users (
        id INTEGER PRIMARY KEY,
        username TEXT NOT NULL UNIQUE,
        plan TEXT NOT NULL,
        signup_date DATE NOT NULL
      );
      CREATE TABLE event_logs (
        id INTEGER PRIMARY KEY,
        user_id INTEGER NOT NULL REFERENCES users (id),
        event_type TEXT NOT NULL CHECK (event_type IN ('view', 'click', 'search', 'purchase')),
        event_date DATE NOT NULL
      );
      CREATE TABLE sessions (
        id INTEGER PRIMARY KEY,
        user_id INTEGER NOT NULL REFERENCES users (id),
        duration_s INTEGER NOT NULL CHECK (duration_s >= 0),
        session_date DATE NOT NULL
      );
      CREATE INDEX event_logs_by_user ON event_logs (user_id);
      CREATE INDEX sessions_by_user ON sessions (user_id);
    tables:
      users:
        rows: 600
        columns:
          username: user_{n}
          plan: [free, free, free, pro, pro, enterprise]
          signup_date: {min: 2022-01-01, max: 2023-12-31}
      event_logs:
        rows: 3500
        columns:
          event_type: [view, view, view, click, click, search, purchase]
          event_date: {min: 2024-01-01, max: 2024-12-31}
      sessions:
        rows: 1500
        columns:
          # Coarse steps, so that some averages land on a threshold exactly.
          duration_s: {min: 20, max: 580, step: 40}
          session_date: {min: 2024-01-01, max: 2024-12-31}

tasks:
  - id: task_salary_agg
    name: Department Salary Aggregation
    difficulty: easy
    description: Summarise the pay of current staff, from one table.
    db: staff
    objective: >-
      For each department that has active employees, give their average salary and how many they are.
      Put the highest average first.
    required_columns: [department, avg_salary, headcount]
    constraints:
      - An employee is active if is_active is 1. The others count for nothing.
      - avg_salary is rounded to 2 decimals. Departments with equal averages may come in any order.
    hints:
      - In SQLite, dividing one integer by another drops the fraction.
    reference: |
      SELECT department, ROUND(AVG(salary), 2) AS avg_salary, COUNT(*) AS headcount
      FROM employees
      WHERE is_active = 1
      GROUP BY department
      ORDER BY avg_salary DESC

  - id: task_top_customers
    name: Top Customers by Revenue
    difficulty: medium
    description: Rank customers by what they have paid, across two tables.
    db: shop
    objective: >-
      List the 10 customers whose completed orders add up to the largest amount, the largest first.
    required_columns: [customer_id, customer_name, country, total_revenue, order_count]
    constraints:
      - Both total_revenue and order_count cover only the orders whose status is 'completed'.
      - total_revenue is the sum of amount, rounded to 2 decimals.
      - A customer with no completed order is never listed.
      - Return at most 10 rows. Ties may be broken in any way.
    hints:
      - Two customers can have the same name.
    reference: |
      SELECT c.id AS customer_id, c.name AS customer_name, c.country,
             ROUND(SUM(o.amount), 2) AS total_revenue, COUNT(*) AS order_count
      FROM customers AS c
      JOIN orders AS o ON o.customer_id = c.id
      WHERE o.status = 'completed'
      GROUP BY c.id
      ORDER BY total_revenue DESC
      LIMIT 10

  - id: task_user_retention
    name: High-Value User Retention Report
    difficulty: hard
    description: Find engaged, paying users, from two independent logs.
    db: product
    objective: >-
      List every user who has at least 5 events, at least 1 of them a purchase, and whose sessions last
      more than 300 seconds on average. Put the users with the most events first.
    required_columns: [user_id, username, plan, event_count, purchase_count, avg_session_duration_s]
    constraints:
      - event_count counts all of a user's events, and purchase_count those whose event_type is 'purchase'.
      - The exact average must be above 300. avg_session_duration_s shows it rounded to 2 decimals.
      - A user with no session is never listed. Users with equal event_count may come in any order.
    hints:
      - Joining two logs row by row repeats the rows of both. Summarise each one first.
    reference: |
      WITH activity AS (
        SELECT user_id, COUNT(*) AS event_count, SUM(event_type = 'purchase') AS purchase_count
        FROM event_logs
        GROUP BY user_id
        HAVING COUNT(*) >= 5 AND SUM(event_type = 'purchase') >= 1
      ), visits AS (
        SELECT user_id, AVG(duration_s) AS average
        FROM sessions
        GROUP BY user_id
        HAVING AVG(duration_s) > 300
      )
      SELECT u.id AS user_id, u.username, u.plan, a.event_count, a.purchase_count,
             ROUND(v.average, 2) AS avg_session_duration_s
      FROM users AS u
      JOIN activity AS a ON a.user_id = u.id
      JOIN visits AS v ON v.user_id = u.id
      ORDER BY a.event_count DESC

  - id: task_optimize_above_average
    name: Above-Average Earners, Faster
    difficulty: medium
    description: A subquery is worked out again for every row.
    db: staff
    objective: >-
      slow_sql lists the employees who earn more than their department's average. Return the same rows,
      in any order, with far less work.
    required_columns: [id, name, salary]
    hints:
      - There are far fewer departments than employees.
    slow_sql: |
      SELECT e.id, e.name, e.salary
      FROM employees AS e
      WHERE e.salary > (SELECT AVG(p.salary) FROM employees AS p WHERE p.department = e.department)
    reference: |
      SELECT e.id, e.name, e.salary
      FROM employees AS e
      JOIN (SELECT department, AVG(salary) AS average FROM employees GROUP BY department) AS d
        ON d.department = e.department
      WHERE e.salary > d.average

  - id: task_optimize_month_filter
    name: One Month's Orders, Faster
    difficulty: easy
    description: A function around a column keeps its index from being used.
    db: shop
    objective: >-
      slow_sql counts the orders of March 2024 by status. Return the same rows, in any order, with far
      less work.
    required_columns: [status, order_count]
    constraints:
      - Every order_date is a valid date, written YYYY-MM-DD.
    hints:
      - An index can find a range of a column's own values.
    slow_sql: |
      SELECT status, COUNT(*) AS order_count
      FROM orders
      WHERE substr(order_date, 1, 7) = '2024-03'
      GROUP BY status
    reference: |
      SELECT status, COUNT(*) AS order_count
      FROM orders
      WHERE order_date >= '2024-03-01' AND order_date < '2024-04-01'
      GROUP BY status

  - id: task_optimize_active_buyers
    name: Buyers With a Long Session, Faster
    difficulty: hard
    description: A join multiplies rows that DISTINCT then throws away.
    db: product
    held_out: true
    objective: >-
      slow_sql lists the users who have made a purchase and have had a session of at least 300 seconds.
      Return the same rows, in any order, with far less work.
    required_columns: [user_id, username]
    hints:
      - One matching row in each log is enough to know.
    slow_sql: |
      SELECT DISTINCT u.id AS user_id, u.username
      FROM users AS u
      JOIN event_logs AS e ON e.user_id = u.id
      JOIN sessions AS s ON s.user_id = u.id
      GROUP BY u.id
      HAVING SUM(e.event_type = 'purchase') > 0 AND MAX(s.duration_s) >= 300
    reference: |
      SELECT u.id AS user_id, u.username
      FROM users AS u
      WHERE EXISTS (SELECT 1 FROM sessions AS s WHERE s.user_id = u.id AND s.duration_s >= 300)
        AND EXISTS (SELECT 1 FROM event_logs AS e WHERE e.user_id = u.id AND e.event_type = 'purchase')
