-- The count and the highest id of the first max_count customers, in id order.
SELECT count(*), coalesce(max(customer_id), 0)
FROM (SELECT customer_id FROM customers ORDER BY customer_id LIMIT %(max_count)s) covered
