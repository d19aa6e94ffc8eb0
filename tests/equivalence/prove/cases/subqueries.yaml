- about: CTEs, views and derived tables
  proved:
    - ["WITH top AS (SELECT id, name FROM team WHERE rank > 1) SELECT name FROM top WHERE id < 5", SELECT name FROM team WHERE id < 5 AND rank > 1]
    - [SELECT name FROM team_view, SELECT name FROM team]
    - ["SELECT name FROM (SELECT name, COUNT(*) AS n FROM team GROUP BY name) WHERE n > 1", SELECT name FROM team GROUP BY name HAVING COUNT(*) > 1]
    - [SELECT t.name FROM note n LEFT JOIN (SELECT * FROM team WHERE rank > 1) t ON t.id = n.team_id, SELECT t.name FROM note n LEFT JOIN team t ON t.id = n.team_id AND t.rank > 1]
    - ["SELECT MAX(n) FROM (SELECT name, COUNT(*) AS n FROM team GROUP BY name)", SELECT MAX(c) FROM (SELECT COUNT(id) AS c FROM team GROUP BY name)]
  unproved:
    - ["SELECT one FROM note n LEFT JOIN (SELECT id, 1 AS one FROM team) t ON t.id = n.team_id", SELECT 1 FROM note n LEFT JOIN team t ON t.id = n.team_id]
    - [SELECT COUNT(*) FROM (SELECT DISTINCT name FROM team), SELECT COUNT(*) FROM team]
    - [SELECT id FROM (SELECT id FROM team ORDER BY id LIMIT 2) WHERE id > 1, SELECT id FROM team WHERE id > 1 ORDER BY id LIMIT 2]
    - ["SELECT r FROM (SELECT id, RANK() OVER (ORDER BY id) AS r FROM team) WHERE id > 1", SELECT RANK() OVER (ORDER BY id) FROM team WHERE id > 1]
    - ["SELECT 1 FROM (SELECT name || '' AS x, tag FROM team) WHERE x = tag", SELECT 1 FROM team WHERE name || '' = tag]
    - ["WITH a AS (SELECT id FROM team), team AS (SELECT 7 AS id) SELECT id FROM a", SELECT id FROM team]
    - [WITH team AS (SELECT id FROM player) SELECT id FROM team, SELECT id FROM team]

- about: set operations
  proved:
    - [SELECT name FROM team UNION SELECT name FROM player, SELECT name FROM player UNION SELECT DISTINCT name FROM team]
    - [SELECT name FROM team INTERSECT SELECT name FROM player, SELECT name FROM player INTERSECT SELECT name FROM team]
    - [SELECT rank FROM team INTERSECT SELECT rank FROM player, SELECT rank FROM player INTERSECT SELECT rank FROM team]
    - [SELECT id FROM team WHERE rank = 1 UNION SELECT id FROM team WHERE name = 'a', SELECT id FROM team WHERE name = 'a' OR rank = 1]
    - [SELECT id FROM team WHERE rank = 1 INTERSECT SELECT id FROM team WHERE name = 'a', SELECT id FROM team WHERE name = 'a' AND rank = 1]
    - [SELECT id FROM team UNION ALL SELECT id FROM player ORDER BY 1, SELECT id FROM player UNION ALL SELECT id FROM team ORDER BY id]
  unproved:
    - [SELECT name FROM team UNION SELECT name FROM player, SELECT name FROM team EXCEPT SELECT name FROM player]
    - [SELECT rank FROM team EXCEPT SELECT rank FROM player, SELECT rank FROM player EXCEPT SELECT rank FROM team]
    - [SELECT name FROM team UNION SELECT name FROM player, SELECT name FROM team UNION ALL SELECT name FROM player]
    - [SELECT tag FROM team UNION SELECT name FROM player, SELECT name FROM player UNION SELECT tag FROM team]
    - ["SELECT id, rank FROM team UNION SELECT id, rank FROM player", "SELECT rank, id FROM team UNION SELECT id, rank FROM player"]
    - [SELECT name FROM team WHERE rank = 1 UNION SELECT name FROM team WHERE id = 1, SELECT name FROM team WHERE rank = 1 OR id = 1]
    - [SELECT name FROM team WHERE rank = 1 INTERSECT SELECT name FROM team WHERE id = 1, SELECT DISTINCT name FROM team WHERE rank = 1 AND id = 1]
    - [SELECT id FROM team UNION SELECT id FROM player INTERSECT SELECT team_id FROM note, SELECT id FROM team UNION SELECT * FROM (SELECT id FROM player INTERSECT SELECT team_id FROM note)]

