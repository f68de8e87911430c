-- Evaluates some customers against some audiences, and leaves their other memberships as they are.
WITH evaluated_audiences AS MATERIALIZED (
    SELECT audience_id, path FROM {audiences} a
), expected AS MATERIALIZED (
    SELECT customer_id, coalesce(m.audience_ids, ARRAY[]::bigint[]) AS current_ids, ARRAY(
        SELECT audience_id FROM evaluated_audiences WHERE c.attributes @@ path
        UNION ALL
        SELECT id FROM unnest(m.audience_ids) id WHERE id <> ALL (ARRAY(SELECT audience_id FROM evaluated_audiences))
        ORDER BY 1
    ) AS audience_ids
    FROM {customers} c
    LEFT JOIN memberships m USING (customer_id)
    WHERE EXISTS (SELECT FROM evaluated_audiences)
), upserted AS (
    INSERT INTO memberships (customer_id, audience_ids)
    SELECT customer_id, audience_ids FROM expected WHERE audience_ids <> current_ids ORDER BY customer_id
    ON CONFLICT (customer_id) DO UPDATE SET audience_ids = excluded.audience_ids
    RETURNING customer_id
)
{invalidation}
