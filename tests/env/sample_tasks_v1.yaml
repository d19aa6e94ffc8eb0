version: 1
databases:
  library:
    ddl: |
      CREATE TABLE shelves (id INTEGER PRIMARY KEY);
      CREATE TABLE books (
        id INTEGER PRIMARY KEY,
        shelf INTEGER NOT NULL REFERENCES shelves,
        title TEXT NOT NULL,
        genre TEXT,
        price REAL NOT NULL,
        added DATE NOT NULL
      );
    tables:
      shelves: {rows: 5}
      books:
        rows: 60
        columns:
          title: Book {n}
          genre: [poetry, crime, null]
          price: {min: 2, max: 30, step: 0.5}
          added: {min: 2020-01-01, max: 2020-12-31}
tasks:
  - id: cheap
    name: Cheap books
    difficulty: easy
    description: A filter.
    db: library
    objective: List the titles of the books that cost less than 10.
    required_columns: [title]
    constraints: [Any order will do.]
    hints: [Look at price.]
    slow_sql: SELECT title FROM books WHERE id IN (SELECT id FROM books WHERE price < 10)
    reference: SELECT title FROM books WHERE price < 10
    max_steps: 2
    held_out: true