- about: INTERSECT binds tighter outside SQLite
  dialect: duckdb
  proved:
    - [SELECT id FROM team UNION SELECT id FROM player INTERSECT SELECT team_id FROM note, SELECT id FROM team UNION (SELECT id FROM player INTERSECT SELECT team_id FROM note)]
  unproved:
    - [SELECT id FROM team UNION SELECT id FROM player INTERSECT SELECT team_id FROM note, (SELECT id FROM team UNION SELECT id FROM player) INTERSECT SELECT team_id FROM note]

- about: a rule that compares sets, by position
  rule: bird
  proved:
    - [SELECT DISTINCT name FROM team, SELECT name FROM team ORDER BY rank]
    - [SELECT name FROM team WHERE id IN (SELECT team_id FROM note), SELECT t.name FROM team t JOIN note n ON n.team_id = t.id]
    - [SELECT name FROM team UNION SELECT name FROM player, SELECT name FROM player UNION ALL SELECT name FROM team]
  unproved:
    - ["SELECT name, id FROM team", "SELECT id, name FROM team"]
    - [SELECT DISTINCT tag FROM team, SELECT tag FROM team]
    - [SELECT DISTINCT name FROM team ORDER BY name LIMIT 2, SELECT name FROM team ORDER BY name LIMIT 2]
    - [SELECT COUNT(DISTINCT name) FROM team, SELECT COUNT(name) FROM team]
    - SELECT {rank, id FROM (SELECT id, rank FROM team UNION SELECT id, rank FROM player) ~ id, rank FROM team UNION SELECT id, rank FROM player}

