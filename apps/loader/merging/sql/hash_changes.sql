-- A hash of the rows and values that were changed in a table after a history id.
SELECT coalesce(sum(hashtextextended(changes::text, row_id)), 0)::text FROM history WHERE id > %s AND table_name = %s
