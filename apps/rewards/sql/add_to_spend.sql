-- In id order, so that two batches cannot deadlock.
INSERT INTO offer_spend (offer_id, spent)
SELECT * FROM unnest(%(offer_ids)s::bigint[], %(offer_amounts)s::numeric[]) change (offer_id, amount) ORDER BY offer_id
ON CONFLICT (offer_id) DO UPDATE SET spent = offer_spend.spent + excluded.spent
