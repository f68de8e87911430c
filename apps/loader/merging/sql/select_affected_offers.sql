-- The recorded offers, those of the recorded assignments, and those of each audience that a customer joined or left.
SELECT offer_id FROM old_offers
UNION
SELECT offer_id FROM old_assignments
UNION
SELECT offer_id FROM offers
WHERE audience_id = ANY(ARRAY(
    SELECT DISTINCT unnest(ARRAY(
        SELECT id FROM unnest(old_audience_ids || new_audience_ids) id GROUP BY id HAVING count(*) = 1
    ))
    FROM (SELECT DISTINCT old_audience_ids, new_audience_ids FROM compared_customers) audience_sets
))
