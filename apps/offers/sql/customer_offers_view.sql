-- Eligibility in SQL. eligibility.py is the same definition in Python, and a property test keeps the two equal.
-- A migration runs this file. Before changing it, give that migration a copy, and add one that runs the new text.

-- Each assignment with the slot of its counter in assignment_progress. A customer's first granted assignment of an
-- offer shares slot 0 with the uses that they made through its audience. Each later one has a counter of its own.
CREATE OR REPLACE VIEW assignment_slots AS
SELECT assignment_id, customer_id, offer_id, granted, start_date, end_date, created_at,
       CASE WHEN granted AND (
           (SELECT true FROM assignments earlier
            WHERE (earlier.customer_id, earlier.offer_id) = (a.customer_id, a.offer_id)
              AND earlier.granted AND earlier.assignment_id + 0 < a.assignment_id LIMIT 1)
           OR (SELECT true FROM assignment_progress p
               WHERE (p.customer_id, p.offer_id, p.slot) = (a.customer_id, a.offer_id, a.assignment_id))
       ) THEN assignment_id ELSE 0 END AS slot
FROM assignments a;

-- A row for each assignment, and for each offer whose audience includes a customer who has no assignment of it.
CREATE OR REPLACE VIEW offer_eligibility AS
SELECT customer_id, offer_id, merchant_id,
       CASE
           WHEN uses >= uses_per_customer THEN 'REDEEMED'
           WHEN end_date <= statement_timestamp() THEN 'EXPIRED'
           WHEN NOT (is_entitled AND is_offer_listed(offer_id, listing, budget, min_reward)) THEN 'UNAVAILABLE'
           WHEN start_date > statement_timestamp() THEN 'UPCOMING'
           ELSE 'AVAILABLE'
       END AS status,
       progress::numeric(18, 2), assigned_at, assignment_id, uses, start_date, end_date, is_entitled
FROM (
    SELECT a.customer_id, a.offer_id, o.merchant_id, o.listing, o.budget, o.min_reward, o.uses_per_customer,
           a.granted OR o.audience_id = 0 OR EXISTS (
               SELECT FROM memberships m WHERE m.customer_id = a.customer_id AND o.audience_id = ANY(m.audience_ids)
           ) AS is_entitled,
           coalesce(p.progress, 0) AS progress, coalesce(p.uses, 0) AS uses, a.created_at AS assigned_at, a.assignment_id,
           greatest(o.start_date, a.start_date) AS start_date, least(o.end_date, a.end_date) AS end_date
    FROM assignment_slots a
    JOIN offers o USING (offer_id)
    LEFT JOIN assignment_progress p ON (p.customer_id, p.offer_id, p.slot) = (a.customer_id, a.offer_id, a.slot)
    -- A granted assignment replaces the one that was made at first use.
    WHERE a.granted OR (
        SELECT true FROM assignments g WHERE (g.customer_id, g.offer_id) = (a.customer_id, a.offer_id) AND g.granted LIMIT 1
    ) IS NULL
    UNION ALL
    SELECT c.customer_id, o.offer_id, o.merchant_id, o.listing, o.budget, o.min_reward, o.uses_per_customer, true,
           coalesce(p.progress, 0), coalesce(p.uses, 0), greatest(c.created_at, o.created_at), NULL::bigint,
           o.start_date, o.end_date
    FROM customers c
    LEFT JOIN memberships m USING (customer_id)
    JOIN offers o ON o.audience_id = 0 OR o.audience_id = ANY(m.audience_ids)
    LEFT JOIN assignment_progress p ON (p.customer_id, p.offer_id, p.slot) = (c.customer_id, o.offer_id, 0)
    WHERE NOT EXISTS (SELECT FROM assignments a WHERE (a.customer_id, a.offer_id) = (c.customer_id, o.offer_id))
) candidate;

CREATE OR REPLACE VIEW customer_offers AS
SELECT customer_id, offer_id, merchant_id, status, progress, assigned_at, assignment_id, uses, start_date, end_date
FROM offer_eligibility
WHERE assignment_id IS NOT NULL OR status = 'AVAILABLE'