- about: what keeps a derived table from merging with its reader
  proved:
    - SELECT {x FROM (SELECT id + 1 AS x FROM team) ~ id + 1 FROM team}
    - SELECT {n FROM (SELECT name, COUNT(*) AS n FROM team GROUP BY name HAVING COUNT(*) > 1) WHERE n < 3 ORDER BY n LIMIT 2 OFFSET 1 ~ COUNT(*) FROM team GROUP BY name HAVING COUNT(*) > 1 AND COUNT(*) < 3 ORDER BY 1 LIMIT 2 OFFSET 1}
    - SELECT DISTINCT {n FROM (SELECT COUNT(*) AS n FROM team GROUP BY name) ~ COUNT(*) FROM team GROUP BY name}
    - SELECT {* FROM (SELECT DISTINCT name FROM team) ~ DISTINCT name FROM team}
    - SELECT {r FROM (SELECT id, RANK() OVER (ORDER BY id) AS r FROM team) ~ RANK() OVER (ORDER BY id) FROM team}
    - SELECT SUM(id) FROM (SELECT id{, name ~} FROM team ORDER BY id LIMIT 2)
    - SELECT {* FROM (SELECT id FROM team UNION SELECT rank FROM player) ~ id FROM team UNION SELECT rank FROM player}
    - SELECT t.name, {c.n FROM team t JOIN (SELECT team_id, COUNT(*) AS n FROM note WHERE code > '' GROUP BY team_id HAVING COUNT(*) > 1) c ON c.team_id = t.id WHERE c.n < 4 ~ COUNT(*) FROM team t JOIN note n ON n.team_id = t.id WHERE n.code > '' GROUP BY t.id HAVING COUNT(*) > 1 AND COUNT(*) < 4}
    - SELECT id FROM {(SELECT id, id > 1 AND rank > 1 AS x FROM team) WHERE x ~ team WHERE id > 1 AND rank > 1}
    - SELECT name FROM {(SELECT name, COUNT(*) > 1 AND name > 'a' AS x FROM team GROUP BY name) WHERE x ~ team WHERE name > 'a' GROUP BY name HAVING COUNT(*) > 1}
    - SELECT (SELECT COUNT(*) FROM (SELECT code FROM note WHERE team_id = t.id UNION SELECT name FROM team)) FROM {team_view ~ team} t
    - SELECT COUNT(*) FROM {team_view ~ team} GROUP BY name
    - SELECT id FROM (SELECT id{, name ~} FROM team ORDER BY id LIMIT 2)
    - SELECT DISTINCT name FROM team t WHERE EXISTS (SELECT 1 FROM (SELECT code FROM note WHERE team_id = t.id ORDER BY code LIMIT 1)) {ORDER BY 1 ~}
  unproved:
    - SELECT name FROM {(SELECT DISTINCT name, rank FROM team) ~ team}
    - SELECT {name FROM (SELECT DISTINCT name, rank FROM team) ~ DISTINCT name FROM team}
    - SELECT {* FROM (SELECT DISTINCT name FROM team) ~ name FROM team}
    - SELECT {DISTINCT ~} n FROM (SELECT COUNT(*) AS n FROM team GROUP BY name)
    - SELECT n FROM (SELECT COUNT(*) AS n FROM team GROUP BY name {HAVING COUNT(*) > 1 ~}) WHERE n < 3
    - SELECT n FROM (SELECT COUNT(*) AS n FROM team GROUP BY name) ORDER BY n {LIMIT 1 ~}
    - SELECT n FROM (SELECT COUNT(*) AS n FROM team GROUP BY name) ORDER BY n LIMIT 1 {OFFSET 1 ~}
    - SELECT n FROM (SELECT COUNT(*) AS n FROM team GROUP BY name) ORDER BY n {DESC ~}
    - SELECT {COUNT(*) FROM (SELECT name FROM team GROUP BY name) ~ COUNT(*) FROM team GROUP BY name}
    - SELECT COUNT(*) OVER () FROM {(SELECT id FROM team ORDER BY id LIMIT 2) ORDER BY 1 ~ team ORDER BY id LIMIT 2}
    - SELECT SUM(x) FROM (SELECT COUNT(*) OVER () AS x FROM {(SELECT id FROM team ORDER BY id LIMIT 2) ~ team ORDER BY id LIMIT 2})
    - SELECT SUM(x) FROM (SELECT {DISTINCT ~} rank AS x FROM (SELECT rank FROM team ORDER BY rank LIMIT 2))
    - SELECT {DISTINCT ~} rank FROM (SELECT rank FROM team ORDER BY rank LIMIT 2)
    - SELECT id FROM (SELECT id FROM team ORDER BY id LIMIT 2) {ORDER BY id DESC LIMIT 1 ~}
    - SELECT id FROM (SELECT id FROM team ORDER BY id LIMIT 2) {LIMIT 1 ~}
    - SELECT id FROM (SELECT id FROM team ORDER BY id LIMIT 2) ORDER BY id {DESC ~}
    - SELECT SUM(n) FROM (SELECT {n FROM (SELECT COUNT(*) AS n FROM team GROUP BY name ORDER BY 1 LIMIT 2) WHERE n > 1 ~ COUNT(*) AS n FROM team GROUP BY name HAVING COUNT(*) > 1 ORDER BY 1 LIMIT 2})
    - SELECT {r FROM (SELECT name, COUNT(*) OVER () AS r FROM team GROUP BY name) WHERE name > 'a' ~ COUNT(*) OVER () FROM team GROUP BY name HAVING name > 'a'}
    - SELECT {n FROM (SELECT COUNT(*) AS n FROM team) WHERE n > 1 ~ COUNT(*) FROM team}
    - SELECT t.id FROM team t LEFT JOIN (SELECT * FROM note {WHERE code > 'a' ~}) n ON n.team_id = t.id
    - SELECT t.id FROM team t LEFT JOIN (SELECT * FROM note) n ON n.team_id = t.{id ~ rank}
    - SELECT t.id FROM team t LEFT JOIN (SELECT n.team_id FROM note n{, player ~}) n ON n.team_id = t.id
    - SELECT t.id FROM team t {LEFT ~} JOIN (SELECT DISTINCT team_id, code FROM note) n ON 1
    - SELECT EXISTS (SELECT 1 FROM note n LEFT JOIN {(SELECT t.id AS x, id FROM player) p ON p.id = n.team_id WHERE x ~ player p ON p.id = n.team_id WHERE t.id} IS NULL) FROM team t
    - SELECT {c.x FROM (SELECT 1) LEFT JOIN (SELECT COUNT(*) AS x FROM team) c ON 0 ~ COUNT(*) FROM team}
    - SELECT t.id FROM team t, (SELECT id FROM player ORDER BY id LIMIT {1 ~ 2})
    - SELECT u.{id ~ rank} FROM team t, (SELECT id, rank FROM player ORDER BY id LIMIT 2) u WHERE u.id < u.rank
    - SELECT {u ~ v}.id FROM (SELECT id FROM player ORDER BY id LIMIT 2) u, (SELECT id FROM player ORDER BY id LIMIT 3) v WHERE u.id < v.id
    - SELECT {id FROM (SELECT id, rank FROM team UNION SELECT id, rank FROM player) ~ id FROM team UNION SELECT id FROM player}
    - SELECT id{, id ~, rank} FROM (SELECT id, rank FROM team UNION SELECT id, rank FROM player)
    - SELECT {id, id FROM (SELECT id, rank FROM team UNION SELECT id, rank FROM player) ~ id, id FROM team UNION SELECT id, id FROM player}
    - SELECT * FROM (SELECT id FROM team UNION SELECT id FROM player) {WHERE id > 1 ~}
    - SELECT u.id FROM (SELECT id FROM team UNION SELECT id FROM player) u{, note ~}
    - SELECT (SELECT COUNT(*) FROM note WHERE team_id = {t.id ~ note.team_id}) FROM (SELECT id FROM team) t
    - SELECT (SELECT COUNT(*) FROM team b WHERE b.rank < {a ~ b}.id) FROM team a
    - SELECT (SELECT {n ~ COUNT(*)} + COUNT(*) FROM player) FROM {(SELECT COUNT(*) AS n FROM team GROUP BY name) ~ team GROUP BY name}
    - SELECT {DISTINCT * FROM (SELECT ~ * FROM (SELECT DISTINCT} rank FROM team ORDER BY rank LIMIT 2)
    - SELECT n FROM (SELECT COUNT(*) AS n FROM team GROUP BY name {ORDER BY 1 LIMIT 2) WHERE n > 1 ~ HAVING COUNT(*) > 1 ORDER BY 1 LIMIT 2)}
    - SELECT id FROM {(SELECT id FROM team ORDER BY id LIMIT 2) ~ team}
    - SELECT (SELECT MAX(t.id) FROM note) FROM team t {GROUP BY t.id ~}

