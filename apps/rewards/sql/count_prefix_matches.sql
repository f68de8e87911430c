-- The descriptors among some unmatched transactions that a prefix alias would match, with their transaction counts.
-- A name that several merchants have beats any prefix. OFFSET has each distinct descriptor normalized only once.
SELECT descriptor, transaction_count
FROM (
    SELECT names ->> 'businessName' AS descriptor, count(*) AS transaction_count
    FROM ({transactions}) unmatched
    WHERE merchant_id IS NULL AND allocations IS NULL AND unmatched <> 'ambiguous_merchant'
      AND NOT names ?| ARRAY['merchantId', 'merchantExternalId']
    GROUP BY 1
    OFFSET 0
) descriptors
WHERE starts_with(lower(normalize_merchant_name(descriptor)), lower(normalize_merchant_name(%s)))
ORDER BY transaction_count DESC, descriptor
