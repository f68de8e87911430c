-- The merchants of the offers whose budgets these amounts, which are already added, have exhausted or reopened.
SELECT merchant_id
FROM unnest(%(offer_ids)s::bigint[], %(offer_amounts)s::numeric[]) change (id, amount)
JOIN offers ON offer_id = change.id AND offer_id = ANY(%(offer_ids)s::bigint[])
WHERE is_offer_listed(offer_id, listing, budget, min_reward)
   <> is_offer_listed(offer_id, listing, budget + amount, min_reward)
