-- The largest groups of each party among some unmatched transactions, by the identifier that is unknown.
SELECT field, value, transaction_count, total_amount, last_occurred_at, group_count
FROM (
    SELECT field, value, count(*) AS transaction_count, sum(amount) AS total_amount,
           max(occurred_at) AS last_occurred_at, count(*) OVER (PARTITION BY party) AS group_count,
           row_number() OVER (PARTITION BY party ORDER BY count(*) DESC, value) AS position
    FROM (
        SELECT party, field, names ->> field AS value, amount, occurred_at
        FROM ({transactions}) unmatched, LATERAL (VALUES
            ('customer', CASE
                WHEN customer_id IS NOT NULL THEN NULL
                WHEN names ? 'customerId' THEN 'customerId'
                ELSE 'customerExternalId'
            END),
            ('merchant', CASE
                WHEN merchant_id IS NOT NULL THEN NULL
                WHEN names ? 'merchantId' THEN 'merchantId'
                WHEN names ? 'merchantExternalId' THEN 'merchantExternalId'
                ELSE 'businessName'
            END)
        ) identifiers (party, field)
        WHERE names ? field AND allocations IS NULL
    ) unknown_identifiers
    GROUP BY party, field, value
) groups
WHERE position <= %s
ORDER BY position
