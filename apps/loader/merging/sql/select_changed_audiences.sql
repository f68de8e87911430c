-- The audiences whose members can gain or lose an offer because the offer changed.
SELECT coalesce(array_agg(DISTINCT audience_id), '{}')::text
FROM compared_offers
CROSS JOIN LATERAL (VALUES (old_audience_id, old_level), (new_audience_id, new_level)) state (audience_id, level)
WHERE level > 0 AND (old_audience_id, old_level) IS DISTINCT FROM (new_audience_id, new_level)
