- about: three-valued logic
  proved:
    - [SELECT id FROM team WHERE rank > 1 AND name = 'a', SELECT id FROM team WHERE name = 'a' AND 1 < rank]
    - [SELECT id FROM team WHERE NOT (rank > 1 OR name = 'a'), SELECT id FROM team WHERE rank <= 1 AND name != 'a']
    - ["SELECT id FROM team WHERE rank NOT IN (1, 2)", SELECT id FROM team WHERE rank <> 2 AND rank <> 1]
    - [SELECT id FROM team WHERE rank BETWEEN 1 AND 3, SELECT id FROM team WHERE rank <= 3 AND rank >= 1]
    - [SELECT id FROM team WHERE name NOT LIKE 'a%', SELECT id FROM team WHERE NOT name LIKE 'a%']
    - ["SELECT IIF(rank > 1, 1, NULL), IFNULL(rank, 0) FROM team", "SELECT CASE WHEN rank > 1 THEN 1 END, COALESCE(rank, 0) FROM team"]
    - [SELECT CASE rank WHEN 1 THEN 'a' END FROM team, SELECT CASE WHEN rank = 1 THEN 'a' END FROM team]
  unproved:
    - [SELECT id FROM team WHERE rank = 1 OR rank <> 1, SELECT id FROM team]
    - [SELECT NOT NOT rank FROM team, SELECT rank FROM team]
    - [SELECT rank AND rank FROM team, SELECT rank FROM team]
    - [SELECT id FROM team WHERE rank IS NOT 1, SELECT id FROM team WHERE rank <> 1]
    - [SELECT id FROM team WHERE rank IS TRUE, SELECT id FROM team WHERE rank IS 1]
    - ["SELECT id FROM team WHERE '1' IN (rank, id)", SELECT id FROM team WHERE '1' = rank OR '1' = id]
    - [SELECT NULL FROM team, SELECT 'None' FROM team]

- about: SQLite's affinities and collations
  proved:
    - [SELECT id FROM team WHERE rank = '2014', SELECT id FROM team WHERE rank = 2014]
    - [SELECT id FROM team WHERE code = 1, SELECT id FROM team WHERE code = '1']
    - [SELECT id FROM team WHERE tag = 'a', SELECT id FROM team WHERE 'a' = tag]
    - [SELECT CAST(rank AS FLOAT) FROM team, SELECT CAST(rank AS REAL) FROM team]
  unproved:
    - [SELECT code FROM note WHERE rank = '1', SELECT code FROM note WHERE rank = 1]
    - [SELECT id FROM team WHERE code = 01, SELECT id FROM team WHERE code = '01']
    - [SELECT id FROM team WHERE code = 1.0, SELECT id FROM team WHERE code = 1]
    - [SELECT id FROM team WHERE rank + 0 = '1', SELECT id FROM team WHERE rank + 0 = 1]
    - [SELECT id FROM team WHERE +rank = '1', SELECT id FROM team WHERE rank = '1']
    - [SELECT id FROM team WHERE tag = name, SELECT id FROM team WHERE name = tag]
    - [SELECT id FROM team WHERE name COLLATE NOCASE = code COLLATE BINARY, SELECT id FROM team WHERE code COLLATE BINARY = name COLLATE NOCASE]
    - [SELECT CAST(name AS STRING) FROM team, SELECT CAST(name AS TEXT) FROM team]
    - [SELECT CAST(score AS INTEGER) FROM player, SELECT CAST(score AS NUMERIC) FROM player]

- about: arithmetic is never regrouped or folded
  proved:
    - [SELECT rank * 2 + id FROM team, SELECT (id + (2 * rank)) FROM team]
    - [SELECT rank / 1.50 FROM team, SELECT rank / 1.5 FROM team]
  unproved:
    - [SELECT rank / (14.0 / 2.0) FROM team, SELECT rank / 7 FROM team]
    - [SELECT rank / 2.0 FROM team, SELECT rank / 2 FROM team]
    - [SELECT (score + rank) + id FROM player, SELECT score + (rank + id) FROM player]
    - [SELECT rank * 2 || id FROM team, SELECT (rank * 2) || id FROM team]
    - [SELECT rank + id % 2 FROM team, SELECT (rank + id) % 2 FROM team]
    - ["SELECT rank < id IN (1, 2) FROM team", "SELECT rank < (id IN (1, 2)) FROM team"]
    - ["SELECT MOD(score, 2) FROM player", SELECT score % 2 FROM player]
    - [SELECT 0xFFFFFFFFFFFFFFFF, SELECT 18446744073709551615]

