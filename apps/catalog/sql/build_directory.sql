SELECT id, (
    SELECT coalesce(jsonb_object_agg(
        c.code, CASE WHEN NOT EXISTS (SELECT FROM catalog_edits e WHERE e.id > b.last_edit) THEN b.id END
    ), jsonb_build_object())::text
    FROM catalogs c
    LEFT JOIN catalog_builds b ON b.catalog_id = c.id AND b.is_current
)
FROM (SELECT 1 AS id) directory
WHERE id = ANY({ids})
