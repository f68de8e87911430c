SELECT count(*) AS row_count,
       (array_agg(line ORDER BY line))[:{max_lines}] AS first_lines,
       (array_agg(value ORDER BY line))[1] AS first_value
FROM ({query}) affected_rows (line, value)
