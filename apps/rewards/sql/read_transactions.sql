-- The rows that pass a filter, in arrival order, as JSON for TransactionRecord.
SELECT coalesce(json_agg(record ORDER BY arrival_id), '[]')::text
FROM (
    SELECT id AS arrival_id, transaction_id, customer_id, merchant_id, amount, occurred_at, history_only, refund_of,
           unmatched, refunded, answer::json AS result, snapshot::json, outcome::json, allocations::json, relinked_from,
           unlinked_fields, dismissal -> 'historyOnly' AS history_only_before_dismissal, created_at,
           coalesce(names, jsonb_build_object('customerId', customer_id, 'merchantId', merchant_id)) AS identifiers
    FROM transactions
    WHERE {row_filter}
) record
