- about: counts and DISTINCT over keys
  proved:
    - [SELECT COUNT(name) FROM team, SELECT COUNT(1) FROM team]
    - [SELECT COUNT(DISTINCT code) FROM team, SELECT COUNT(code) FROM team]
    - [SELECT COUNT(rank) FROM team WHERE rank > 1, SELECT COUNT(*) FROM team WHERE rank > 1]
    - [SELECT DISTINCT code FROM team WHERE code > '', SELECT code FROM team WHERE code > '']
    - [SELECT MAX(DISTINCT rank) FROM team, SELECT MAX(rank) FROM team]
    - [SELECT id FROM team WHERE name IS NOT NULL, SELECT id FROM team]
    - SELECT SUM({DISTINCT ~} id), AVG({DISTINCT ~} id), MIN({DISTINCT ~} rank) FROM team
    - SELECT COUNT({DISTINCT ~} p.id) FROM team t, player p WHERE t.rank = p.rank GROUP BY t.id
    - SELECT COUNT({DISTINCT ~} p.id) FROM team t, player p WHERE t.id = p.rank
  unproved:
    - [SELECT COUNT(code) FROM team, SELECT COUNT(*) FROM team]
    - [SELECT COUNT(NULL) FROM team, SELECT COUNT(*) FROM team]
    - [SELECT DISTINCT code FROM team, SELECT code FROM team]
    - [SELECT COUNT(p.id) FROM team t LEFT JOIN player p ON p.team_id = t.id, SELECT COUNT(*) FROM team t LEFT JOIN player p ON p.team_id = t.id]
    - [SELECT COUNT(DISTINCT t.id) FROM team t JOIN note n ON n.team_id = t.id, SELECT COUNT(*) FROM team t JOIN note n ON n.team_id = t.id]

- about: GROUP BY and HAVING
  proved:
    - ["SELECT t.name, COUNT(*) FROM team t JOIN note n ON n.team_id = t.id GROUP BY n.team_id", "SELECT t.name, COUNT(*) FROM note n JOIN team t ON n.team_id = t.id GROUP BY t.name, t.id"]
    - [SELECT name FROM team GROUP BY name, SELECT DISTINCT name FROM team]
    - [SELECT COUNT(*) FROM team GROUP BY rank HAVING rank > 1 AND COUNT(*) >= 1, SELECT COUNT(*) FROM team WHERE rank > 1 GROUP BY rank]
  unproved:
    - [SELECT COUNT(*) FROM team GROUP BY name, SELECT COUNT(*) FROM team GROUP BY id]
    - [SELECT COUNT(*) FROM team GROUP BY code, "SELECT COUNT(*) FROM team GROUP BY code, name"]
    - ["SELECT name FROM team GROUP BY name, rank", SELECT DISTINCT name FROM team]
    - [SELECT COUNT(*) FROM team WHERE rank = 1 GROUP BY rank, SELECT COUNT(*) FROM team WHERE rank = 1]
    - [SELECT COUNT(*) FROM team HAVING COUNT(*) > 0, SELECT COUNT(*) FROM team]
    - [SELECT name FROM team GROUP BY name HAVING COUNT(*) > 1, SELECT name FROM team GROUP BY name]
    - [SELECT name FROM team GROUP BY name HAVING SUM(rank) >= 2, SELECT name FROM team GROUP BY name HAVING SUM(rank) > 1]
    - SELECT COUNT(*) FROM team {HAVING ~ WHERE} 1 = 0
    - SELECT name FROM team GROUP BY name HAVING COUNT(*) > 0 {AND MAX(rank) > 1 ~}

- about: what the engine's plan decides is proved only as written
  proved:
    - ["SELECT name, MAX(rank) FROM team", "SELECT MAX(t.rank), t.name FROM team t"]
    - [SELECT group_concat(name) FROM team LIMIT 1, SELECT GROUP_CONCAT(t.name) FROM team t LIMIT 1]
    - [SELECT id FROM player WHERE id > 1 AND team_id = (SELECT id FROM team WHERE rank = 1), SELECT id FROM player WHERE (SELECT t.id FROM team t WHERE t.rank = 1) = team_id AND id > 1]
    - [SELECT COUNT(*) FROM team LIMIT 1, SELECT COUNT(*) FROM team]
  unproved:
    - ["SELECT t.name FROM team t, note n GROUP BY t.rank", "SELECT t.name FROM note n, team t GROUP BY t.rank"]
    - ["SELECT name, MIN(rank), MAX(rank) FROM team", "SELECT name, MAX(rank), MIN(rank) FROM team"]
    - ["SELECT name, MAX(DISTINCT rank) FROM team", "SELECT name, MAX(rank) FROM team"]
    - [SELECT name FROM team GROUP BY code ORDER BY MAX(rank), SELECT name FROM team GROUP BY code]
    - ["SELECT c, COUNT(*) FROM (SELECT 1 AS c FROM team)", "SELECT 1, COUNT(*) FROM team"]
    - ["SELECT group_concat(t.name) FROM team t, note", "SELECT group_concat(t.name) FROM note, team t"]
    - ["SELECT t.id, ROW_NUMBER() OVER () FROM team t, note", "SELECT t.id, ROW_NUMBER() OVER () FROM note, team t"]
    - ["SELECT t.id FROM team t, note LIMIT 2", "SELECT t.id FROM note, team t LIMIT 2"]
    - ["SELECT (SELECT t.id FROM team t, note)", "SELECT (SELECT t.id FROM note, team t)"]
    - ["SELECT DISTINCT tag FROM team, note", "SELECT DISTINCT tag FROM note, team"]
    - ["SELECT t.id FROM player p, team t WHERE p.name = t.tag AND t.tag IN (SELECT name FROM note)", "SELECT t.id FROM team t, player p WHERE p.name = t.tag AND t.tag IN (SELECT name FROM note)"]
    - [SELECT DISTINCT name FROM team ORDER BY rank, SELECT name FROM team GROUP BY name ORDER BY rank]

- about: order and limits
  proved:
    - [SELECT id FROM team ORDER BY rank, SELECT id FROM team]
    - ["SELECT id FROM team ORDER BY rank, name", SELECT id FROM team ORDER BY rank]
    - ["SELECT id FROM team ORDER BY rank LIMIT 1, 2", SELECT id FROM team ORDER BY rank LIMIT 2 OFFSET 1]
  unproved:
    - [SELECT id FROM team, SELECT id FROM team ORDER BY rank]
    - [SELECT id FROM team ORDER BY rank, "SELECT id FROM team ORDER BY rank, name"]
    - [SELECT id FROM team ORDER BY rank LIMIT 1, SELECT id FROM team ORDER BY rank LIMIT 3]
    - ["SELECT id FROM team ORDER BY rank, name LIMIT 1", SELECT id FROM team ORDER BY rank LIMIT 1]
    - [SELECT * FROM (SELECT id FROM team ORDER BY rank LIMIT 3), SELECT id FROM team ORDER BY rank LIMIT 3]
    - [SELECT rank FROM team ORDER BY rank LIMIT 1, SELECT MIN(rank) FROM team]
