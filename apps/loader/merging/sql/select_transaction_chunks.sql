-- Returns the rows in the order of application, as JSON arrays of TransactionRow.
-- The order is by time and then by line. A refund that would precede its purchase is placed directly after it.
-- A credit sorts at the end of its local day, as its window does, and so does a row that resends it with refund_of.
SELECT position / {rows_per_chunk} AS index, json_agg(json_build_array(
    line, transaction_id, customer_id, customer_external_id, merchant_id, merchant_external_id, business_name,
    amount::text, occurred_at, refund_of, {history_only} OR coalesce(history_only, false)
) ORDER BY position)::text AS content
FROM (
    SELECT s.*, row_number() OVER (
        ORDER BY CASE WHEN is_early THEN purchase.occurred_at ELSE sort_time END,
                 CASE WHEN is_early THEN purchase.occurred_at ELSE s.occurred_at END,
                 CASE WHEN is_early THEN purchase.line ELSE s.line END,
                 is_early IS TRUE, s.line
    ) - 1 AS position
    FROM {staging_table} s
    LEFT JOIN (
        SELECT DISTINCT ON (transaction_id) transaction_id, occurred_at, line FROM {staging_table}
        WHERE transaction_id IN (SELECT refund_of FROM {staging_table}) AND NOT is_invalid
        ORDER BY transaction_id, occurred_at, line
    ) purchase ON purchase.transaction_id = s.refund_of
    LEFT JOIN (
        SELECT DISTINCT transaction_id FROM {staging_table} WHERE amount < 0 AND refund_of IS NULL AND NOT is_invalid
    ) credit ON credit.transaction_id = s.transaction_id
    CROSS JOIN LATERAL (
        SELECT CASE WHEN credit.transaction_id IS NULL THEN s.occurred_at
            ELSE ((s.occurred_at AT TIME ZONE '{time_zone}')::date + 1)::timestamp AT TIME ZONE '{time_zone}' END
    ) sort_key (sort_time)
    CROSS JOIN LATERAL (
        SELECT (purchase.occurred_at, purchase.occurred_at, purchase.line) > (sort_time, s.occurred_at, s.line)
    ) refund (is_early)
    WHERE {row_filter}
) ordered
GROUP BY index
ORDER BY index
