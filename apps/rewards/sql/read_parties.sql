SELECT clock_timestamp(), (SELECT version FROM offer_version WHERE id = 1),
       (SELECT coalesce(max(revision_id), 0) FROM offer_revisions);

SELECT customer_id, is_id_supplied, (SELECT audience_ids FROM memberships m WHERE m.customer_id = c.customer_id)
FROM customers c
WHERE customer_id = ANY(%(customer_ids)s::bigint[]);

SELECT merchant_id, is_id_supplied, created_at FROM merchants WHERE merchant_id = ANY(%(merchant_ids)s::bigint[])
