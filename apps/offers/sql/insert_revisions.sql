-- The row of offer_version stays locked until the commit, so revision ids are in commit order.
INSERT INTO offer_version (id, version) VALUES (1, gen_random_uuid())
ON CONFLICT (id) DO UPDATE SET version = excluded.version;

{statement}
