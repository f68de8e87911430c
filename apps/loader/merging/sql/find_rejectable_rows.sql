-- The valid rows that apps.rewards.validation can reject or find to be repeats, and the rows on which that depends.
CREATE TEMP TABLE rejectable_lines AS
WITH valid AS NOT MATERIALIZED (
    SELECT * FROM {staging_table} WHERE NOT is_invalid
), refunded AS (
    SELECT refund_of AS transaction_id FROM valid WHERE refund_of IS NOT NULL
)
SELECT line FROM valid WHERE refund_of IS NOT NULL OR occurred_at > now()
UNION
SELECT line FROM valid WHERE transaction_id IN (
    SELECT transaction_id FROM refunded
    UNION ALL
    SELECT transaction_id FROM valid GROUP BY transaction_id HAVING count(*) > 1
)
UNION
SELECT line FROM valid JOIN transactions USING (transaction_id)
UNION
SELECT line FROM valid s JOIN customers c ON c.external_id = s.customer_external_id AND c.customer_id <> s.customer_id
UNION
SELECT line FROM valid s JOIN merchants m ON m.external_id = s.merchant_external_id AND m.merchant_id <> s.merchant_id
