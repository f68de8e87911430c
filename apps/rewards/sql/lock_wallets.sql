-- The conflict clause locks an existing row without writing it.
INSERT INTO wallets (customer_id)
SELECT customer_id FROM unnest(%(customer_ids)s::bigint[]) customer_id ORDER BY customer_id
ON CONFLICT (customer_id) DO UPDATE SET unposted_amount = 0 WHERE false
