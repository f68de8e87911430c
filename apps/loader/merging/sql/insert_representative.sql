-- A customer who is in every audience and has no assignments. The caller rolls this back.
INSERT INTO customers (customer_id) VALUES (%(customer_id)s);

INSERT INTO memberships (customer_id, audience_ids)
VALUES (%(customer_id)s, ARRAY(SELECT audience_id FROM audiences WHERE audience_id > 0))
ON CONFLICT (customer_id) DO UPDATE SET audience_ids = excluded.audience_ids
