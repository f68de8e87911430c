-- Each customer's first purchase at each merchant.
SELECT DISTINCT ON (customer_id, merchant_id) transaction_id
FROM transactions
WHERE customer_id = ANY(%(customer_ids)s::bigint[]) AND amount >= 0 AND unmatched IS NULL AND NOT history_only
ORDER BY customer_id, merchant_id, id;

-- The net rewards in the ledger.
SELECT customer_id, purchase_id, offer_id, sum(amount)
FROM rewards
WHERE customer_id = ANY(%(customer_ids)s::bigint[])
GROUP BY customer_id, purchase_id, offer_id
HAVING sum(amount) <> 0;

-- Every counter, whether or not a purchase refers to it.
SELECT customer_id, offer_id, slot, uses, progress, contributions
FROM assignment_progress
WHERE customer_id = ANY(%(customer_ids)s::bigint[])
