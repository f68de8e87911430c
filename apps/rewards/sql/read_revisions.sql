-- Every revision of each offer that has been at one of the merchants, as JSON for OfferState.
SELECT coalesce(json_agg(revision ORDER BY offer_id, revision_id), '[]')::text
FROM (
    SELECT offer_id, revision_id, merchant_id, audience_id, stackable, min_reward, status = 'PAUSED' AS is_paused,
           coalesce(uses_per_customer, 2147483647) AS max_uses,
           to_timestamp_us(published_at) AS published_us,
           to_timestamp_us(start_date) AS start_us,
           to_timestamp_us(coalesce(end_date, 'infinity')) AS end_us,
           json_build_object(
               'rewardType', reward_type, 'rewardValue', reward_value, 'minSpend', min_spend, 'maxCap', max_cap,
               'spendMode', spend_mode
           ) AS terms,
           last_value(budget) OVER offer_history AS current_budget
    FROM offer_revisions
    WHERE offer_id = ANY(ARRAY(SELECT offer_id FROM offer_revisions WHERE merchant_id = ANY(%s::bigint[])))
    WINDOW offer_history AS (
        PARTITION BY offer_id ORDER BY revision_id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    )
) revision