- about: the scale of a decimal
  dialect: duckdb
  proved:
    - [SELECT 1.5, SELECT 1.50]
    - ["SELECT CAST(1.5 AS DECIMAL(10, 1))", "SELECT 1.50::DECIMAL(10, 2)"]
    - [SELECT rank * 1.5 FROM team WHERE rank > 0.5, SELECT rank * 1.50 FROM team WHERE rank > 0.500]
  unproved:
    - [SELECT CAST(1.5 AS TEXT), SELECT CAST(1.50 AS TEXT)]
    - [SELECT x || '' FROM (SELECT 1.5 AS x), SELECT x || '' FROM (SELECT 1.50 AS x)]
    - ["SELECT CAST(1.55 AS DECIMAL(10, 1))", SELECT 1.55]
    - [SELECT 10.0, SELECT 1.0]

- about: functions
  dialect: duckdb
  proved:
    - ["SELECT substring(name, 1, 2) FROM team", "SELECT SUBSTR(t.name, 1, 2) FROM team t"]
    - [SELECT id FROM team WHERE CURRENT_DATE > DATE '2020-01-01', "SELECT id FROM team WHERE '2020-01-01'::date < current_date"]
    - [SELECT RANK() OVER (ORDER BY rank) FROM team WHERE id > 1 AND id < 9, SELECT RANK() OVER (ORDER BY rank) FROM team WHERE id < 9 AND id > 1]
    - [SELECT SUM(id) FILTER (WHERE rank > 1) FROM team, SELECT SUM(id) FILTER (WHERE 1 < rank) FROM team]
  unproved:
    - [SELECT random(), SELECT random()]
    - ["SELECT DISTINCT id, unnest([1, 1]) FROM team", "SELECT id, unnest([1, 1]) FROM team"]
    - ["SELECT a + b FROM (SELECT list(id) a, list(rank) b FROM team)", "SELECT b + a FROM (SELECT list(id) a, list(rank) b FROM team)"]
    - ["SELECT {a: 1}", "SELECT {A: 1}"]
    - [SELECT SUM(id) FILTER (WHERE rank > 1) FROM team, SELECT SUM(id) FROM team]
    - [SELECT SUM(id) OVER (ORDER BY rank) FROM team, SELECT SUM(id) OVER (ORDER BY rank ROWS UNBOUNDED PRECEDING) FROM team]
    - [SELECT DISTINCT ON (rank) rank FROM team, SELECT rank FROM team]

- about: MySQL's text ignores case
  dialect: mysql
  proved:
    - [SELECT p.id FROM player p JOIN team t ON p.code = t.code, SELECT p.id FROM team t JOIN player p ON t.code = p.code]
  unproved:
    - [SELECT p.code FROM player p JOIN team t ON p.code = t.code, SELECT t.code FROM player p JOIN team t ON p.code = t.code]
    - [SELECT name || code FROM team, SELECT code || name FROM team]

