INSERT INTO old_customers
SELECT id, coalesce((
    SELECT 0::bigint || (SELECT audience_ids FROM memberships m WHERE m.customer_id = id)
    FROM customers c
    WHERE c.customer_id = id AND c.created_by <> {actor}
), ARRAY[]::bigint[])
FROM ({ids_query}) recorded (id)
ON CONFLICT DO NOTHING
