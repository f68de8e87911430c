CREATE TEMP TABLE converted_purchases ON COMMIT DROP AS
WITH met AS (
    SELECT arrival_id,
           json_agg(revision_id ORDER BY offer_id) AS revision_ids,
           json_agg(DISTINCT audience_id) FILTER (WHERE audience_id <> 0) AS audience_ids,
           json_object_agg(offer_id, assignments) FILTER (WHERE assignments IS NOT NULL) AS assignments,
           json_object_agg(offer_id, budget_limit) FILTER (WHERE budget_limit IS NOT NULL) AS budget_limits,
           json_agg(offer_id ORDER BY offer_id) FILTER (WHERE budget_limit < min_reward) AS exhausted_offer_ids
    FROM pins
    LEFT JOIN pinned_assignments USING (arrival_id, offer_id)
    GROUP BY arrival_id
), paid AS (
    SELECT arrival_id,
           json_agg(
               json_build_array(offer_id, slot, CASE WHEN granted THEN assignment_id END, amount) ORDER BY reward_id
           ) AS rewards,
           json_agg(json_build_array(offer_id, slot, consumed) ORDER BY reward_id) FILTER (WHERE consumed IS NOT NULL)
               AS consumed
    FROM net_rewards
    JOIN slots USING (assignment_id)
    LEFT JOIN (
        SELECT reward_id, json_object_agg(transaction_id, contribution ORDER BY arrival_id) AS consumed
        FROM net_contributions
        WHERE reward_id IS NOT NULL
        GROUP BY reward_id
    ) consumption USING (reward_id)
    WHERE amount > 0
    GROUP BY arrival_id
)
SELECT arrival_id,
       -- An unmatched purchase has no pins, and its audiences and assignments are read when it is matched.
       json_build_array(
           coalesce(audience_ids, '[]'),
           coalesce(assignments, '{}'),
           coalesce((
               SELECT revision_id FROM revisions WHERE published_at <= evaluated_at
               ORDER BY published_at DESC, revision_id DESC LIMIT 1
           ), 0),
           is_matched,
           CASE WHEN is_matched THEN coalesce(revision_ids, '[]') END
       )::text AS snapshot,
       CASE WHEN is_applied THEN json_build_array(
           coalesce(rewards, '[]'), coalesce(consumed, '[]'), coalesce(budget_limits, '{}'),
           coalesce(exhausted_offer_ids, '[]'), true
       )::text END AS outcome
FROM purchases
LEFT JOIN met USING (arrival_id)
LEFT JOIN paid USING (arrival_id);
ANALYZE converted_purchases;

UPDATE transactions SET snapshot = converted.snapshot, outcome = converted.outcome
FROM converted_purchases converted
WHERE id = arrival_id;

UPDATE transactions SET allocations = jsonb_build_object(refund_of, -amount) WHERE refund_of IS NOT NULL;
ANALYZE transactions;
