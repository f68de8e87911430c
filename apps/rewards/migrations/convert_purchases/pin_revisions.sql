-- What is stored about each offer that a purchase met: it paid, it counted the spend, or the response declined it.
CREATE TEMP TABLE met_offers ON COMMIT DROP AS
SELECT arrival_id, offer_id, any_value(terms) AS terms, bool_or(has_contribution) AS has_contribution,
       bool_or(is_paused) AS is_paused, min(budget_limit) AS budget_limit
FROM (
    SELECT arrival_id, offer_id, terms, false AS has_contribution, false AS is_paused, NULL::numeric AS budget_limit
    FROM net_rewards
    UNION ALL
    SELECT arrival_id, offer_id, NULL, true, false, NULL FROM contributions
    UNION ALL
    -- An answer is [rewards, total, [[offer id, [[code, detail], ...]], ...]].
    SELECT id, (declined -> 0)::bigint, NULL, false, declined -> 1 @> '[["paused"]]',
           jsonb_path_query_first(declined, 'strict $[1][*] ? (@[0] == "budget_exceeded")[1]')::numeric
    FROM transactions, jsonb_array_elements(answer::jsonb -> 2) declined
    WHERE amount >= 0
) evidence
GROUP BY arrival_id, offer_id;
ANALYZE met_offers;

-- The revision that was in force at the evaluation or, if that contradicts what is stored, the nearest that does not.
-- An offer that was deleted since has no pin, even if another offer has its id now.
CREATE TEMP TABLE pins ON COMMIT DROP AS
SELECT arrival_id, offer_id, customer_id, occurred_at, evaluated_at, budget_limit, pinned.*
FROM met_offers met
JOIN purchases purchase USING (arrival_id)
LEFT JOIN (
    SELECT row_id AS offer_id, max(changed_at) AS deleted_at FROM history
    WHERE table_name = 'offers' AND action = 'DELETED'
    GROUP BY row_id
) deletion USING (offer_id)
CROSS JOIN LATERAL (
    WITH consistent AS NOT MATERIALIZED (
        SELECT * FROM revisions revision
        WHERE revision.offer_id = met.offer_id AND revision.merchant_id = purchase.merchant_id
          AND start_date <= occurred_at AND occurred_at < coalesce(end_date, 'infinity')
          AND (status = 'PAUSED') = is_paused
          AND (revision.terms = met.terms OR (met.terms IS NULL AND was_published))
          AND (spend_mode = 'CUMULATIVE' OR met.terms IS NOT NULL OR NOT has_contribution)
    )
    -- The second branch runs only if the first has no row.
    SELECT revision_id, audience_id, stackable, min_reward
    FROM (
        SELECT * FROM consistent WHERE published_at <= evaluated_at ORDER BY published_at DESC, revision_id DESC LIMIT 1
    ) latest
    WHERE evaluated_at < superseded_at
    UNION ALL (
        SELECT revision_id, audience_id, stackable, min_reward FROM consistent
        ORDER BY greatest(published_at - evaluated_at, evaluated_at - superseded_at), revision_id LIMIT 1
    )
    LIMIT 1
) pinned
WHERE deleted_at IS NULL OR deleted_at < evaluated_at OR met.terms IS NOT NULL OR has_contribution;
ANALYZE pins;
