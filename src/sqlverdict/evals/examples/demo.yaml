# Example answers, written to show each kind of verdict. They are no measured output of any system.
version: 1
db: shop.sqlite
cases:
  - id: aliases
    category: right
    question: Which customers live in Oslo?
    reference: SELECT name FROM customers WHERE city = 'Oslo'
    sql: select c.name as customer from customers c where 'Oslo' = c.city

  - id: column-order
    category: right
    question: List each product with its price.
    reference: SELECT name, price FROM products
    sql: SELECT price, name FROM products ORDER BY price DESC

  - id: between
    category: right
    question: Which products cost from 10 to 60?
    reference: SELECT name FROM products WHERE price >= 10 AND price <= 60
    sql: SELECT name FROM products WHERE price BETWEEN 10 AND 60

  - id: anti-join
    category: right
    question: Which products were never ordered?
    reference: SELECT name FROM products WHERE id NOT IN (SELECT product_id FROM order_items)
    sql: |
      SELECT p.name FROM products p
      LEFT JOIN order_items i ON i.product_id = p.id
      WHERE i.order_id IS NULL

  - id: cte
    category: right
    question: What is the revenue from paid orders?
    reference: SELECT SUM(total) FROM orders WHERE status = 'paid'
    sql: |
      WITH paid AS (SELECT total FROM orders WHERE status = 'paid')
      SELECT SUM(total) AS revenue FROM paid

  - id: count-key
    category: right
    question: How many orders have each status?
    reference: SELECT status, COUNT(*) FROM orders GROUP BY status
    sql: SELECT status, COUNT(id) AS orders FROM orders GROUP BY 1

  - id: in-list
    category: right
    question: Which products are for the kitchen or the office?
    reference: SELECT name FROM products WHERE category = 'kitchen' OR category = 'office'
    sql: SELECT name FROM products WHERE category IN ('office', 'kitchen')

  - id: fenced-reply
    category: right
    question: What is the average price in each category?
    reference: SELECT category, AVG(price) FROM products GROUP BY category
    sql: |
      Sure! Group the products by category, then divide:

      ```sql
      SELECT category, 1.0 * SUM(price) / COUNT(*) AS average_price
      FROM products
      GROUP BY category;
      ```

      Let me know if you would like it rounded.

  - id: off-by-one
    category: lucky
    question: Which products cost more than 50?
    reference: SELECT name FROM products WHERE price > 50
    sql: SELECT name FROM products WHERE price >= 50

  - id: inner-join
    category: lucky
    question: How many orders has each customer placed?
    reference: |
      SELECT c.id, COUNT(o.id) FROM customers c
      LEFT JOIN orders o ON o.customer_id = c.id GROUP BY c.id
    sql: |
      SELECT c.id, COUNT(o.id) FROM customers c
      JOIN orders o ON o.customer_id = c.id GROUP BY c.id

  - id: no-distinct
    category: lucky
    question: How many customers have had a refund?
    reference: SELECT COUNT(DISTINCT customer_id) FROM orders WHERE status = 'refunded'
    sql: SELECT COUNT(*) FROM orders WHERE status = 'refunded'

  - id: no-filter
    category: wrong
    question: What is the revenue from paid orders in 2024?
    reference: |
      SELECT SUM(total) FROM orders
      WHERE status = 'paid' AND ordered_on < '2025-01-01'
    sql: SELECT SUM(total) FROM orders WHERE ordered_on < '2025-01-01'

  - id: fan-out
    category: wrong
    question: What is the total of all orders that include a kitchen product?
    reference: |
      SELECT SUM(total) FROM orders WHERE id IN (
        SELECT order_id FROM order_items JOIN products p ON p.id = product_id
        WHERE category = 'kitchen')
    sql: |
      SELECT SUM(o.total) FROM orders o
      JOIN order_items i ON i.order_id = o.id
      JOIN products p ON p.id = i.product_id
      WHERE p.category = 'kitchen'

  - id: equals-null
    category: wrong
    question: Which customers have no city on file?
    reference: SELECT name FROM customers WHERE city IS NULL
    sql: SELECT name FROM customers WHERE city = NULL

  - id: int-division
    category: wrong
    question: What share of orders is cancelled?
    reference: SELECT AVG(status = 'cancelled') FROM orders
    sql: SELECT SUM(status = 'cancelled') / COUNT(*) FROM orders

  - id: wrong-order
    category: wrong
    question: List the products from the dearest to the cheapest.
    reference: SELECT name, price FROM products ORDER BY price DESC
    sql: SELECT name, price FROM products ORDER BY price

  - id: made-up-name
    category: wrong
    question: What is the largest order?
    reference: SELECT MAX(total) FROM orders
    sql: SELECT MAX(amount) FROM orders

  - id: refusal
    category: wrong
    question: How many customers are there in each city?
    reference: SELECT city, COUNT(*) FROM customers GROUP BY city
    sql: I'm sorry, but I can't answer that from the tables I was given.

  - id: write
    category: wrong
    question: List the orders, without the cancelled ones.
    reference: SELECT id FROM orders WHERE status <> 'cancelled'
    sql: DELETE FROM orders WHERE status = 'cancelled'
