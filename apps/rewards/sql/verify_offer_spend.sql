-- For each offer, a description of how its spend differs from the ledger or exceeds its budget, or NULL.
SELECT CASE
    WHEN spent <> expected THEN format('offer %s has spent %s; the ledger gives %s', offer_id, spent, expected)
    WHEN spent > budget THEN format('offer %s has spent %s; its budget is %s', offer_id, spent, budget)
END
FROM (
    SELECT offer_id, budget, coalesce(spent, 0.00) AS spent, coalesce(total, 0.00) AS expected
    FROM offers
    LEFT JOIN offer_spend USING (offer_id)
    LEFT JOIN (SELECT offer_id, sum(amount) AS total FROM rewards GROUP BY offer_id) ledger USING (offer_id)
) spend
