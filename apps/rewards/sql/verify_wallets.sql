-- For each customer, a description of how the wallet differs from the ledger, or NULL.
SELECT CASE WHEN balance <> expected THEN
    format('customer %s has a balance of %s; the opening balance and the ledger give %s', customer_id, balance, expected)
END
FROM (
    SELECT customer_id, wallet_balance + coalesce(unposted_amount, 0) AS balance,
           opening_balance + coalesce(total, 0) AS expected
    FROM customers
    LEFT JOIN wallets USING (customer_id)
    LEFT JOIN (SELECT customer_id, sum(amount) AS total FROM rewards GROUP BY customer_id) ledger USING (customer_id)
) wallet
