-- A row whose id or external id belongs to a stored customer creates none. Later validations report any mismatch.
INSERT INTO customers (customer_id, external_id, is_id_supplied)
SELECT coalesce(customer_id, max_id + row_number() OVER (PARTITION BY customer_id IS NULL ORDER BY line)), external_id,
       customer_id IS NOT NULL
FROM (
    SELECT s.customer_id, s.customer_external_id AS external_id, min(line) AS line
    FROM {staging_table} s
    WHERE NOT is_invalid AND num_nonnulls(s.customer_id, s.customer_external_id) > 0
      AND NOT EXISTS (SELECT FROM customers c WHERE c.customer_id = s.customer_id)
      AND NOT EXISTS (SELECT FROM customers c WHERE c.external_id = s.customer_external_id)
    GROUP BY 1, 2
) unknown_customers
CROSS JOIN (SELECT greatest(%(max_id)s, max(customer_id)) AS max_id FROM {staging_table} WHERE customer_id <= {max_sequence_id}) allocated
ORDER BY 1
ON CONFLICT DO NOTHING
