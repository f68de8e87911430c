SELECT merchant_id, '[' || array_to_string(ARRAY(
    -- OFFSET has the same purpose as in build_customer_entries.sql.
    SELECT listing
    FROM (
        SELECT offer_id, listing FROM offers
        WHERE offers.merchant_id = merchants.merchant_id AND is_offer_listed(offer_id, listing, budget, min_reward)
        OFFSET 0
    ) listed
    ORDER BY offer_id
), ',') || ']'
FROM merchants
WHERE merchant_id = ANY({ids})
