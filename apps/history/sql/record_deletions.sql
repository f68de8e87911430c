INSERT INTO history (table_name, row_id, action, changes)
SELECT $1, old_row.{id}, 'DELETED', (
    SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - {ignored})
)
FROM old_rows old_row
