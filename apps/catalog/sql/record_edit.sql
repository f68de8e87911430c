-- The lock is held until commit, so edits become visible in the order of their ids. It is a separate statement, so
-- that the next one sees a version that was released while it waited.
SELECT pg_advisory_xact_lock({lock_id});
WITH edited AS MATERIALIZED (
    {rows}
), subjects AS MATERIALIZED (
    SELECT {products} AS products, {promotions} AS promotions, {catalogs} AS catalogs WHERE EXISTS (SELECT FROM edited)
), noted AS (
    INSERT INTO catalog_edits (products, promotions, catalogs, reach)
    SELECT products, promotions, catalogs, '{scope}' FROM subjects
    WHERE '{scope}' = 'LISTS' OR cardinality(products || promotions) > 0
    RETURNING id
)
{invalidation}
