SELECT customer_id, offer_id, (
    SELECT max({level}) FROM offer_eligibility e
    WHERE e.customer_id = pair.customer_id AND e.offer_id = pair.offer_id AND e.assignment_id IS NOT NULL
)
FROM {pairs} pair
