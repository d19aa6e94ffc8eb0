import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqlverdict.errors import InputError
from sqlverdict.schema import Kind, UniqueIndex, read_ddl


def summary(table):
    return " ".join(f"{each.name}:{each.kind}{'' if each.nullable else '!'}" for each in table.columns)


@pytest.mark.parametrize(
    ("dialect", "ddl", "expected"),
    [
        (
            "sqlite",
            "\ufeffcreate table t(a,b string,c date,d point,e money)",
            "a:other b:text c:date d:integer e:decimal",
        ),
        (
            "sqlite",
            "CREATE VIRTUAL TABLE t USING fts5(a, b UNINDEXED, tokenize = 'porter')",
            "a:other b:other",
        ),
        ("sqlite", "CREATE TABLE s (a INT)\nCREATE TABLE t (\n  b REAL,\n)", "b:float"),
        ("sqlite", "CREATE TABLE t (a INT); CREATE TABLE IF NOT EXISTS T (b INT)", "a:integer"),
        ("sqlite", "CREATE TABLE t (a INT); DROP TABLE t; CREATE TABLE t (b INT NOT NULL)", "b:integer!"),
        (
            "sqlite",
            "CREATE TABLE s (a INT); ALTER TABLE s ADD b TEXT; ALTER TABLE s RENAME TO t",
            "a:integer b:text",
        ),
        (
            "duckdb",
            "CREATE TABLE s (a INT NOT NULL); CREATE TABLE t AS SELECT *, a > 1 AS b FROM s",
            "a:integer b:boolean",
        ),
        ("duckdb", "CREATE TABLE t AS FROM (VALUES (1, 'x')) v(a, b)", "a:integer b:text"),
        (
            "duckdb",
            "CREATE VIEW t AS WITH c(a) AS (SELECT 1.5::DOUBLE) SELECT * FROM c UNION SELECT 2",
            "a:float",
        ),
        (
            "duckdb",
            "CREATE TABLE s (a INT, b DATE); CREATE VIEW t AS FROM s JOIN s r USING (a, b)",
            "a:integer b:date",
        ),
        (
            "postgres",
            'CREATE TABLE T (A int8, "B" double precision, value interval)',
            "a:integer B:float value:interval",
        ),
        ("postgres", r"CREATE TABLE t (a text DEFAULT E'\'; (' /* /* ; */ ( */ NOT NULL)", "a:text!"),
        ("postgres", "CREATE TABLE s (a uuid NOT NULL); CREATE TABLE t (LIKE s, b jsonb)", "a:uuid! b:json"),
        ("postgres", "CREATE TABLE t (a int); ALTER TABLE t ALTER a TYPE text USING a::text", "a:text"),
        (
            "snowflake",
            "create or replace transient table t (a number(9,2), b timestamp_ntz)",
            "A:decimal B:timestamp",
        ),
        (
            "bigquery",
            "CREATE TABLE `p.d.t` (a ARRAY<STRUCT<x INT64, y BOOL>>, b INT64 NOT NULL)",
            "a:list b:integer!",
        ),
        (
            "tsql",
            "CREATE TABLE [dbo].[t] ([a] [int] IDENTITY(1,1), b bit, c AS a + 1)\nGO\n",
            "a:integer! b:boolean c:other",
        ),
        ("oracle", "CREATE TABLE t (a VARCHAR2(9 CHAR) NOT NULL ENABLE)", "A:text!"),
        ("clickhouse", "CREATE TABLE t (a UInt8, b Nullable(String)) ENGINE = Memory", "a:integer! b:text"),
        (
            "hive",
            "CREATE TABLE t (a MAP<STRING, INT>) PARTITIONED BY (b DATE) STORED AS ORC",
            "a:other b:date",
        ),
    ],
)
def test_columns(dialect, ddl, expected):
    assert summary(read_ddl(ddl, dialect).table("t")) == expected


def test_a_mysql_dump():
    schema = read_ddl(
        r"""/*!40101 SET NAMES utf8 */;
        # a note; it's ignored
        DROP TABLE IF EXISTS `pet`;
        CREATE TABLE `pet` (
          `id` int unsigned NOT NULL AUTO_INCREMENT COMMENT 'it\'s unique',
          `size` enum('s','x,l') CHARACTER SET latin1 COLLATE latin1_bin DEFAULT NULL,
          `name` varchar(90), `mother` int,
          UNIQUE KEY `short` (`name`(10)), KEY `date` (`mother`), INDEX (`size`),
          CONSTRAINT `fk` FOREIGN KEY (`mother`) REFERENCES `pet` (`id`)
        ) ENGINE=InnoDB;
        INSERT INTO `pet` VALUES (1,'s','O\'Hara; (',NULL);
        ALTER TABLE `pet` ADD PRIMARY KEY (`id`), ADD KEY `other` (`name`);""",
        "mysql",
    )
    (pet,) = schema.tables
    assert summary(pet) == "id:integer! size:text name:text mother:integer"
    assert (pet.column("size").enum, pet.column("size").collation) == (("s", "x,l"), "latin1_bin")
    assert (pet.keys, pet.foreign_keys[0].parent_columns) == ((("id",),), ("id",))
    assert pet.unique_indexes == (UniqueIndex(expressions=("LEFT(`name`, 10)",)),)


