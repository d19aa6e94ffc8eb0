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
