-- Counts the customers who gain an offer and those who lose one. The parameter has the audiences of changed offers.
-- All customers are first counted by their current audiences, as if only offers had changed. Each compared customer is
-- then subtracted from that count, and added with their own audiences and assignments.
WITH members AS MATERIALIZED (
    SELECT 0::bigint || audience_ids AS audience_ids, count(*) AS customer_count
    FROM memberships
    WHERE array_remove(%(audience_ids)s::bigint[], 0) <> '{}' AND audience_ids && %(audience_ids)s::bigint[]
    GROUP BY memberships.audience_ids
), by_assignment AS (
    -- How much assignments add to the numbers of offers that a customer gains and loses through audiences.
    SELECT customer_id,
           sum((effective.new_level > effective.old_level)::int - (implicit.new_level > implicit.old_level)::int) AS gains,
           sum((effective.new_level < effective.old_level)::int - (implicit.new_level < implicit.old_level)::int) AS losses
    FROM old_assignments
    JOIN new_assignments USING (customer_id, offer_id)
    JOIN compared_offers o USING (offer_id)
    JOIN compared_customers USING (customer_id)
    CROSS JOIN LATERAL (
        SELECT CASE WHEN old_audience_id = ANY(old_audience_ids) THEN o.old_level ELSE 0 END,
               CASE WHEN new_audience_id = ANY(new_audience_ids) THEN o.new_level ELSE 0 END
    ) implicit (old_level, new_level)
    CROSS JOIN LATERAL (
        SELECT coalesce(old_assignments.level, implicit.old_level), coalesce(new_assignments.level, implicit.new_level)
    ) effective (old_level, new_level)
    GROUP BY customer_id
), customer_groups (old_audience_ids, new_audience_ids, gains, losses, customer_count) AS MATERIALIZED (
    SELECT audience_ids, audience_ids, 0, 0, customer_count FROM members
    UNION ALL
    SELECT '{0}', '{0}', 0, 0, (SELECT count(*) FROM customers) - (SELECT coalesce(sum(customer_count), 0) FROM members)
    WHERE 0 = ANY(%(audience_ids)s::bigint[])
    UNION ALL
    SELECT new_audience_ids, new_audience_ids, 0, 0, -count(*) FROM compared_customers GROUP BY new_audience_ids
    UNION ALL
    SELECT old_audience_ids, new_audience_ids, coalesce(gains, 0), coalesce(losses, 0), count(*)
    FROM compared_customers
    LEFT JOIN by_assignment USING (customer_id)
    GROUP BY 1, 2, 3, 4
), offer_groups AS MATERIALIZED (
    SELECT old_audience_id, old_level, new_audience_id, new_level, count(*) AS offer_count
    FROM compared_offers
    GROUP BY 1, 2, 3, 4
), by_audience AS (
    SELECT old_audience_ids, new_audience_ids,
           coalesce(sum(offer_count) FILTER (WHERE implicit.new_level > implicit.old_level), 0) AS gains,
           coalesce(sum(offer_count) FILTER (WHERE implicit.new_level < implicit.old_level), 0) AS losses
    FROM (SELECT DISTINCT old_audience_ids, new_audience_ids FROM customer_groups) audience_sets
    CROSS JOIN offer_groups o
    CROSS JOIN LATERAL (
        SELECT CASE WHEN old_audience_id = ANY(old_audience_ids) THEN o.old_level ELSE 0 END,
               CASE WHEN new_audience_id = ANY(new_audience_ids) THEN o.new_level ELSE 0 END
    ) implicit (old_level, new_level)
    GROUP BY old_audience_ids, new_audience_ids
)
SELECT coalesce(sum(customer_count) FILTER (WHERE customer_groups.gains + by_audience.gains > 0), 0)::bigint,
       coalesce(sum(customer_count) FILTER (WHERE customer_groups.losses + by_audience.losses > 0), 0)::bigint
FROM customer_groups
JOIN by_audience USING (old_audience_ids, new_audience_ids)
