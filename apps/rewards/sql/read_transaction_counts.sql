-- The next customers after an id, each with the number of their transactions and of their merchants.
SELECT customer_id, transaction_count, merchant_count
FROM (SELECT customer_id FROM customers WHERE customer_id > %s ORDER BY customer_id LIMIT %s) customer
CROSS JOIN LATERAL (
    SELECT count(*) AS transaction_count, count(DISTINCT merchant_id) AS merchant_count
    FROM transactions t
    WHERE t.customer_id = customer.customer_id
) counts
ORDER BY customer_id
