-- The matched purchases in each scope. OFFSET keeps each subquery a probe of the index on the customer.
id = ANY(ARRAY(
    SELECT purchase.id
    FROM (
        SELECT customer_id, merchant_ids, min(first_id) AS first_id, min(since) AS since
        FROM json_to_recordset(%s)
            AS requested (customer_id bigint, merchant_ids bigint[], first_id bigint, since timestamptz)
        GROUP BY customer_id, merchant_ids
    ) scope
    CROSS JOIN LATERAL (
        SELECT least(scope.first_id, min(id)) AS id
        FROM (
            SELECT id FROM transactions t
            WHERE scope.since IS NOT NULL AND t.customer_id = scope.customer_id
              AND t.merchant_id = ANY(scope.merchant_ids) AND t.occurred_at >= scope.since
            OFFSET 0
        ) recent
    ) first_purchase
    CROSS JOIN LATERAL (
        SELECT id FROM transactions t
        WHERE t.customer_id = scope.customer_id AND t.merchant_id = ANY(scope.merchant_ids)
          AND t.id >= first_purchase.id AND t.amount >= 0 AND t.unmatched IS NULL
        OFFSET 0
    ) purchase
))
