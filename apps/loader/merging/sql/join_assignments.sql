-- Returns the same as probe_assignments.sql.
SELECT customer_id, offer_id, assigned.level
FROM {pairs} pair
LEFT JOIN (
    SELECT customer_id, offer_id, max({level}) AS level FROM offer_eligibility e
    WHERE assignment_id IS NOT NULL
    GROUP BY customer_id, offer_id
) assigned USING (customer_id, offer_id)
