"""A system under test that knows the starter suite's answers."""

ANSWERS = {
    "Which customers live in Oslo?": "SELECT name FROM customers WHERE city = 'Oslo'",
    "How many orders have each status?": "SELECT status, COUNT(id) FROM orders GROUP BY status",
    "What is the revenue from paid orders?": "SELECT SUM(total) FROM orders WHERE status = 'paid'",
}


def answer(case):
    return ANSWERS[case.question]
