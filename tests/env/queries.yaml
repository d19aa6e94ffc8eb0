# For each built-in task: other ways to write it, and faults planted in its reference as [old, new].
task_salary_agg:
  correct:
    - SELECT department, ROUND(AVG(salary), 2) as avg_salary, COUNT(*) as headcount FROM employees WHERE is_active = 1 GROUP BY department ORDER BY avg_salary DESC
    - SELECT COUNT(id) AS HeadCount, department, ROUND(SUM(salary) * 1.0 / COUNT(*), 2) AS avg_salary FROM employees WHERE is_active <> 0 GROUP BY 2 ORDER BY 3 DESC, 2
    - WITH a AS (SELECT * FROM employees WHERE is_active) SELECT department, ROUND(AVG(salary), 2) avg_salary, COUNT(1) headcount FROM a GROUP BY department ORDER BY AVG(salary) DESC
    - SELECT department, ROUND(AVG(CASE WHEN is_active = 1 THEN salary END), 2) avg_salary, SUM(is_active) headcount FROM employees GROUP BY department HAVING SUM(is_active) > 0 ORDER BY 2 DESC
    - SELECT DISTINCT department, ROUND(AVG(salary) OVER w, 2) avg_salary, COUNT(*) OVER w headcount FROM employees WHERE is_active = 1 WINDOW w AS (PARTITION BY department) ORDER BY 2 DESC
    - SELECT department, ROUND(AVG(salary), 2) avg_salary, COUNT(*) headcount FROM employees INDEXED BY employees_by_activity WHERE is_active = 1 AND department IS NOT 'sqlite_' || department GROUP BY 1 ORDER BY 2 DESC LIMIT -1
  faults:
    dropped filter: ["WHERE is_active = 1", ""]
    wrong join: ["FROM employees", "FROM employees JOIN (SELECT id AS other FROM employees) ON other = id + 1"]
    fan-out: ["FROM employees", "FROM employees JOIN (SELECT department FROM employees WHERE id < 20) USING (department)"]
    off by one: ["is_active = 1", "is_active >= 0"]
    small groups dropped: ["ORDER BY", "HAVING COUNT(*) > 1 ORDER BY"]
    wrong order: [DESC, ASC]
    swapped names: ["avg_salary, COUNT(*) AS headcount", "headcount, COUNT(*) AS avg_salary"]
    limit that fits the data: [DESC, DESC LIMIT 6]
    limit beyond the search: [DESC, DESC LIMIT 1000]
    distinct salaries: ["AVG(salary)", "AVG(DISTINCT salary)"]
    distinct names: ["COUNT(*)", "COUNT(DISTINCT name)"]
    large groups dropped: ["ORDER BY", "HAVING COUNT(*) < 1000 ORDER BY"]
    spellings merged: [GROUP BY department, GROUP BY department COLLATE NOCASE]
    large salaries capped: ["AVG(salary)", "AVG(min(salary, 200000))"]
    sorted coarsely: [avg_salary DESC, ROUND(avg_salary) DESC]
task_top_customers:
  correct:
    - SELECT c.id customer_id, c.name customer_name, country, ROUND(SUM(amount), 2) total_revenue, COUNT(o.id) order_count FROM orders o, customers c WHERE status = 'completed' AND c.id = o.customer_id GROUP BY c.id, c.name, country ORDER BY 4 DESC, 1 LIMIT 10
    - WITH t AS (SELECT customer_id, ROUND(SUM(amount), 2) total_revenue, COUNT(*) order_count FROM orders WHERE status = 'completed' GROUP BY 1 ORDER BY 2 DESC LIMIT 10) SELECT t.*, name customer_name, country FROM t JOIN customers ON id = customer_id ORDER BY total_revenue DESC
    - SELECT customer_id, customer_name, country, total_revenue, order_count FROM (SELECT c.id customer_id, name customer_name, country, ROUND(SUM(amount), 2) total_revenue, COUNT(*) order_count, ROW_NUMBER() OVER (ORDER BY SUM(amount) DESC) n FROM customers c JOIN orders o ON o.customer_id = c.id AND status = 'completed' GROUP BY c.id) WHERE n <= 10 ORDER BY n
  faults:
    dropped filter: ["WHERE o.status = 'completed'", ""]
    wrong join: ["o.customer_id = c.id", "o.id = c.id"]
    fan-out: [WHERE, "JOIN orders AS again ON again.customer_id = c.id WHERE"]
    off by one: [LIMIT 10, LIMIT 11]
    grouped by name: [GROUP BY c.id, GROUP BY c.name]
    small groups dropped: ["ORDER BY", "HAVING COUNT(*) > 1 ORDER BY"]
    outer join: ["JOIN orders AS o ON o.customer_id = c.id\nWHERE", "LEFT JOIN orders AS o ON o.customer_id = c.id AND"]
    only the usual keys: ["'completed'", "'completed' AND c.id < 400"]
    half of a large table: ["'completed'", "'completed' AND (c.id <= (SELECT MAX(id) / 2 FROM customers) OR (SELECT COUNT(*) FROM customers) < 50)"]
