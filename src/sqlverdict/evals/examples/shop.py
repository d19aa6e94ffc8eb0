"""Generate the shop's database. The same rows come out every time."""

import sqlite3
from contextlib import closing
from datetime import date, timedelta
from random import Random

SHOP_FILE = "shop.sqlite"

_SCHEMA = """
CREATE TABLE customers (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  city TEXT
);
CREATE TABLE products (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  category TEXT NOT NULL,
  price INTEGER NOT NULL CHECK (price > 0)
);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id),
  ordered_on DATE NOT NULL,
  status TEXT NOT NULL CHECK (status IN ('paid', 'cancelled', 'refunded')),
  total INTEGER NOT NULL
);
CREATE TABLE order_items (
  order_id INTEGER NOT NULL REFERENCES orders (id),
  product_id INTEGER NOT NULL REFERENCES products (id),
  quantity INTEGER NOT NULL CHECK (quantity > 0),
  PRIMARY KEY (order_id, product_id)
);
"""
_FIRST_NAMES = "Ada Bruno Chen Dara Elif Farid Greta Hugo".split()
_LAST_NAMES = "Alvarez Berg Costa Dubois Eze".split()
_CITIES = ("Lisbon", "Oslo", "Lagos", "Lisbon", "Kyoto", None, "Oslo")
_PRODUCTS = (
    ("Kettle", "kitchen", 35),
    ("Chef's knife", "kitchen", 79),
    ("Coffee grinder", "kitchen", 49),
    ("Mug", "kitchen", 9),
    ("Desk lamp", "office", 42),
    ("Notebook", "office", 6),
    ("Office chair", "office", 189),
    ("Backpack", "outdoors", 65),
    ("Tent", "outdoors", 240),
    ("Water bottle", "outdoors", 18),
    ("Hammock", "outdoors", 55),
)
_ORDERS = 200


def shop_database() -> bytes:
    """The bytes of a SQLite file.

    Three coincidences let the demo's lucky answers match: no product costs exactly 50, every customer
    has an order, and no customer has two refunds.
    """
    random = Random(7)
    names = [f"{first} {last}" for last in _LAST_NAMES for first in _FIRST_NAMES]
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(_SCHEMA)
        for number, name in enumerate(names, start=1):
            db.execute("INSERT INTO customers VALUES (?, ?, ?)", (number, name, random.choice(_CITIES)))
        db.executemany("INSERT INTO products (name, category, price) VALUES (?, ?, ?)", _PRODUCTS)
        for order in range(1, _ORDERS + 1):
            is_first = order <= len(names)
            customer = order if is_first else random.randint(1, len(names))
            status = "paid" if random.random() < 0.8 else "refunded" if is_first else "cancelled"
            day = date(2024, 1, 1) + timedelta(days=3 * order + random.randrange(3))
            # The last product is never ordered.
            products = random.sample(range(1, len(_PRODUCTS)), random.randint(1, 3))
            items = [(order, product, random.randint(1, 4)) for product in products]
            total = sum(_PRODUCTS[product - 1][2] * quantity for _, product, quantity in items)
            db.execute(
                "INSERT INTO orders VALUES (?, ?, ?, ?, ?)", (order, customer, str(day), status, total)
            )
            db.executemany("INSERT INTO order_items VALUES (?, ?, ?)", items)
        db.commit()
        return db.serialize()