- about: what keeps grouping from moving past a join
  proved:
    - SELECT t.name FROM team t JOIN {(SELECT team_id FROM note GROUP BY team_id HAVING COUNT(*) > 1) c ON c.team_id = t.id ~ note c ON c.team_id = t.id GROUP BY t.id HAVING COUNT(*) > 1}
  unproved:
    - SELECT {n FROM team t JOIN (SELECT team_id, COUNT(*) AS n FROM note GROUP BY 1) c ON c.team_id = t.rank ~ COUNT(*) FROM team t JOIN note c ON c.team_id = t.rank GROUP BY c.team_id}
    - SELECT {n FROM player p, team t JOIN (SELECT team_id, COUNT(*) AS n FROM note GROUP BY 1) c ON c.team_id = t.id ~ COUNT(*) FROM player p, team t JOIN note c ON c.team_id = t.id GROUP BY c.team_id}
    - SELECT n FROM team t JOIN (SELECT team_id, COUNT(*) AS n FROM note GROUP BY 1 {ORDER BY 2 LIMIT 1 ~}) c ON c.team_id = t.id
    - SELECT n FROM team t JOIN (SELECT {DISTINCT ~} team_id, COUNT(*) AS n FROM note GROUP BY 1, code) c ON c.team_id = t.id
    - SELECT {n FROM team t JOIN (SELECT team_id, COUNT(*) OVER () AS n FROM note GROUP BY 1) c ON c.team_id = t.id ~ COUNT(*) OVER () FROM team t JOIN note c ON c.team_id = t.id GROUP BY c.team_id}
    - SELECT {n FROM team t, (SELECT COUNT(*) AS n FROM note) WHERE t.id = 1 ~ COUNT(*) FROM team t, note WHERE t.id = 1}
    - SELECT n FROM team t {LEFT ~} JOIN (SELECT team_id, COUNT(*) AS n FROM note GROUP BY 1) c ON c.team_id = t.id
    - SELECT {n FROM team t LEFT JOIN (SELECT team_id, COUNT(*) AS n FROM note GROUP BY 1) c ON c.team_id = t.id WHERE t.id = 1 ~ COUNT(*) FROM team t, note WHERE t.id = 1 GROUP BY team_id}
    - SELECT COUNT(*) FROM team t JOIN {(SELECT team_id FROM note GROUP BY 1) c ON c.team_id = t.id ~ note c ON c.team_id = t.id GROUP BY c.team_id}
    - SELECT n FROM team t JOIN (SELECT team_id, COUNT(*) AS n FROM note {WHERE code > 'a' ~} GROUP BY 1) c ON c.team_id = t.id
    - SELECT n FROM team t JOIN (SELECT team_id, COUNT(*) AS n FROM note GROUP BY 1 {HAVING COUNT(*) > 1 ~}) c ON c.team_id = t.id
    - SELECT n FROM team t JOIN (SELECT team_id, COUNT(*) AS n FROM note GROUP BY 1) c ON c.team_id = t.id {AND n > 1 ~}
    - SELECT (SELECT {n ~ COUNT(*)} + COUNT(*) FROM player) FROM team t JOIN {(SELECT team_id, COUNT(*) AS n FROM note GROUP BY 1) c ON c.team_id = t.id ~ note c ON c.team_id = t.id GROUP BY c.team_id}

