-- The audience of each offer and one customer's level in it, as JSON.
SELECT coalesce(json_agg(evaluated), '[]')::text
FROM (
    SELECT id AS offer_id, (SELECT audience_id FROM offers WHERE offer_id = id), coalesce((
        SELECT {level} FROM offer_eligibility e
        WHERE e.customer_id = %(customer_id)s AND e.offer_id = id AND e.assignment_id IS NULL
    ), 0) AS level
    FROM unnest(%(offer_ids)s::bigint[]) id
) evaluated
