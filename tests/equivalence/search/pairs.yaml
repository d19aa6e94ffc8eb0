# Pairs over library.py's schema. `rows` is the most that a witness may have, in the tables that they read.
# A pair with no `rows` is equivalent. `only` names the engines that run it; by default all three do.
- name: inclusive threshold
  reference: SELECT title FROM book WHERE pages > 300
  sql: SELECT title FROM book WHERE pages >= 300
  rows: 1
- name: neighbouring integers
  reference: SELECT title FROM book WHERE pages > 300
  sql: SELECT title FROM book WHERE pages >= 301
- name: a cent between thresholds
  reference: SELECT title FROM book WHERE price > 20
  sql: SELECT title FROM book WHERE price >= 21
  rows: 1
- name: a CHECK rules the difference out
  reference: SELECT title FROM book WHERE pages > 0
  sql: SELECT title FROM book WHERE pages IS NOT NULL
- name: outer join made inner
  reference: SELECT m.name, b.city FROM member m LEFT JOIN branch b ON b.id = m.branch_id
  sql: SELECT m.name, b.city FROM member m JOIN branch b ON b.id = m.branch_id
  rows: 1
- name: outer join undone by WHERE
  reference: SELECT m.id, l.id FROM member m LEFT JOIN loan l ON l.member_id = m.id AND l.days = 14
  sql: SELECT m.id, l.id FROM member m LEFT JOIN loan l ON l.member_id = m.id WHERE l.days = 14
  rows: 1
- name: full join
  reference: SELECT m.id, b.id FROM member m FULL JOIN branch b ON b.id = m.branch_id
  sql: SELECT m.id, b.id FROM member m LEFT JOIN branch b ON b.id = m.branch_id
  rows: 1
- name: fan-out
  reference: SELECT SUM(price) FROM book WHERE id IN (SELECT book_id FROM loan)
  sql: SELECT SUM(b.price) FROM book b JOIN loan l ON l.book_id = b.id
  rows: 3
- name: a composite key allows no fan-out
  reference: SELECT b.title FROM book b WHERE b.id IN (SELECT book_id FROM shelf WHERE branch_id + 0 = 7)
  sql: SELECT b.title FROM book b JOIN shelf s ON s.book_id = b.id WHERE s.branch_id = 7
- name: NOT IN meets NULL
  reference: SELECT city FROM branch b WHERE NOT EXISTS (SELECT 1 FROM member m WHERE m.branch_id = b.id)
  sql: SELECT city FROM branch WHERE id NOT IN (SELECT branch_id FROM member)
  rows: 2
- name: correlation dropped
  reference: SELECT id FROM loan l WHERE days > (SELECT AVG(days) FROM loan o WHERE o.member_id = l.member_id)
  sql: SELECT id FROM loan WHERE days > (SELECT AVG(days) FROM loan)
  rows: 2
- name: UNION keeps no repeats
  reference: SELECT tier FROM member UNION SELECT code FROM branch
  sql: SELECT tier FROM member UNION ALL SELECT code FROM branch
  rows: 2
- name: INTERSECT is not AND
  reference: SELECT member_id FROM loan WHERE days = 7 INTERSECT SELECT member_id FROM loan WHERE fine = 5
  sql: SELECT DISTINCT member_id FROM loan WHERE days = 7 AND fine = 5
  rows: 2
- name: RANK leaves gaps
  reference: SELECT id, DENSE_RANK() OVER (ORDER BY days) FROM loan
  sql: SELECT id, RANK() OVER (ORDER BY days) FROM loan
  rows: 3
- name: window partition dropped
  reference: SELECT id, SUM(fine) OVER (PARTITION BY member_id) FROM loan
  sql: SELECT id, SUM(fine) OVER () FROM loan
  rows: 2
- name: window against a correlated sum
  reference: SELECT id, SUM(fine) OVER (PARTITION BY member_id) FROM loan
  sql: SELECT id, (SELECT SUM(fine) FROM loan o WHERE o.member_id = l.member_id) FROM loan l
- name: threshold inside a CTE
  reference: WITH t AS (SELECT member_id, days * 2 + 1 AS cost FROM loan) SELECT member_id FROM t WHERE cost > 91
  sql: SELECT member_id FROM loan WHERE days >= 45
  rows: 1
- name: recursive CTE
  reference: >-
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5)
    SELECT id FROM loan WHERE days IN (SELECT i FROM n)
  sql: SELECT id FROM loan WHERE days BETWEEN 1 AND 6
  rows: 1
