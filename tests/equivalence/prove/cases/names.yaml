- about: aliases, qualification, case and stars
  proved:
    - [SELECT name FROM team, SELECT T.NAME AS n FROM Team AS t]
    - [SELECT * FROM team, "SELECT id, code, name, tag, rank FROM team"]
    - [SELECT p.* FROM player p JOIN team t ON p.team_id = t.id, SELECT player.* FROM team JOIN player ON team.id = team_id]
    - ["SELECT name, id FROM team", "SELECT id, name FROM team"]
  unproved:
    - [SELECT name FROM team, SELECT name FROM player]
    - [SELECT SUM(rank) v FROM team, SELECT AVG(rank) v FROM team]
    - [SELECT t.name FROM player p JOIN team t ON p.team_id = t.id, SELECT p.name FROM player p JOIN team t ON p.team_id = t.id]
    - ["SELECT a.id FROM player a, player b WHERE a.rank < b.rank", "SELECT b.id FROM player a, player b WHERE a.rank < b.rank"]

- about: positions and aliases in GROUP BY and ORDER BY
  proved:
    - ["SELECT name, COUNT(*) AS n FROM team GROUP BY 1 ORDER BY n", "SELECT name, COUNT(*) FROM team GROUP BY name ORDER BY 2"]
    - [SELECT rank AS id FROM team ORDER BY id, SELECT rank FROM team ORDER BY rank ASC]
    - [SELECT id FROM team ORDER BY rank, SELECT id FROM team ORDER BY rank NULLS FIRST]
  unproved:
    - [SELECT rank AS id FROM team ORDER BY id, SELECT rank FROM team ORDER BY id]
    - [SELECT id FROM team ORDER BY id, SELECT id FROM team ORDER BY id DESC]
    - [SELECT id FROM team ORDER BY rank, SELECT id FROM team ORDER BY rank NULLS LAST]
    - ["SELECT id, rank FROM team ORDER BY (1)", "SELECT rank, id FROM team ORDER BY (1)"]
    - ["SELECT *, id AS rank FROM team ORDER BY rank", "SELECT *, id FROM team ORDER BY id"]

- about: the default place of NULLs is the dialect's
  dialect: duckdb
  proved:
    - [SELECT id FROM team ORDER BY rank DESC, SELECT id FROM team ORDER BY rank DESC NULLS LAST]
  unproved:
    - [SELECT id FROM team ORDER BY rank, SELECT id FROM team ORDER BY rank NULLS FIRST]

- about: SQLite's double-quoted text
  proved:
    - [SELECT id FROM team WHERE name = "Ann", SELECT id FROM team WHERE name = 'Ann']
  unproved:
    - [SELECT id FROM team WHERE name = "Code", SELECT id FROM team WHERE name = 'Code']
    - [SELECT id FROM team WHERE name = "Ann", SELECT id FROM team WHERE name = "ann"]
    - [SELECT "rowid" FROM note, SELECT 'rowid' FROM note]
    - [SELECT "count(*)" FROM (SELECT count(*) FROM team), SELECT 'count(*)' FROM (SELECT count(*) FROM team)]

- about: names that PostgreSQL makes up or tells apart
  dialect: postgres
  proved:
    - [SELECT id FROM team_view WHERE rank > 1, SELECT v.id FROM team_view v WHERE 1 < v.rank]
    - [SELECT id FROM team_view, SELECT id FROM team]
  unproved:
    - ["SELECT rank::text FROM team ORDER BY rank", "SELECT rank::text FROM team ORDER BY team.rank"]
    - ['SELECT "A" FROM (SELECT id AS a, rank AS "A" FROM team) t', SELECT id FROM team]

- about: without a schema
  schema: false
  proved:
    - [SELECT a AS x FROM t WHERE a > 1 AND b = 'x', SELECT t.a AS y FROM t WHERE 'x' = b AND 1 < a]
    - ["SELECT a, SUM(b) FROM t GROUP BY 1", "SELECT a, SUM(b) FROM t GROUP BY a"]
    - [SELECT * FROM t WHERE a = 1 AND b = 2, SELECT * FROM t AS u WHERE b = 2 AND a = 1]
    - [select my_function(a) from t, SELECT MY_FUNCTION( a ) FROM t]
  unproved:
    - [SELECT a FROM t WHERE a = b, SELECT a FROM t WHERE b = a]
    - [SELECT a FROM t WHERE a = 1, SELECT a FROM t WHERE a = '1']
    - [SELECT "a" FROM t, SELECT "A" FROM t]
    - [SELECT COUNT(a) FROM t, SELECT COUNT(*) FROM t]
    - [SELECT * FROM t, SELECT * FROM u]
    - [SELECT a FROM one.t, SELECT a FROM two.t]
