-- The release did not record who chose an id. It allocated ids above every stored one up to 9e18, so an id was supplied
-- if it is above that, or if a higher one existed before it. The minute allows for concurrent inserts.
UPDATE customers SET is_id_supplied = true
WHERE customer_id IN (
    SELECT customer_id
    FROM (
        SELECT customer_id, created_at,
               min(created_at) FILTER (WHERE customer_id <= 9e18) OVER (ORDER BY customer_id DESC) AS passed_at
        FROM customers
    ) party
    WHERE customer_id > 9e18 OR passed_at < created_at - interval '1 minute'
);

UPDATE merchants SET is_id_supplied = true
WHERE merchant_id IN (
    SELECT merchant_id
    FROM (
        SELECT merchant_id, created_at,
               min(created_at) FILTER (WHERE merchant_id <= 9e18) OVER (ORDER BY merchant_id DESC) AS passed_at
        FROM merchants
    ) party
    WHERE merchant_id > 9e18 OR passed_at < created_at - interval '1 minute'
);
