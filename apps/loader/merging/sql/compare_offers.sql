-- An offer that was not recorded is unchanged.
CREATE TEMP TABLE compared_offers AS
SELECT offer_id, n.audience_id AS new_audience_id, n.level AS new_level,
       CASE WHEN o.offer_id IS NULL THEN n.audience_id ELSE o.audience_id END AS old_audience_id,
       coalesce(o.level, n.level) AS old_level
FROM new_offers n
LEFT JOIN old_offers o USING (offer_id);

ANALYZE compared_offers
