INSERT INTO history (table_name, row_id, action, changes)
SELECT $1, new_row.{id}, 'CHANGED', differing.changes
FROM old_rows old_row
JOIN new_rows new_row USING ({id})
CROSS JOIN LATERAL (
    SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes
    FROM jsonb_each(to_jsonb(old_row) - {ignored}) earlier
    JOIN jsonb_each(to_jsonb(new_row)) later USING (key)
    WHERE earlier.value <> later.value
) differing
WHERE differing.changes IS NOT NULL
