-- Empties the unposted amounts of some locked wallets, and returns what they were.
UPDATE wallets SET unposted_amount = 0
FROM (SELECT * FROM wallets WHERE customer_id = ANY(%(customer_ids)s::bigint[])) previous
WHERE wallets.customer_id = previous.customer_id AND wallets.customer_id = ANY(%(customer_ids)s::bigint[])
RETURNING previous.customer_id, previous.unposted_amount
