-- Move published invalidations to `cache_changes`, which the direct keys consume, and store the new sync token.
WITH deleted AS (
    DELETE FROM cache_marks WHERE id = ANY(%(invalidation_ids)s::bigint[]) RETURNING kind, ids
), inserted AS (
    INSERT INTO cache_changes (kind, ids) SELECT kind, ids FROM deleted
)
INSERT INTO cache_state (id, position) VALUES (1, %(sync_token)s)
ON CONFLICT (id) DO UPDATE SET position = excluded.position
