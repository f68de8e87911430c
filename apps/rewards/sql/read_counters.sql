-- Each customer's assignments and progress for the offers that have been at their merchants. Merchant 0 is unknown,
-- and stands for all. OFFSET keeps each subquery a probe of the index on the customer.
SELECT customer_id, offer_id, assignment_id, granted, slot,
       to_timestamp_us(coalesce(start_date, '-infinity')), to_timestamp_us(coalesce(end_date, 'infinity'))
FROM (
    SELECT customer_id AS id, array_agg(merchant_id) AS merchant_ids
    FROM unnest(%(customer_ids)s::bigint[], %(merchant_ids)s::bigint[]) pair (customer_id, merchant_id)
    GROUP BY customer_id
) customer
CROSS JOIN LATERAL (
    SELECT customer_id, offer_id, assignment_id, granted, slot, start_date, end_date
    FROM assignment_slots a
    WHERE a.customer_id = customer.id AND (0 = ANY(merchant_ids) OR merchant_ids && ARRAY(
        SELECT merchant_id FROM offer_revisions r WHERE r.offer_id = a.offer_id
    ))
    OFFSET 0
) assignment
ORDER BY start_date NULLS FIRST;

SELECT customer_id, offer_id, slot, uses, progress, contributions
FROM (
    SELECT customer_id AS id, array_agg(merchant_id) AS merchant_ids
    FROM unnest(%(customer_ids)s::bigint[], %(merchant_ids)s::bigint[]) pair (customer_id, merchant_id)
    GROUP BY customer_id
) customer
CROSS JOIN LATERAL (
    SELECT * FROM assignment_progress p
    WHERE p.customer_id = customer.id AND merchant_ids && ARRAY(
        SELECT merchant_id FROM offer_revisions r WHERE r.offer_id = p.offer_id
    )
    OFFSET 0
) counter;

SELECT offer_id, spent FROM offer_spend WHERE offer_id = ANY(%(offer_ids)s::bigint[])