- about: conditions keep every part
  proved:
    - SELECT id FROM team WHERE {NOT (rank > 1 AND name = 'a') ~ rank <= 1 OR name <> 'a'}
    - SELECT id FROM team WHERE {NOT name NOT LIKE 'a' ~ name LIKE 'a'}
    - SELECT id FROM team WHERE {(rank = 1 AND id = 1) OR (1 = rank AND id = 2) ~ rank = 1 AND (id = 1 OR id = 2)}
    - SELECT id FROM team WHERE {rank = 1 OR (rank = 1 AND id = 2) ~ rank = 1}
    - SELECT id FROM team WHERE {(id = 1 OR id = 2) OR id = 3 ~ id = 1 OR (id = 2 OR id = 3)}
    - SELECT id FROM team {WHERE TRUE ~}
    - SELECT name FROM team GROUP BY name HAVING COUNT(*) {<= 1 ~ < 2}
    - SELECT id FROM team WHERE {rank IS DISTINCT FROM 1 ~ NOT 1 IS NOT DISTINCT FROM rank}
    - SELECT id FROM team WHERE {rank IS NOT NULL ~ NOT rank IS NULL}
    - SELECT id FROM team WHERE name LIKE {'a%' ~ "a%"} ESCAPE 'a'
    - SELECT {-1 ~ - 1}, {team.id ~ id} FROM team WHERE code = {-1 ~ '-1'}
  unproved:
    - SELECT id FROM team WHERE {NOT (rank > 1 AND name = 'a') ~ rank <= 1 AND name <> 'a'}
    - SELECT id FROM team WHERE {(rank = 1 AND id = 1) OR (rank = 1 AND id = 2) ~ id = 1 OR id = 2}
    - SELECT id FROM team WHERE rank = 1 {OR rank <> 1 ~}
    - SELECT id FROM team WHERE rank < id {OR id < rank ~}
    - SELECT {rank + 1 AND rank + 1 ~ rank + 1} FROM team
    - SELECT name FROM team GROUP BY name HAVING COUNT(*) {<= 1 ~ < 3}
    - SELECT name FROM team GROUP BY name HAVING COUNT(*) {<= 1.5 ~ < 2.5}
    - SELECT name FROM team GROUP BY name HAVING COUNT(*) {>= 1.5 ~ > 0.5}
    - SELECT id FROM player WHERE score {<= 1 ~ < 2}
    - SELECT id FROM team WHERE rank IS {NOT ~} DISTINCT FROM 1
    - SELECT id FROM team WHERE {rank IS NOT DISTINCT FROM TRUE ~ TRUE IS NOT DISTINCT FROM rank}
    - SELECT id FROM team WHERE rank IS {TRUE ~ FALSE}
    - SELECT id FROM team WHERE rank IS {TRUE ~ NULL}
    - SELECT id FROM team WHERE {rank ~ id} IS TRUE
    - SELECT id FROM team WHERE name {NOT ~} LIKE 'a'
    - SELECT id FROM team WHERE name {LIKE ~ GLOB} 'a'
    - SELECT id FROM team WHERE name LIKE {'a' ~ 'b'}
    - SELECT id FROM team WHERE name LIKE 'a%' {ESCAPE 'a' ~}
    - SELECT id FROM team WHERE rank IN ({~ 1})
    - SELECT id FROM team WHERE id IN {((SELECT rank FROM player)) ~ (SELECT rank FROM player)}
    - SELECT id FROM team WHERE (id, rank) IN (SELECT id, {rank ~ team_id} FROM player)
    - SELECT {id ~ rank} IN (SELECT rank FROM player) FROM team
    - SELECT id IN (SELECT {id ~ rank} FROM player) FROM team
    - SELECT id FROM team WHERE rank IS {id ~ NULL}

