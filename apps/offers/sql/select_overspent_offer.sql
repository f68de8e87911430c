-- An offer that has paid more than the budget that this transaction gave it.
SELECT offer_id, budget, spent
FROM offer_revisions
JOIN offer_spend USING (offer_id)
WHERE is_edit AND revision_id >= nullif(current_setting('offerengine.first_edited_revision', true), '')::bigint
  AND spent > budget
LIMIT 1
