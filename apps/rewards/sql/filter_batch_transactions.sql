-- The transactions with the batch's ids, the refunds that wait for them, and the credits that wait for its customers.
id = ANY(ARRAY(
    SELECT id FROM transactions WHERE transaction_id = ANY(%(transaction_ids)s::text[])
    UNION ALL
    SELECT id FROM transactions
    WHERE refund_of = ANY(%(transaction_ids)s::text[]) AND refund_of IS NOT NULL AND unmatched IS NOT NULL
    UNION ALL
    SELECT id FROM transactions
    WHERE customer_id = ANY(%(customer_ids)s::bigint[]) AND unmatched = 'credit_without_purchase'
))
