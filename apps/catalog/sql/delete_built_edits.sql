-- The newest edit is never deleted, because it identifies the current state of the catalog tables.
DELETE FROM catalog_edits
WHERE id < (
    SELECT min(coalesce(b.last_edit, 0))
    FROM catalogs c
    LEFT JOIN catalog_builds b ON b.catalog_id = c.id AND b.is_current
)
