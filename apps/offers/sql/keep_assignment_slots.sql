-- Gives the later assignments a counter of their own, so that none moves to slot 0 and inherits a deleted one's progress.
INSERT INTO assignment_progress (customer_id, offer_id, slot, uses, progress, contributions)
SELECT a.customer_id, a.offer_id, a.assignment_id, 0, 0, '{}'
FROM old_rows deleted
JOIN assignments a USING (customer_id, offer_id)
WHERE deleted.granted AND a.granted AND a.assignment_id > deleted.assignment_id
ON CONFLICT DO NOTHING
