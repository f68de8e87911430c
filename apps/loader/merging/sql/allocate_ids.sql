-- A duplicate row also consumes an id, so that row 5 gets id 5 on an empty installation.
UPDATE {staging_table} s SET {id_field} = %(max_id)s + numbered.id_offset
FROM (SELECT line, row_number() OVER (ORDER BY line) AS id_offset FROM {staging_table} WHERE {id_field} IS NULL) numbered
WHERE s.line = numbered.line
