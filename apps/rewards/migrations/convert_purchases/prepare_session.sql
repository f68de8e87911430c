SET LOCAL work_mem = '64MB';
SET LOCAL jit = off;
-- The conversion is not an edit, so the history triggers skip it.
SET LOCAL offerengine.counting = on;
SET CONSTRAINTS ALL IMMEDIATE;

CREATE AGGREGATE pg_temp.merge_jsonb(jsonb) (SFUNC = jsonb_concat, STYPE = jsonb, INITCOND = '{}');

-- The changes of some columns of a table, with the values that they replaced. An id can be reused, so the changes from
-- before its last deletion are those of another row.
CREATE FUNCTION pg_temp.read_changes(changed_table text, column_names text[])
RETURNS TABLE (change_id bigint, row_id bigint, changed_at timestamptz, previous_values jsonb) LANGUAGE sql STABLE AS $$
    SELECT id, row_id, changed_at,
           (SELECT jsonb_object_agg(key, value -> 0) FROM jsonb_each(changes) WHERE key = ANY(column_names))
    FROM history
    LEFT JOIN (
        SELECT row_id, max(id) AS deletion_id FROM history
        WHERE table_name = changed_table AND action = 'DELETED'
        GROUP BY row_id
    ) deletion USING (row_id)
    WHERE table_name = changed_table AND action = 'CHANGED' AND changes ?| column_names AND id > coalesce(deletion_id, 0)
$$;
