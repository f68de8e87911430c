-- Adds amounts to customers.wallet_balance. A load can hold a customer's row for minutes, so the amount for a row that
-- is locked, or has just been replaced, goes to wallets.unposted_amount instead. The caller has locked the wallets.
WITH change AS MATERIALIZED (
    SELECT * FROM unnest(%(customer_ids)s::bigint[], %(customer_amounts)s::numeric[]) requested (id, amount)
), posted AS (
    UPDATE customers SET wallet_balance = wallet_balance + amount
    FROM change
    WHERE customer_id = change.id AND ctid = ANY(ARRAY(
        SELECT ctid FROM customers WHERE customer_id = ANY(%(customer_ids)s::bigint[]) FOR NO KEY UPDATE SKIP LOCKED
    ))
    RETURNING customer_id
)
INSERT INTO wallets (customer_id, unposted_amount)
SELECT id, amount FROM change WHERE NOT EXISTS (SELECT FROM posted WHERE customer_id = id)
ON CONFLICT (customer_id) DO UPDATE SET unposted_amount = wallets.unposted_amount + excluded.unposted_amount
