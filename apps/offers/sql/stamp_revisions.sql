-- An edit is published by its commit, which can come minutes after the statement that made it.
UPDATE offer_revisions SET published_at = statement_timestamp()
WHERE is_edit AND revision_id >= nullif(current_setting('offerengine.first_edited_revision', true), '')::bigint