- name: CASE boundary
  reference: SELECT CASE WHEN days <= 7 THEN 'short' WHEN days <= 21 THEN 'usual' ELSE 'long' END FROM loan
  sql: SELECT CASE WHEN days <= 7 THEN 'short' WHEN days < 21 THEN 'usual' ELSE 'long' END FROM loan
  rows: 1
- name: LIKE anchored at the start
  reference: SELECT id FROM book WHERE title LIKE 'Sea%'
  sql: SELECT id FROM book WHERE title LIKE '%Sea%'
  rows: 1
- name: LIKE against SUBSTR
  reference: SELECT id FROM member WHERE card LIKE '42%'
  sql: SELECT id FROM member WHERE SUBSTR(card, 1, 2) = '42'
- name: two parts of one text
  reference: SELECT id FROM member WHERE SUBSTR(card, 1, 4) = '2031' AND SUBSTR(card, 5, 2) = '08' AND tier = 'a'
  sql: SELECT id FROM member WHERE SUBSTR(card, 1, 4) = '2031' AND SUBSTR(card, 5, 2) = '08'
  rows: 1
- name: text length
  reference: SELECT id FROM book WHERE LENGTH(title) > 25
  sql: SELECT id FROM book WHERE LENGTH(title) >= 25
  rows: 1
- name: letter case
  reference: SELECT id FROM member WHERE LOWER(tier) = 'gold'
  sql: SELECT id FROM member WHERE tier = 'gold'
  rows: 1
- name: the last day is lost
  reference: SELECT id FROM loan WHERE lent_at >= '2031-03-01' AND lent_at < '2031-04-01'
  sql: SELECT id FROM loan WHERE lent_at BETWEEN '2031-03-01' AND '2031-03-31'
  rows: 1
- name: a month of any year
  reference: SELECT id FROM member WHERE STRFTIME('%Y', joined) = '2019' AND STRFTIME('%m', joined) = '02'
  sql: SELECT id FROM member WHERE joined BETWEEN '2019-02-01' AND '2019-02-27'
  rows: 1
  only: [sqlite]
- name: a year as a range
  reference: SELECT id FROM member WHERE STRFTIME('%Y', joined) = '2019'
  sql: SELECT id FROM member WHERE joined BETWEEN '2019-01-01' AND '2019-12-31'
  only: [sqlite]
- name: a year cut short
  reference: SELECT id FROM loan WHERE EXTRACT(YEAR FROM lent_at) = 2019
  sql: SELECT id FROM loan WHERE lent_at BETWEEN DATE '2019-01-01' AND DATE '2019-12-31'
  rows: 1
  only: [duckdb, postgres]
- name: an interval
  reference: SELECT id FROM member WHERE joined + INTERVAL '30 days' < DATE '2024-03-01'
  sql: SELECT id FROM member WHERE joined + INTERVAL '30 days' <= DATE '2024-03-01'
  rows: 1
  only: [duckdb, postgres]
- name: days between two columns
  reference: >-
    SELECT l.id FROM loan l JOIN member m ON m.id = l.member_id WHERE JULIANDAY(l.lent_at) - JULIANDAY(m.joined) > 90
  sql: >-
    SELECT l.id FROM loan l JOIN member m ON m.id = l.member_id WHERE JULIANDAY(l.lent_at) - JULIANDAY(m.joined) >= 90
  rows: 2
  only: [sqlite]
- name: a dozen rows
  reference: SELECT member_id FROM loan GROUP BY member_id HAVING COUNT(*) > 12
  sql: SELECT member_id FROM loan GROUP BY member_id HAVING COUNT(*) >= 12
  rows: 12
- name: a dozen through a join
  reference: SELECT m.name FROM member m JOIN loan l ON l.member_id = m.id GROUP BY m.id, m.name HAVING COUNT(*) > 10
  sql: SELECT m.name FROM member m JOIN loan l ON l.member_id = m.id GROUP BY m.id, m.name HAVING COUNT(*) > 11
  rows: 12
- name: an exact sum
  reference: SELECT member_id FROM loan GROUP BY member_id HAVING SUM(fine) > 137
  sql: SELECT member_id FROM loan GROUP BY member_id HAVING SUM(fine) >= 137
  rows: 1
