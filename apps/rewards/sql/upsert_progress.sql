INSERT INTO assignment_progress (customer_id, offer_id, slot, uses, progress, contributions)
SELECT * FROM json_to_recordset(%(progress)s)
    AS counter (customer_id bigint, offer_id bigint, slot bigint, uses integer, progress numeric, contributions text)
ON CONFLICT (customer_id, offer_id, slot) DO UPDATE
SET uses = excluded.uses, progress = excluded.progress, contributions = excluded.contributions
