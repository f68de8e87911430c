-- Returns the new offers that differ from a stored offer in at most one of five terms.
-- Such a pair has the same reward value and minimum spend, or the same start, so two equijoins find all pairs.
WITH new_offers AS ({written_rows_query} AND t.created_by = %(actor)s)
SELECT line, min(offer_id) FROM (
    SELECT n.line, s.offer_id, {difference_count} FROM new_offers n JOIN offers s USING (merchant_id, reward_type, audience_id, reward_value, min_spend)
    WHERE s.created_by <> %(actor)s
    UNION ALL
    SELECT n.line, s.offer_id, {difference_count} FROM new_offers n JOIN offers s USING (merchant_id, reward_type, audience_id, start_date)
    WHERE s.created_by <> %(actor)s
) pairs (line, offer_id, difference_count)
WHERE difference_count <= 1
GROUP BY line
