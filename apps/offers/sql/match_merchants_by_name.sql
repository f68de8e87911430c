-- Return the best-ranked merchant ids for each of the distinct input names, omitting the names that match none.
-- A match of the whole name beats a prefix alias. Each lookup is a correlated subquery, and so an index probe whatever
-- the planner's join settings. OFFSET keeps the planner from evaluating a subquery's columns more than once.
SELECT name, ids
FROM (
    SELECT name, coalesce(
        (
            SELECT array_agg(DISTINCT merchant_id ORDER BY merchant_id)
            FROM (
                -- The closest spelling wins. Among equally close ones: an alias, a name in the same case, any name.
                SELECT merchant_id, CASE
                    WHEN lower(stored_name) = lower(name) THEN 1
                    WHEN lower(stored_name) IN (
                        lower(translate(name, U&'\00A0\2019', ' ''')), lower(translate(name, U&'\00A0''', U&' \2019'))
                    ) THEN 2
                    WHEN lower(normalize_merchant_name(stored_name)) = key THEN 3
                    ELSE 4
                END AS spelling_rank, CASE
                    WHEN is_alias THEN 1
                    WHEN normalize_merchant_name(stored_name) = normalized_name THEN 2
                    ELSE 3
                END AS source_rank
                FROM (
                    SELECT merchant_id, alias AS stored_name, true AS is_alias FROM merchant_aliases
                    WHERE lower(normalize_merchant_name(alias)) = ANY(keys) AND match_type = 'EXACT'
                    UNION ALL
                    SELECT merchant_id, business_name, false FROM merchants
                    WHERE lower(normalize_merchant_name(business_name)) = ANY(keys)
                ) candidates
            ) ranked_candidates
            GROUP BY spelling_rank, source_rank
            ORDER BY spelling_rank, source_rank
            LIMIT 1
        ),
        (
            SELECT array_agg(DISTINCT merchant_id ORDER BY merchant_id)
            FROM merchant_aliases
            WHERE match_type = 'PREFIX'
              AND lower(normalize_merchant_name(alias))
                  = ANY(ARRAY(SELECT left(key, length) FROM generate_series(1, length(key)) length))
            GROUP BY length(lower(normalize_merchant_name(alias)))
            ORDER BY length(lower(normalize_merchant_name(alias))) DESC
            LIMIT 1
        )
    ) AS ids
    FROM (
        -- A store number is the same with the ".0" or ".00" that a spreadsheet adds.
        SELECT name, normalized_name, lower(normalized_name) AS key, CASE
            WHEN normalized_name ~ '^(0|[1-9][0-9]*)(\.00?)?$' THEN ARRAY[
                split_part(normalized_name, '.', 1),
                split_part(normalized_name, '.', 1) || '.0',
                split_part(normalized_name, '.', 1) || '.00'
            ]
            ELSE ARRAY[lower(normalized_name)]
        END AS keys
        FROM (
            SELECT name, normalize_merchant_name(name) AS normalized_name FROM ({names}) input_names (name) OFFSET 0
        ) normalized_names
        OFFSET 0
    ) lookups
    OFFSET 0
) matches
WHERE ids IS NOT NULL
