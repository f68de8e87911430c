-- Temporary tables hide the permanent ones of the same name, so the usual queries read and write these copies.
CREATE TEMP TABLE transactions (LIKE public.transactions INCLUDING DEFAULTS INCLUDING IDENTITY INCLUDING INDEXES);
CREATE TEMP TABLE assignment_progress (LIKE public.assignment_progress INCLUDING DEFAULTS INCLUDING INDEXES);
CREATE TEMP TABLE offer_spend (LIKE public.offer_spend INCLUDING DEFAULTS INCLUDING INDEXES);

-- One statement, so that the copies are of one instant.
WITH input AS MATERIALIZED (
    {inputs}
), named AS MATERIALIZED (
    SELECT id, customer_id FROM public.transactions
    WHERE transaction_id IN (SELECT transaction_id FROM input UNION SELECT refund_of FROM input)
    UNION
    SELECT id, customer_id FROM public.transactions
    WHERE refund_of IN (SELECT transaction_id FROM input) AND refund_of IS NOT NULL
), customer AS MATERIALIZED (
    SELECT customer_id FROM input
    UNION
    SELECT customer_id FROM customers WHERE external_id IN (SELECT customer_external_id FROM input)
    UNION
    SELECT customer_id FROM named
), copied_transactions AS (
    INSERT INTO pg_temp.transactions
    SELECT * FROM public.transactions
    WHERE id IN (
        SELECT id FROM named
        UNION
        SELECT id FROM public.transactions WHERE customer_id IN (SELECT customer_id FROM customer)
    )
), copied_progress AS (
    INSERT INTO pg_temp.assignment_progress
    SELECT * FROM public.assignment_progress WHERE customer_id IN (SELECT customer_id FROM customer)
)
INSERT INTO pg_temp.offer_spend SELECT * FROM public.offer_spend;

SELECT setval(pg_get_serial_sequence('pg_temp.transactions', 'id'), max(id)) FROM pg_temp.transactions
