from sqlverdict.engines import connect
from sqlverdict.solvers.schema_text import schema_text

SCRIPT = """
CREATE TABLE hidden (id INTEGER PRIMARY KEY);
CREATE TABLE owners (
    id INTEGER PRIMARY KEY, hidden_id INTEGER REFERENCES hidden (id), "group" TEXT, date DATE);
CREATE TABLE "Pet List" (
    "order" INTEGER NOT NULL, "select" TEXT, "Name" TEXT, owner INTEGER REFERENCES owners (id));
CREATE VIEW counts AS SELECT COUNT(*) AS n FROM hidden;
"""


def test_it_shows_the_allowed_tables_and_gives_away_no_other(make_db, engine_kind):
    with connect(make_db(engine_kind, SCRIPT)) as engine:
        schema = engine.schema()
    text = schema_text(schema, [schema.table(name) for name in ("owners", "Pet List", "counts")])
    owners, pets, view = text.splitlines()

    assert "hidden" not in text.replace("hidden_id", "")
    assert "FOREIGN KEY (owner) REFERENCES owners (id)" in pets
    assert view.startswith("CREATE VIEW counts (n")
    with connect(make_db(engine_kind, owners + pets)) as copy:
        assert copy.execute('SELECT * FROM "Pet List"').columns == ("order", "select", "Name", "owner")
    assert "CREATE TABLE hidden" in schema_text(schema)
