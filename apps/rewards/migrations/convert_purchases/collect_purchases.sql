-- Each reward with its amount after corrections, which can be 0.
CREATE TEMP TABLE net_rewards ON COMMIT DROP AS
SELECT reward_id, purchase.id AS arrival_id, line.customer_id, purchase.merchant_id, purchase.occurred_at, offer_id,
       assignment_id, terms, purchase_ids, line.created_at AS paid_at,
       line.amount + coalesce(correction.amount, 0) AS amount
FROM rewards line
JOIN transactions purchase USING (transaction_id)
LEFT JOIN (
    SELECT purchase_id, assignment_id, offer_id, sum(amount) AS amount
    FROM rewards
    WHERE transaction_id <> purchase_id
    GROUP BY purchase_id, assignment_id, offer_id
) correction USING (purchase_id, assignment_id, offer_id)
WHERE transaction_id = purchase_id;
ANALYZE net_rewards;

-- The release evaluated a purchase when it arrived, or when it was matched. A match kept created_at but assigned a new
-- id, so it happened no earlier than anything with a lower id.
CREATE TEMP TABLE purchases ON COMMIT DROP AS
SELECT id AS arrival_id, transaction_id, customer_id, merchant_id, occurred_at, amount - refunded AS net_amount,
       unmatched IS NULL AS is_matched, unmatched IS NULL AND NOT history_only AS is_applied,
       CASE WHEN unmatched IS NULL THEN max(greatest(created_at, paid_at)) OVER (ORDER BY id) ELSE created_at END
           AS evaluated_at
FROM transactions
LEFT JOIN (SELECT arrival_id AS id, min(paid_at) AS paid_at FROM net_rewards GROUP BY arrival_id) paid USING (id)
WHERE amount >= 0;
ANALYZE purchases;

-- The spend that a purchase added to an assignment. reward_id is the reward that consumed it, or NULL if it is progress.
CREATE TEMP TABLE contributions ON COMMIT DROP AS
SELECT arrival_id, transaction_id, net_amount, customer_id, offer_id, assignment_id, reward_id
FROM (
    SELECT unnest(purchase_ids) AS transaction_id, customer_id, offer_id, assignment_id, NULL::bigint AS reward_id
    FROM assignments
    UNION ALL
    -- The last of purchase_ids completed the reward.
    SELECT unnest(trim_array(purchase_ids, 1)), customer_id, offer_id, assignment_id, reward_id FROM net_rewards
) contribution
JOIN purchases USING (transaction_id, customer_id);
ANALYZE contributions;
