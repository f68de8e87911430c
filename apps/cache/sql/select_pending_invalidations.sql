-- Select the sync token, and the oldest invalidations that together contain at most `batch_size` ids.
SELECT (SELECT position FROM cache_state) AS sync_token,
       coalesce(json_agg(json_build_array(id, kind, ids)) FILTER (WHERE is_in_batch), '[]')::text AS invalidations,
       coalesce(bool_or(NOT is_in_batch), false) AS has_more
FROM (
    SELECT id, kind, ids, sum(cardinality(ids)) OVER (ORDER BY id) <= %(batch_size)s AS is_in_batch
    FROM (SELECT * FROM cache_marks ORDER BY id LIMIT %(batch_size)s + 1) oldest
) pending
