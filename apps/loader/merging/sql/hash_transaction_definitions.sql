-- A hash of how many of the file's customers and merchants are known, and of the terms of those merchants' offers.
-- Purchases change none of it.
WITH known_customers AS (
    SELECT customer_id FROM customers WHERE customer_id IN (SELECT customer_id FROM {staging_table})
    UNION
    SELECT customer_id FROM customers WHERE external_id IN (SELECT customer_external_id FROM {staging_table})
), known_merchants AS (
    SELECT merchant_id FROM merchants WHERE merchant_id IN (SELECT merchant_id FROM {staging_table})
    UNION ALL
    SELECT merchant_id FROM merchants WHERE external_id IN (SELECT merchant_external_id FROM {staging_table})
    UNION ALL
    SELECT ids[1] FROM ({name_matches}) matches WHERE cardinality(ids) = 1
)
SELECT concat_ws(
    ':', (SELECT count(*) FROM known_customers), (SELECT count(*) FROM known_merchants),
    coalesce(sum(hashtextextended(ROW({terms}, a.rule)::text, 0)), 0)
)
FROM offers o
JOIN audiences a USING (audience_id)
WHERE merchant_id IN (SELECT merchant_id FROM known_merchants)