- about: what keeps set operations apart
  proved:
    - SELECT id FROM team UNION {ALL ~} SELECT id FROM player UNION SELECT team_id FROM note
    - SELECT id FROM {team ~ player} UNION ALL SELECT team_id FROM note UNION ALL SELECT id FROM {player ~ team}
    - SELECT {name FROM team WHERE rank = 1 UNION SELECT name FROM team WHERE id = 1 ~ DISTINCT name FROM team WHERE rank = 1 OR id = 1}
    - SELECT {name FROM team EXCEPT SELECT name FROM player ~ DISTINCT name FROM team t WHERE NOT EXISTS (SELECT 1 FROM player WHERE name = t.name)}
    - SELECT {name FROM player EXCEPT SELECT name FROM team ~ DISTINCT name FROM player p WHERE NOT EXISTS (SELECT 1 FROM team WHERE name = p.name)}
    - SELECT name FROM team WHERE rank = 1 {UNION SELECT name FROM team WHERE ~ OR} id = 1 UNION SELECT name FROM player
  unproved:
    - SELECT id FROM team UNION {ALL ~} SELECT id FROM player UNION ALL SELECT team_id FROM note
    - SELECT id FROM team {EXCEPT ~ UNION} SELECT id FROM player UNION SELECT team_id FROM note
    - SELECT id FROM team {UNION ~ INTERSECT} SELECT id FROM player INTERSECT SELECT team_id FROM note
    - SELECT {DISTINCT ~} name FROM team UNION ALL SELECT name FROM player
    - SELECT {name FROM team WHERE rank = 1 UNION ALL SELECT name FROM team WHERE id = 1 ~ DISTINCT name FROM team WHERE rank = 1 OR id = 1}
    - SELECT {name FROM team WHERE rank = 1 UNION SELECT code FROM team WHERE id = 1 ~ DISTINCT name FROM team WHERE rank = 1 OR id = 1}
    - SELECT {MAX(id) FROM team WHERE rank = 1 UNION SELECT MAX(id) FROM team WHERE rank = 2 ~ MAX(id) FROM team WHERE rank = 1 OR rank = 2}
    - SELECT name FROM team WHERE rank = 1 UNION SELECT name FROM team WHERE rank = 2 {GROUP BY name HAVING COUNT(*) > 1 ~}
    - SELECT name FROM team WHERE rank = 1 {GROUP BY name HAVING COUNT(*) > 1 ~} UNION SELECT name FROM team WHERE rank = 2
    - SELECT t.name FROM team t WHERE t.id = 1 UNION SELECT t.name FROM team t{, note ~} WHERE t.id = 2
    - SELECT 1 FROM team WHERE id = 1 UNION SELECT 1 FROM {player ~ team}
    - SELECT a.name FROM team a, team b WHERE a.id = 1 UNION SELECT a.name FROM team a, team b WHERE {a ~ b}.id = 2
    - SELECT b.name FROM team a, team b WHERE a.id = 1 UNION SELECT b.name FROM team a, team b WHERE {a ~ b}.id = 2
    - SELECT n.code FROM team t LEFT JOIN note n ON n.team_id = t.id UNION SELECT n.code FROM team t LEFT JOIN note n ON n.team_id = t.{rank ~ id}
    - SELECT {name FROM team EXCEPT SELECT name FROM player ~ name FROM team t WHERE NOT EXISTS (SELECT 1 FROM player WHERE name = t.name)}
    - SELECT name FROM team {WHERE id > 1 ~} EXCEPT SELECT name FROM player
    - SELECT name FROM team EXCEPT SELECT name FROM player {WHERE id > 1 ~}
    - SELECT name FROM team {EXCEPT ~ INTERSECT} SELECT name FROM player
    - SELECT {id FROM team EXCEPT SELECT code FROM note ~ id FROM team t WHERE NOT EXISTS (SELECT 1 FROM note WHERE t.id = code)}
    - SELECT {id, rank FROM team EXCEPT SELECT id, rank FROM player ~ id, rank FROM team WHERE id NOT IN (SELECT id FROM player)}
    - SELECT {name, rank FROM team EXCEPT SELECT name, rank FROM team WHERE id > 1 ~ DISTINCT name, rank FROM team WHERE name NOT IN (SELECT name FROM team WHERE id > 1)}
    - SELECT name FROM team EXCEPT SELECT name FROM player {GROUP BY name HAVING COUNT(*) > 1 ~}
    - SELECT COUNT(*) FROM (SELECT typeof(x) AS y FROM (SELECT {score AS x FROM player UNION SELECT id FROM team ~ id AS x FROM team UNION SELECT score FROM player})) WHERE y = 'real'
    - SELECT typeof(x) FROM (SELECT {id + 0 AS x FROM team UNION SELECT score + 0 FROM player ~ score + 0 AS x FROM player UNION SELECT id + 0 FROM team})

