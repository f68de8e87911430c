-- The customers who are new, whose audiences changed, or who have a recorded assignment. Each is counted individually.
CREATE TEMP TABLE compared_customers AS
SELECT customer_id, coalesce(recorded_ids, new_audience_ids) AS old_audience_ids, new_audience_ids
FROM (
    SELECT customer_id, old_customers.audience_ids AS recorded_ids, has_assignments,
           0::bigint || (
               SELECT audience_ids FROM memberships m
               WHERE m.customer_id = coalesce(old_customers.customer_id, assigned.customer_id)
           ) AS new_audience_ids
    FROM old_customers
    FULL JOIN (SELECT DISTINCT customer_id, true AS has_assignments FROM old_assignments) assigned USING (customer_id)
    OFFSET 0  -- Evaluates the subquery once for each row.
) recorded
WHERE has_assignments OR recorded_ids <> new_audience_ids;

ANALYZE compared_customers, new_assignments
