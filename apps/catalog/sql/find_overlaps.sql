-- If any periods of a partition overlap, then two that are adjacent by start do. The newer row's id comes first.
SELECT greatest(id, previous_id), least(id, previous_id)
FROM (
    SELECT id, starts, lag(id) OVER by_start AS previous_id, lag(ends) OVER by_start AS previous_ends
    FROM {table}
    WHERE {condition}
    WINDOW by_start AS (PARTITION BY {partition_columns} ORDER BY starts NULLS FIRST, id)
) adjacent_rows
WHERE previous_id IS NOT NULL AND (previous_ends <= starts) IS NOT TRUE
LIMIT 100
