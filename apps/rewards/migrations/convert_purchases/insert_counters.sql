INSERT INTO offer_spend (offer_id, spent) SELECT offer_id, spent FROM offers WHERE spent <> 0;

-- The contributions that remain after refunds, each with the JSON of its Contribution.
CREATE TEMP TABLE net_contributions ON COMMIT DROP AS
SELECT arrival_id, transaction_id, contributions.customer_id, offer_id, slot, reward_id, net_amount,
       json_build_array(net_amount, NOT coalesce(pins.stackable, offers.stackable)) AS contribution
FROM contributions
JOIN slots USING (assignment_id)
JOIN offers USING (offer_id)
LEFT JOIN pins USING (arrival_id, offer_id)
WHERE net_amount > 0;
ANALYZE net_contributions;

-- Uses are counted from the ledger, as the outcomes are, so that undoing every outcome leaves 0.
INSERT INTO assignment_progress (customer_id, offer_id, slot, uses, progress, contributions)
SELECT customer_id, offer_id, slot, count(*) FILTER (WHERE is_use), coalesce(sum(net_amount), 0),
       coalesce(json_object_agg(transaction_id, contribution ORDER BY arrival_id) FILTER (WHERE contribution IS NOT NULL), '{}')
FROM (
    SELECT customer_id, offer_id, slot, false AS is_use, arrival_id, transaction_id, net_amount, contribution
    FROM net_contributions
    WHERE reward_id IS NULL
    UNION ALL
    SELECT customer_id, offer_id, slot, amount > 0, arrival_id, NULL, NULL, NULL
    FROM net_rewards
    JOIN slots USING (assignment_id)
) entry
GROUP BY customer_id, offer_id, slot;
ANALYZE offer_spend, assignment_progress;
