-- Each JSON array has the fields of a struct in snapshot.py, in order. `cards` and `trees` select the SnapshotDepth.
WITH RECURSIVE listed AS (
    SELECT l.*, coalesce(p.code, m.code) AS code
    FROM catalog_listings l
    LEFT JOIN catalog_products p ON p.id = l.product_id
    LEFT JOIN catalog_promotions m ON m.id = l.promotion_id
    WHERE l.catalog_id = %(catalog)s AND {in_window[l]} AND (
        %(codes)s::text[] IS NULL
        OR l.product_id = ANY(ARRAY(SELECT id FROM catalog_products WHERE code = ANY(%(codes)s::text[])))
        OR l.promotion_id = ANY(ARRAY(SELECT id FROM catalog_promotions WHERE code = ANY(%(codes)s::text[])))
    )
), reachable (id) AS (
    (
        SELECT product_id FROM listed
        UNION
        SELECT i.product_id FROM listed JOIN catalog_items i USING (promotion_id) WHERE %(cards)s
    )
    UNION
    SELECT unnest(ARRAY(
        SELECT c.product_id FROM catalog_versions v JOIN catalog_children c ON c.version_id = v.id
        WHERE v.product_id = reachable.id AND v.status = 'RELEASED' AND {in_window[v]}
    )) FROM reachable WHERE %(trees)s
)
SELECT json_build_array(
    ARRAY(SELECT json_build_array({period[l]}, code, sequence) FROM listed l ORDER BY code, starts NULLS FIRST),
    ARRAY(
        SELECT json_build_array(p.id, p.code, p.virtual, ARRAY(
            SELECT json_build_array(
                {period[v]}, v.id, v.name,
                ARRAY(SELECT rule_set_id FROM catalog_rule_assignments WHERE version_id = v.id ORDER BY 1),
                CASE WHEN %(cards)s THEN json_build_array(v.description, v.attributes, v.attachments, v.extra) END,
                v.number,
                ARRAY(
                    SELECT json_build_array({period[r]}, charge, amount::text) FROM catalog_prices r
                    WHERE %(cards)s AND version_id = v.id AND price_list IN ('', %(price_list)s)
                    ORDER BY price_list <> ''
                ),
                ARRAY(
                    SELECT json_build_array(
                        (SELECT code FROM catalog_products WHERE id = c.product_id), minimum, maximum, "default"
                    )
                    FROM catalog_children c WHERE %(trees)s AND version_id = v.id ORDER BY c.id
                ),
                ARRAY(
                    SELECT json_build_array(path, minimum, maximum, "default", charge, amount::text)
                    FROM catalog_overrides WHERE %(trees)s AND version_id = v.id ORDER BY id
                )
            )
            FROM catalog_versions v
            WHERE v.product_id = p.id AND v.status = 'RELEASED' AND {in_window[v]}
            ORDER BY v.starts NULLS FIRST
        ))
        FROM catalog_products p WHERE p.id = ANY(ARRAY(SELECT id FROM reachable))
    ),
    ARRAY(
        SELECT json_build_array(
            {period[m]}, m.id, m.name,
            ARRAY(SELECT rule_set_id FROM catalog_rule_assignments WHERE promotion_id = m.id ORDER BY 1),
            CASE WHEN %(cards)s THEN json_build_array(m.description, m.attributes, m.attachments, m.extra) END,
            m.code,
            CASE WHEN EXISTS (SELECT FROM catalog_items WHERE promotion_id = m.id) THEN ARRAY(
                SELECT json_build_array({period[s]}) FROM (
                    SELECT lower(item_period) AS starts, upper(item_period) AS ends FROM unnest((
                        SELECT range_agg(tstzrange(i.starts, i.ends) * tstzrange(v.starts, v.ends))
                        FROM catalog_items i JOIN catalog_versions v USING (product_id)
                        WHERE i.promotion_id = m.id AND v.status = 'RELEASED'
                    )) item_period
                ) s
            ) END,
            ARRAY(
                SELECT json_build_array(
                    {period[i]}, i.id, i.name, (SELECT code FROM catalog_products WHERE id = i.product_id),
                    ARRAY(
                        SELECT json_build_array(
                            path, minimum, maximum, "default", charge, amount::text,
                            percent_off::text, amount_off::text, months
                        )
                        FROM catalog_adjustments WHERE %(trees)s AND item_id = i.id ORDER BY id
                    )
                )
                FROM catalog_items i WHERE promotion_id = m.id AND {in_window[i]} ORDER BY i.id
            )
        )
        FROM catalog_promotions m
        WHERE m.id = ANY(ARRAY(SELECT promotion_id FROM listed)) AND m.status = 'RELEASED' AND {in_window[m]}
    ),
    ARRAY(SELECT json_build_array(id, code, rule) FROM catalog_rule_sets WHERE upper(type) = 'QUALIFICATION' ORDER BY code),
    ARRAY(SELECT json_build_array(code, type, "values", "default", cacheable) FROM catalog_dimensions ORDER BY code)
)::text
