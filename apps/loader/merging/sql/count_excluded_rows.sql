SELECT count(*) FILTER (WHERE is_invalid) AS skipped_count,
       count(duplicate_of_line) FILTER (WHERE NOT is_invalid) AS duplicate_count
FROM {staging_table}
