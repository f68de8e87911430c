UPDATE transactions t
SET (customer_id, merchant_id, names, refund_of, refunded, history_only, unmatched, answer, snapshot, outcome,
     allocations, relinked_from, unlinked_fields)
  = (changed.customer_id, changed.merchant_id, changed.names::jsonb, changed.refund_of, changed.refunded,
     changed.history_only, changed.unmatched, changed.answer, changed.snapshot, changed.outcome,
     changed.allocations::jsonb, changed.relinked_from, changed.unlinked_fields::jsonb)
FROM json_to_recordset(%(transactions)s) AS changed (
    transaction_id text, customer_id bigint, merchant_id bigint, names text, refund_of text, refunded numeric,
    history_only boolean, unmatched text, answer text, snapshot text, outcome text, allocations text,
    relinked_from text, unlinked_fields text
)
WHERE t.transaction_id = changed.transaction_id AND t.transaction_id = ANY(%(transaction_ids)s::text[])