def test_a_migration_leaves_only_what_still_holds():
    schema = read_ddl(
        """CREATE TABLE p (id int PRIMARY KEY, a int CONSTRAINT once UNIQUE, b int UNIQUE,
            c int CHECK (c > 0));
        CREATE TABLE q (p_id int REFERENCES p (id), d int);
        CREATE UNIQUE INDEX i ON q (d); DROP INDEX i;
        ALTER TABLE p DROP CONSTRAINT once, DROP COLUMN b;
        ALTER TABLE p ADD UNIQUE (c), DROP CONSTRAINT p_c_key;
        ALTER TABLE p RENAME COLUMN id TO code;
        ALTER TABLE p RENAME c TO "C";""",
        "postgres",
    )
    p, q = schema.tables
    assert (summary(p), p.keys, p.checks) == ("code:integer! a:integer C:integer", (("code",),), ('"C" > 0',))
    assert (q.keys, q.foreign_keys[0].parent_columns) == ((), ("code",))


def test_a_view_whose_columns_cannot_be_told_is_kept_without_any():
    view = read_ddl("CREATE VIEW v AS SELECT * FROM elsewhere", "postgres").table("v")
    assert (view.view, view.columns) == ("SELECT * FROM elsewhere", ())


def test_nothing_is_executed(tmp_path):
    ddl = f"ATTACH '{tmp_path}/a.db'; CREATE TABLE t (a INT); COPY t TO '{tmp_path}/t.csv'"
    assert read_ddl(ddl, "duckdb").table("t").columns[0].kind is Kind.INTEGER
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("CREATE TABLE t (a INT;", "never closed"),
        ("CREATE TABLE t (a TEXT DEFAULT 'x);", "quote"),
        ("INSERT INTO s VALUES ('x);\nCREATE TABLE t (a INT);", "quote"),
        ("/* old\nCREATE TABLE t (a INT);", "comment is never closed"),
        ("CREATE TABLE t ();", "no columns"),
        ("CREATE TABLE t;", "neither columns nor a query"),
        ("CREATE TABLE t (a INT, a INT);", "same name"),
        ("CREATE TABLE t (a INT, PRIMARY KEY (b));", "names b"),
        ("CREATE TABLE t AS SELECT * FROM 'rows.csv';", "cannot be told"),
        ("CREATE TABLE t (a INT CHECK " + "(" * 5000 + ");", "too deeply"),
        ("ALTER TABLE s DROP CONSTRAINT unheard_of;", "unheard_of"),
    ],
    ids=lambda value: value[:30],
)
def test_an_unreadable_definition_is_an_error_with_its_line(statement, message):
    with pytest.raises(InputError, match=rf"^line 3: .*{message}"):
        read_ddl(f"CREATE TABLE s (a INT UNIQUE);\n-- next\n{statement}", "duckdb")


def test_a_no_break_space_separates_words():
    (table,) = read_ddl("CREATE TABLE t (id INT NOT NULL, café TEXT)".replace(" ", "\xa0"), "postgres").tables
    assert [(each.name, each.nullable) for each in table.columns] == [("id", False), ("café", True)]


@pytest.mark.parametrize("text", ["", "schema.sql", "SELECT 1"])
def test_a_text_without_tables_is_an_error(text):
    with pytest.raises(InputError, match="defines no table"):
        read_ddl(text, "sqlite")


STARTS = (
    "CREATE TABLE t (|CREATE TABLE t|ALTER TABLE s|CREATE VIEW v|CREATE UNIQUE INDEX|CREATE TYPE e|DROP TABLE"
)
PIECES = """( ) ( ) , , . a s 'x' INT AS ENUM PRIMARY|KEY UNIQUE CHECK FOREIGN|KEY REFERENCES CONSTRAINT
    NOT|NULL ON COLLATE ADD DROP RENAME TO ALTER TYPE SELECT * FROM WHERE LIKE KEY x_ops (a) () ;""".split()


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from(STARTS.split("|")),
    st.lists(st.sampled_from(PIECES), max_size=8),
    st.sampled_from(["sqlite", "postgres", "mysql", "tsql"]),
)
def test_garbage_gives_a_consistent_schema_or_an_input_error(start, pieces, dialect):
    text = f"CREATE TABLE z (a INT); CREATE TABLE s (a INT); {start} {' '.join(pieces).replace('|', ' ')}"
    try:
        schema = read_ddl(text + ")" * (text.count("(") - text.count(")")), dialect)
    except InputError as error:
        assert "line 1" in str(error)
    else:
        assert all(table.column(name) for table in schema.tables for key in table.keys for name in key)
