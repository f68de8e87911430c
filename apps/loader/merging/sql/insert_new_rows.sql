-- The sort also makes the scan of the target table finish before the first row is inserted.
INSERT INTO {target_table} ({columns})
SELECT {values} FROM {staging_table} s LEFT JOIN {target_table} t ON t.{id_field} = s.{id_field}
WHERE t.{id_field} IS NULL AND {is_valid_row}
ORDER BY s.{id_field}
