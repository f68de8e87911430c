-- The Redis memory that one customer's direct keys use.
-- A key with an expiry costs about 100 bytes, and the allocator rounds a value up by at most a quarter.
SELECT (SELECT count(*) FROM merchants) * 120 + coalesce(sum(length(listing) - strpos(listing, '{')), 0) * 5 / 4
FROM offers
WHERE end_date IS NULL OR end_date > now()
