-- The codes of these products and promotions, and of all that contain one of the products through released versions.
WITH RECURSIVE ancestors (id) AS (
    SELECT unnest(%(product_ids)s::bigint[])
    UNION
    SELECT unnest(ARRAY(
        SELECT v.product_id FROM catalog_children c JOIN catalog_versions v ON v.id = c.version_id
        WHERE c.product_id = ancestors.id AND v.status = 'RELEASED'
    )) FROM ancestors
)
SELECT code FROM catalog_products WHERE id = ANY(ARRAY(SELECT id FROM ancestors))
UNION ALL
SELECT code FROM catalog_promotions WHERE id = ANY(
    %(promotion_ids)s::bigint[] || ARRAY(SELECT promotion_id FROM catalog_items WHERE product_id IN (SELECT id FROM ancestors))
)
