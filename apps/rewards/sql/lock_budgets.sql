-- The conflict clause locks an existing row without writing it.
INSERT INTO offer_spend (offer_id)
SELECT offer_id FROM unnest(%(offer_ids)s::bigint[]) offer_id ORDER BY offer_id
ON CONFLICT (offer_id) DO UPDATE SET spent = 0 WHERE false
