-- Sets the id of each row whose natural key matches a stored row, and returns the rows with several matches.
WITH matched AS (
    SELECT s.line, min(t.{id_field}) AS id, count(*) AS match_count
    FROM {staging_table} s
    JOIN {target_table} t ON {join_condition}
    WHERE {row_filter}
    GROUP BY s.line
), updated AS (
    UPDATE {staging_table} s SET {id_field} = matched.id, is_matched_by_key = true FROM matched WHERE s.line = matched.line
)
SELECT line, match_count FROM matched WHERE match_count > 1
