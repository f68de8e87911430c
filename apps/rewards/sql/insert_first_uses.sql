INSERT INTO assignments (customer_id, offer_id, granted)
SELECT customer_id, offer_id, false FROM unnest(%(customer_ids)s::bigint[], %(offer_ids)s::bigint[]) pair (customer_id, offer_id)
RETURNING customer_id, offer_id, assignment_id
