-- Gives each row that has no id the next value of the target table's sequence, in line order.
WITH allocated AS MATERIALIZED (
    SELECT line, nextval((SELECT pg_get_serial_sequence('{target_table}', '{id_field}')::regclass)) AS id
    FROM (SELECT line FROM {staging_table} s WHERE {id_field} IS NULL AND {is_valid_row} ORDER BY line) new_rows
)
UPDATE {staging_table} s SET {id_field} = allocated.id FROM allocated WHERE s.line = allocated.line
