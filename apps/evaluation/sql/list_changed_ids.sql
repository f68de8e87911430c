-- The ids whose cache entries were published since the direct keys were last refreshed.
SELECT DISTINCT changed_id
FROM cache_changes, unnest(ids) changed_id
WHERE id <= %(last_change_id)s AND kind = %(entry_type)s AND changed_id <= %(max_id)s
