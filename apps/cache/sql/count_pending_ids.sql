-- Count the pending ids of each entry type, reading no more invalidations than it takes to exceed one batch.
SELECT kind, sum(cardinality(ids))
FROM (SELECT kind, ids FROM cache_marks LIMIT %(batch_size)s + 1) pending
GROUP BY kind
