-- Returns each row whose key occurs on an earlier line, with the line of the first occurrence.
SELECT s.line, original.line AS first_line
FROM {staging_table} s
JOIN (
    SELECT {key}, min(s.line) FROM {staging_table} s WHERE {row_filter} GROUP BY {key} HAVING count(*) > 1
) original ({key_columns}, line) ON ({key}) = ({original_key}) AND s.line > original.line
WHERE {row_filter}