- about: values keep every part
  dialect: duckdb
  proved:
    - SELECT EXTRACT({year ~ YEAR} FROM DATE '2020-01-01' + INTERVAL 1 {day ~ DAY}), {team.id ~ id} FROM team
    - SELECT SUM(id) OVER (PARTITION BY {name, rank ~ rank, name}) FROM team
    - SELECT SUM({id ~ team.id}) OVER (ORDER BY id ROWS 1 PRECEDING) FROM team
    - SELECT {TRY_CAST(name AS INT) ~ TRY_CAST(name AS INTEGER)} FROM team
    - SELECT {IF(id > 1, 1, 2) ~ CASE WHEN id > 1 THEN 1 ELSE 2 END} FROM team
    - SELECT {DISTINCT ~} p.id, t.name FROM player p JOIN team t ON t.id = p.rank
  unproved:
    - SELECT {-1 ~ 1}
    - SELECT {- -1 ~ -1}
    - SELECT {-id ~ id} FROM team
    - SELECT {TRUE ~ FALSE}
    - SELECT {TRY_CAST ~ CAST}(id AS TINYINT) FROM team
    - SELECT EXTRACT({year ~ month} FROM DATE '2020-01-01')
    - SELECT INTERVAL {1 ~ 2} DAY
    - SELECT INTERVAL 1 {DAY ~ MONTH}
    - SELECT INTERVAL (id + {1 ~ 2}) DAY FROM team
    - SELECT {CURRENT_DATE ~ CURRENT_TIMESTAMP} IS NULL
    - SELECT CASE WHEN id > 1 THEN {1 ~ 2} END FROM team
    - SELECT CASE WHEN id > 1 THEN 1 ELSE {2 ~ 3} END FROM team
    - SELECT CASE {id ~ rank} WHEN 1 THEN 1 END FROM team
    - SELECT {SUM ~ MAX}(id) FILTER (WHERE rank > 1) FROM team
    - SELECT SUM({id ~ rank}) FILTER (WHERE rank > 1) FROM team
    - SELECT SUM({DISTINCT ~} rank) FILTER (WHERE id > 1) FROM team
    - SELECT SUM(id) FILTER (WHERE rank > {1 ~ 2}) FROM team
    - SELECT MAX(id{, 2 ~}) FROM team
    - SELECT string_agg(DISTINCT name, {',' ~ ';'}) FROM team
    - SELECT string_agg(DISTINCT {name ~ code}, ',') FROM team
    - SELECT string_agg(name, ',' ORDER BY {id ~ rank}) FROM team
    - SELECT {SUM(1) ~ SUM(2)} FROM team
    - SELECT {SUM ~ MAX}(id) OVER () FROM team
    - SELECT SUM({id ~ rank}) OVER () FROM team
    - SELECT SUM({DISTINCT ~} rank) OVER () FROM team
    - SELECT SUM(id) OVER ({PARTITION BY name ~}) FROM team
    - SELECT SUM(id) OVER (ORDER BY {id ~ rank}) FROM team
    - SELECT SUM(id) OVER (ORDER BY id {DESC ~}) FROM team
    - SELECT SUM(id) OVER (ORDER BY id ROWS {1 ~ 2} PRECEDING) FROM team
    - SELECT SUM(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW {EXCLUDE CURRENT ROW ~}) FROM team
    - SELECT SUM(id) OVER (ORDER BY id ROWS x PRECEDING) FROM (SELECT id, {id ~ rank} AS x FROM team)
    - SELECT SUM(id) OVER w FROM team WINDOW w AS (ORDER BY {id ~ rank})
    - SELECT LAG(rank {IGNORE NULLS ~}) OVER (ORDER BY id) FROM team
    - SELECT id FROM {team, (SELECT '1.5' AS q) WHERE id < CAST(q AS INT) ~ team WHERE id < CAST('1.5' AS INT)}
    - SELECT INTERVAL {'1' ~ '1.5'} SECOND
    - SELECT name SIMILAR TO {'a' ~ 'b'} FROM team

- about: SQLite's MIN and MAX of several values
  proved:
    - SELECT MAX({id ~ team.id}, rank) FROM team
    - SELECT MIN({id ~ team.id}, rank) FROM team
  unproved:
    - SELECT MAX({id ~ name}, rank) FROM team
    - SELECT MAX(id, {rank ~ name}) FROM team
    - SELECT {MAX ~ MIN}(id, rank) FROM team

- about: operators that engines group differently
  proved:
    - SELECT {name || code || 'a' ~ (name || code) || 'a'} FROM team WHERE {id % 2 = 1 ~ 1 = id % 2}
    - SELECT {id > 1 AND CASE WHEN id = 1 THEN 1 END = 1 ~ CASE WHEN id = 1 THEN 1 END = 1 AND id > 1}, name || 'a', id * 2 FROM team
    - SELECT {(id + 1) % 2 ~ (1 + id) % 2} FROM team
  unproved:
    - SELECT {id = rank < 2 ~ (id = rank) < 2} FROM team
    - SELECT {id = rank < 2 ~ id = (rank < 2)} FROM team
    - SELECT {id || rank * 2 ~ id || (rank * 2)} FROM team
    - SELECT {id BETWEEN 1 AND 2 = 1 ~ id BETWEEN 1 AND (2 = 1)} FROM team
    - SELECT {id BETWEEN 1 AND 2 = 1 ~ (id BETWEEN 1 AND 2) = 1} FROM team
    - SELECT {id IS DISTINCT FROM rank = 1 ~ (id IS DISTINCT FROM rank) = 1} FROM team
    - SELECT {id IS DISTINCT FROM rank = 1 ~ id IS DISTINCT FROM (rank = 1)} FROM team
    - SELECT {id * NOT rank + 1 ~ (id * (NOT rank)) + 1} FROM team
    - SELECT {id * NOT rank + 1 ~ id * (NOT (rank + 1))} FROM team
    - SELECT {id * (rank) || 2 ~ (id * rank) || 2} FROM team
    - SELECT {id * CASE WHEN 1 THEN 2 END || 2 ~ (id * CASE WHEN 1 THEN 2 END) || 2} FROM team
    - SELECT {id || rank * 2 ~ (id || rank) * 2} FROM team
    - SELECT {id * rank || 2 ~ id * (rank || 2)} FROM team
