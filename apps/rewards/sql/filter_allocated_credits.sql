-- The unlinked credits that are allocated to the given purchases. OFFSET keeps the subquery a probe of the index.
id = ANY(ARRAY(
    SELECT credit.id
    FROM transactions purchase
    CROSS JOIN LATERAL (
        SELECT id FROM transactions t
        WHERE t.customer_id = purchase.customer_id AND t.merchant_id = purchase.merchant_id
          AND t.refund_of IS NULL AND t.allocations ? purchase.transaction_id
        OFFSET 0
    ) credit
    WHERE purchase.transaction_id = ANY(%s::text[])
))
