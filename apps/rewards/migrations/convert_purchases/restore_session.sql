DROP AGGREGATE pg_temp.merge_jsonb(jsonb);
DROP FUNCTION pg_temp.read_changes;
