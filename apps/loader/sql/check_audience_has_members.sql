-- A large audience has a member in the first rows. The count of a small one uses the index, which EXISTS would not.
SELECT EXISTS (
    SELECT FROM (SELECT audience_ids FROM memberships LIMIT 1000) first_rows WHERE %(audience_id)s = ANY(audience_ids)
) OR (SELECT count(*) FROM memberships WHERE audience_ids @> ARRAY[%(audience_id)s::bigint]) > 0
