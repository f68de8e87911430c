UPDATE {target_table} t SET ({columns}) = ROW({values})
FROM {staging_table} s
WHERE s.{id_field} = t.{id_field} AND {is_valid_row} AND ROW({stored_values}) IS DISTINCT FROM ROW({values})
