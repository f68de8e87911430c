-- For each context in order, the zero-based indexes of the jsonpaths that it fails.
WITH rules AS MATERIALIZED (
    SELECT path::jsonpath, ordinal - 1 AS rule_index
    FROM jsonb_array_elements_text(%(paths)s::jsonb) WITH ORDINALITY p (path, ordinal)
)
SELECT coalesce(
    json_agg(ARRAY(SELECT rule_index FROM rules WHERE (context @@ path) IS NOT TRUE ORDER BY 1) ORDER BY ordinal), '[]'
)::text
FROM jsonb_array_elements(%(contexts)s::jsonb) WITH ORDINALITY c (context, ordinal)