- about: set operations that count, and that convert
  dialect: duckdb
  proved:
    - SELECT name FROM {team ~ player} INTERSECT ALL SELECT name FROM {player ~ team}
    - SELECT name FROM team {EXCEPT ~ EXCEPT DISTINCT} SELECT name FROM player
  unproved:
    - SELECT name FROM team EXCEPT {ALL ~} SELECT name FROM player
    - SELECT name FROM team INTERSECT {ALL ~} SELECT name FROM player
    - SELECT name FROM {team ~ player} EXCEPT ALL SELECT name FROM {player ~ team}
    - SELECT id FROM team UNION ALL {(SELECT score FROM player UNION ALL SELECT code FROM note) ~ SELECT score FROM player UNION ALL SELECT code FROM note}
    - SELECT id + 1 FROM team UNION ALL {(SELECT score + 1 FROM player UNION ALL SELECT code || '' FROM note) ~ SELECT score + 1 FROM player UNION ALL SELECT code || '' FROM note}
    - SELECT {1.5 ~ 1.50} UNION ALL SELECT name FROM team
    - SELECT id, rank FROM team UNION {BY NAME ~} SELECT rank, id FROM player
    - (SELECT id FROM team ORDER BY id LIMIT 1) UNION SELECT id FROM team WHERE id = {2 ~ 3}
    - '{(SELECT id FROM team ORDER BY id LIMIT 1) ~ SELECT id FROM team} UNION SELECT id FROM team WHERE id = 2'
    - '{(SELECT id FROM team) ORDER BY id LIMIT 1 ~ SELECT id FROM team}'
    - SELECT 1 IN ({(SELECT id FROM team) ORDER BY id LIMIT 0 ~ SELECT id FROM team})
    - SELECT {DISTINCT ~} score FROM player UNION SELECT name FROM team
    - SELECT {id FROM team UNION SELECT name FROM team ~ name FROM team UNION SELECT id FROM team}
    - SELECT {id + 1, name FROM team UNION SELECT score + 1, name FROM player ~ score + 1, name FROM player UNION SELECT id + 1, name FROM team}
    - SELECT COUNT(*) FROM (SELECT id FROM team ORDER BY id {OFFSET 1 ~})
    - SELECT y FROM {(SELECT '1.5' AS q, id + 1 AS y FROM team) WHERE y < CAST(q AS INT) ~ (SELECT id + 1 AS y FROM team) WHERE y < CAST('1.5' AS INT)}

- about: what an OFFSET or a HAVING makes count
  proved:
    - SELECT id FROM team WHERE EXISTS (SELECT {DISTINCT ~} name FROM player LIMIT 1)
  unproved:
    - SELECT id FROM team WHERE EXISTS (SELECT {DISTINCT ~} name FROM player LIMIT 1 OFFSET 1)
    - SELECT id FROM team WHERE EXISTS (SELECT name FROM player {LIMIT 1 OFFSET 1 ~})
    - SELECT name FROM player WHERE id = 1 {LIMIT 1 OFFSET 1 ~}
    - SELECT name FROM team WHERE name IN (SELECT {DISTINCT ~} name FROM player ORDER BY name LIMIT 2)
    - SELECT name FROM team WHERE name IN (SELECT {DISTINCT ~} name FROM player LIMIT 2)
    - SELECT {name FROM player GROUP BY name HAVING rank > 1 ~ DISTINCT name FROM player}
    - SELECT {COUNT(*) OVER () FROM player GROUP BY name ~ DISTINCT COUNT(*) OVER () FROM player}
    - SELECT {name, COUNT(*) OVER () FROM player GROUP BY name ~ DISTINCT name, COUNT(*) OVER () FROM player}
