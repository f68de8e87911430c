-- Return the minimum number of merchants whose combined offer count exceeds the parameter, or NULL if none does.
SELECT min(merchant_count)
FROM (
    SELECT row_number() OVER by_offer_count AS merchant_count, sum(count(*)) OVER by_offer_count AS offers
    FROM offers
    GROUP BY merchant_id
    WINDOW by_offer_count AS (ORDER BY count(*) DESC, merchant_id)
) running_totals
WHERE offers > %s
