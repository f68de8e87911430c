-- For each transaction that refunds or is refunded, a description of how the allocations differ from it, or NULL.
WITH allocation AS (
    SELECT transaction_id AS refund_id, key AS purchase_id, value::numeric AS amount
    FROM transactions, jsonb_each_text(allocations)
    WHERE allocations IS NOT NULL
)
SELECT CASE WHEN refunded IS DISTINCT FROM coalesce(total, 0) THEN format(
    'purchase "%s" is refunded by %s; its allocations give %s',
    coalesce(transaction_id, purchase_id), coalesce(refunded, 0.00), coalesce(total, 0.00)
) END
FROM (SELECT transaction_id, refunded FROM transactions WHERE refunded <> 0) purchase
FULL JOIN (SELECT purchase_id, sum(amount) AS total FROM allocation GROUP BY purchase_id) allocated
    ON purchase_id = transaction_id
UNION ALL
SELECT CASE WHEN coalesce(total, 0) > -amount
    OR (unmatched IS NULL AND dismissal IS NULL AND coalesce(total, 0) < -amount) THEN
    format('refund "%s" is for %s; its allocations give %s', transaction_id, -amount, coalesce(total, 0.00))
END
FROM transactions
LEFT JOIN (SELECT refund_id, sum(amount) AS total FROM allocation GROUP BY refund_id) allocated
    ON refund_id = transaction_id
WHERE amount < 0