- name: an exact sum of small parts
  reference: SELECT member_id FROM loan WHERE fine < 50 GROUP BY member_id HAVING SUM(fine) > 137
  sql: SELECT member_id FROM loan WHERE fine < 50 GROUP BY member_id HAVING SUM(fine) >= 137
  rows: 3
- name: an exact sum of products
  reference: SELECT member_id FROM loan GROUP BY member_id HAVING SUM(fine * days) > 1009
  sql: SELECT member_id FROM loan GROUP BY member_id HAVING SUM(fine * days) >= 1009
  rows: 1
- name: another LIMIT
  reference: SELECT id FROM book ORDER BY id LIMIT 5
  sql: SELECT id FROM book ORDER BY id LIMIT 6
  rows: 6
- name: another OFFSET
  reference: SELECT id FROM book ORDER BY id LIMIT 2 OFFSET 3
  sql: SELECT id FROM book ORDER BY id LIMIT 2 OFFSET 4
  rows: 4
- name: the other end
  reference: SELECT title FROM book WHERE pages > 1 ORDER BY pages DESC LIMIT 1
  sql: SELECT title FROM book WHERE pages > 1 ORDER BY pages LIMIT 1
  rows: 2
- name: a further sort key only breaks ties
  reference: SELECT title FROM book ORDER BY pages DESC LIMIT 1
  sql: SELECT title FROM book ORDER BY pages DESC, title LIMIT 1
- name: groups merged by name win a contest
  reference: SELECT m.name FROM member m JOIN loan l ON l.member_id = m.id GROUP BY m.id, m.name ORDER BY COUNT(*) DESC LIMIT 1
  sql: SELECT m.name FROM member m JOIN loan l ON l.member_id = m.id GROUP BY m.name ORDER BY COUNT(*) DESC LIMIT 1
  rows: 10
- name: integer division
  reference: SELECT fine * 1.0 / 2 FROM loan
  sql: SELECT fine / 2 FROM loan
  rows: 1
  only: [sqlite, postgres]
- name: float noise is no difference
  reference: SELECT fine * 100.0 / 7 FROM loan
  sql: SELECT fine / 7.0 * 100 FROM loan
  only: [sqlite]
- name: through a view
  reference: SELECT id FROM long_loan
  sql: SELECT id FROM loan WHERE days >= 28
  rows: 1
- name: a view spelled out
  reference: SELECT id FROM long_loan
  sql: SELECT id FROM loan WHERE days + 1 >= 30
- name: a qualified table
  reference: SELECT id FROM public.book WHERE public.book.pages > 10
  sql: SELECT id FROM book WHERE pages > 11
  rows: 1
  only: [postgres]
- name: GROUP BY a primary key
  reference: SELECT m.name, COUNT(l.id) FROM member m LEFT JOIN loan l ON l.member_id = m.id GROUP BY m.id
  sql: SELECT m.name, COUNT(*) FROM member m LEFT JOIN loan l ON l.member_id = m.id GROUP BY m.id
  rows: 1
  only: [sqlite, postgres]
- name: an arbitrary pick is no witness
  reference: SELECT name FROM member GROUP BY tier
  sql: SELECT name FROM (SELECT * FROM member ORDER BY name DESC) GROUP BY tier
  only: [sqlite]
- name: two scalar subqueries that each pick a row
  reference: SELECT (SELECT days FROM loan WHERE fine = 1) > (SELECT days FROM loan WHERE fine = 2)
  sql: >-
    SELECT (SELECT days FROM (SELECT * FROM loan ORDER BY days) WHERE fine = 1)
    > (SELECT days FROM (SELECT * FROM loan ORDER BY days DESC) WHERE fine = 2)
  only: [sqlite]
- name: a tie in a subquery is no witness
  reference: SELECT title FROM book WHERE id = (SELECT book_id FROM loan ORDER BY days LIMIT 1)
  sql: SELECT title FROM book WHERE id = (SELECT book_id FROM loan ORDER BY days, book_id DESC LIMIT 1)
- name: the clock, written two ways
  reference: SELECT id FROM member WHERE joined < DATE('now', '-30 days')
  sql: SELECT id FROM member WHERE JULIANDAY(CURRENT_DATE) - JULIANDAY(joined) > 30
  only: [sqlite]
- name: the clock, and a dropped filter
  reference: SELECT id FROM member WHERE joined < CURRENT_DATE AND tier = 'gold'
  sql: SELECT id FROM member WHERE joined < CURRENT_DATE
  rows: 1
