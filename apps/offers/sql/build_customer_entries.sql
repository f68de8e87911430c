-- The JSON of eligibility.CustomerEntry. An offer's granted assignments come last, so that their key replaces the key of
-- its first use. OFFSET hides the order from the planner, which would walk the index on offer_id if it took a table
-- for empty.
SELECT customer_id, concat(
    '[[', (SELECT array_to_string(audience_ids, ',') FROM memberships m WHERE m.customer_id = c.customer_id), '],{{',
    array_to_string(ARRAY(
        SELECT '"' || offer_id || '":[[-4611686018427387904,4611686018427387904,false,' || uses || ']]'
        FROM assignment_progress p
        WHERE p.customer_id = c.customer_id AND slot + 0 = 0 AND uses > 0
        ORDER BY offer_id
    ) || CASE WHEN (SELECT true FROM assignments a WHERE a.customer_id = c.customer_id AND granted LIMIT 1) THEN ARRAY(
        SELECT concat('"', offer_id, '":[', string_agg(concat(
            '[', to_timestamp_us(coalesce(start_date, '-infinity')),
            ',', to_timestamp_us(coalesce(end_date, 'infinity')),
            ',true,', coalesce((
                SELECT uses FROM assignment_progress p
                WHERE (p.customer_id, p.offer_id, p.slot) = (a.customer_id, a.offer_id, a.slot)
            ), 0), ']'
        ), ',' ORDER BY start_date), ']')
        FROM (SELECT * FROM assignment_slots a WHERE a.customer_id = c.customer_id AND granted OFFSET 0) a
        GROUP BY offer_id
        ORDER BY offer_id
    ) END, ','),
    '}}]'
)
FROM customers c
WHERE customer_id = ANY({ids})
