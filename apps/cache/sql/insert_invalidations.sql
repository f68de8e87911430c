-- One invalidation contains up to 1,000 ids, so that a bulk write inserts few rows.
-- Trigger bodies in migrations contain this statement: any change to it needs a migration of those triggers.
INSERT INTO cache_marks (kind, ids)
SELECT '{kind}', array_agg(id)
FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM ({ids}) found) stale (id)) numbered
GROUP BY row_index / 1000
ORDER BY row_index / 1000
