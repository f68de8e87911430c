SELECT transaction_id, customer_id, amount - refunded, occurred_at, (
    SELECT bool_or(is_entitled) FROM offer_eligibility e WHERE e.customer_id = t.customer_id AND e.offer_id = %(offer_id)s
) IS TRUE
FROM transactions t
WHERE merchant_id = %(merchant_id)s AND occurred_at >= %(start)s AND occurred_at < %(end)s
  AND unmatched IS NULL AND amount > refunded
ORDER BY occurred_at, id
