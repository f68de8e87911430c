-- A failure rolls this statement back too, so the trigger cannot stay disabled.
ALTER TABLE rewards DISABLE TRIGGER pgtrigger_append_only_f6463;

UPDATE rewards line
SET merchant_id = purchase.merchant_id,
    kind = CASE WHEN line.transaction_id = purchase_id THEN 'REWARD' ELSE 'CORRECTION' END,
    cause = CASE WHEN line.transaction_id <> purchase_id THEN 'REFUND' END
FROM purchases purchase
WHERE purchase.transaction_id = purchase_id;

ALTER TABLE rewards ENABLE TRIGGER pgtrigger_append_only_f6463;
ANALYZE rewards;