task_user_retention:
  correct:
    - SELECT * FROM (SELECT id user_id, username, plan, (SELECT COUNT(*) FROM event_logs WHERE user_id = u.id) event_count, (SELECT COUNT(*) FROM event_logs WHERE user_id = u.id AND event_type = 'purchase') purchase_count, (SELECT ROUND(AVG(duration_s), 2) FROM sessions WHERE user_id = u.id) avg_session_duration_s FROM users u WHERE (SELECT AVG(duration_s) FROM sessions WHERE user_id = u.id) > 300) WHERE event_count > 4 AND purchase_count > 0 ORDER BY event_count DESC, user_id DESC
    - WITH e AS (SELECT user_id, COUNT(*) event_count, SUM(CASE WHEN event_type = 'purchase' THEN 1 ELSE 0 END) purchase_count FROM event_logs GROUP BY user_id), s AS (SELECT user_id, AVG(duration_s) d FROM sessions GROUP BY user_id) SELECT id user_id, username, plan, event_count, purchase_count, ROUND(d, 2) avg_session_duration_s FROM users LEFT JOIN e ON e.user_id = id LEFT JOIN s ON s.user_id = id WHERE event_count >= 5 AND purchase_count >= 1 AND d > 300 ORDER BY event_count DESC
    - SELECT u.id user_id, username, plan, COUNT(DISTINCT e.id) event_count, COUNT(DISTINCT CASE WHEN event_type = 'purchase' THEN e.id END) purchase_count, ROUND(AVG(duration_s), 2) avg_session_duration_s FROM users u JOIN event_logs e ON e.user_id = u.id JOIN sessions s ON s.user_id = u.id GROUP BY u.id HAVING event_count >= 5 AND purchase_count > 0 AND AVG(duration_s) > 300 ORDER BY 4 DESC
  faults:
    dropped filter: [" AND SUM(event_type = 'purchase') >= 1", ""]
    wrong join: ["JOIN visits", "LEFT JOIN visits"]
    fan-out: ["FROM event_logs", "FROM event_logs JOIN sessions USING (user_id)"]
    off by one: [">= 5", "> 5"]
    off by one in the average: ["> 300", ">= 300"]
    threshold a little high: ["> 300", "> 301"]
    next whole number: ["> 300", ">= 301"]
    integer division: ["HAVING AVG(duration_s)", "HAVING SUM(duration_s) / COUNT(*)"]
    rounded too early: ["HAVING AVG(duration_s)", "HAVING ROUND(AVG(duration_s), 2)"]
    zeros dropped: [FROM sessions, FROM sessions WHERE duration_s > 0]
task_optimize_above_average:
  correct:
    - WITH d AS (SELECT department, AVG(salary) a FROM employees GROUP BY 1) SELECT id, name, salary FROM employees JOIN d USING (department) WHERE a < salary
    - SELECT id, name, salary FROM (SELECT *, AVG(salary) OVER (PARTITION BY department) a FROM employees) WHERE salary > a
  faults:
    dropped filter: ["WHERE e.salary > d.average", ""]
    wrong join: ["d.department = e.department", "d.department = 'Sales'"]
    fan-out: ["FROM employees GROUP", "FROM employees JOIN (SELECT salary s FROM employees WHERE id < 9) ON s < salary GROUP"]
    off by one: ["> d.average", ">= d.average"]
    rounded too early: ["AVG(salary)", "ROUND(AVG(salary), 2)"]
task_optimize_month_filter:
  correct:
    - SELECT status, COUNT(id) order_count FROM orders WHERE order_date BETWEEN '2024-03-01' AND '2024-03-31' GROUP BY 1
    - SELECT status, COUNT(*) order_count FROM orders WHERE strftime('%Y-%m', order_date) = '2024-03' GROUP BY 1
  faults:
    dropped filter: ["order_date >= '2024-03-01' AND", ""]
    wrong join: ["FROM orders", "FROM orders JOIN customers ON customers.id = orders.id"]
    fan-out: ["FROM orders", "FROM orders JOIN (SELECT customer_id FROM orders) USING (customer_id)"]
    off by one: ["< '2024-04-01'", "<= '2024-04-01'"]
task_optimize_active_buyers:
  correct:
    - SELECT id user_id, username FROM users WHERE id IN (SELECT user_id FROM sessions WHERE duration_s > 299) AND id IN (SELECT user_id FROM event_logs WHERE event_type = 'purchase')
  faults:
    dropped filter: [" AND e.event_type = 'purchase'", ""]
    wrong join: ["s.user_id = u.id", "s.id = u.id"]
    fan-out: ["FROM users AS u", "FROM users AS u JOIN sessions ON sessions.user_id = u.id"]
    off by one: [">= 300", "> 300"]
    threshold a little low: [">= 300", ">= 299"]
    long sessions dropped: [">= 300", BETWEEN 300 AND 3600]
