-- The rule of the view assignment_slots: the first-use row and the first granted assignment share slot 0. If their
-- uses together exceed a limit, the granted one keeps its own counter, because a replay would reverse its rewards.
CREATE TEMP TABLE slots ON COMMIT DROP AS
SELECT assignment_id, granted, start_date,
       CASE WHEN granted AND (
           assignment_id > min(assignment_id) FILTER (WHERE granted) OVER pair
           OR (uses > 0 AND uses + sum(uses) FILTER (WHERE NOT granted AND uses > 0) OVER pair > max_uses)
       ) THEN assignment_id ELSE 0 END AS slot
FROM assignments
JOIN (SELECT offer_id, min(uses_per_customer) AS max_uses FROM revisions GROUP BY offer_id) limits USING (offer_id)
WINDOW pair AS (PARTITION BY customer_id, offer_id);
ANALYZE slots;

-- Each granted assignment after its creation and after each edit.
CREATE TEMP TABLE assignment_states ON COMMIT DROP AS
WITH event AS (
    SELECT assignment_id, 0 AS change_id, created_at AS changed_at, '{}'::jsonb AS previous_values
    FROM assignments
    WHERE granted
    UNION ALL
    SELECT assignment_id, change_id, changed_at, previous_values
    FROM pg_temp.read_changes('assignments', ARRAY['granted', 'start_date', 'end_date']) change
    JOIN assignments ON assignment_id = row_id AND created_at <= changed_at AND granted
), undone AS (
    SELECT assignment_id, changed_at, lag(changed_at, 1, 'infinity') OVER later_events AS superseded_at,
           pg_temp.merge_jsonb(previous_values) OVER later_events AS previous_values
    FROM event
    WINDOW later_events AS (
        PARTITION BY assignment_id ORDER BY change_id DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )
)
SELECT state.assignment_id, state.customer_id, state.offer_id, state.start_date, state.end_date, changed_at, superseded_at
FROM undone
JOIN assignments assignment USING (assignment_id)
CROSS JOIN LATERAL jsonb_populate_record(assignment, previous_values) state
WHERE state.granted;
ANALYZE assignment_states;

-- By purchase and offer, the JSON of the granted assignments whose windows contained the purchase. One that paid or
-- counted it is included whatever the history says, and one that paid comes first, so that it wins a tie.
CREATE TEMP TABLE pinned_assignments ON COMMIT DROP AS
WITH candidate AS (
    SELECT arrival_id, offer_id, assignment_id, true AS has_paid, NULL::timestamptz AS start_date,
           NULL::timestamptz AS end_date
    FROM net_rewards
    UNION ALL
    SELECT arrival_id, offer_id, assignment_id, false, NULL, NULL FROM contributions
    UNION ALL
    SELECT arrival_id, offer_id, assignment_id, false, start_date, end_date
    FROM pins
    JOIN assignment_states USING (customer_id, offer_id)
    WHERE changed_at <= evaluated_at AND evaluated_at < superseded_at AND tstzrange(start_date, end_date) @> occurred_at
)
SELECT arrival_id, offer_id, json_agg(
    json_build_array(
        to_timestamp_us(coalesce(met.start_date, '-infinity')), to_timestamp_us(coalesce(met.end_date, 'infinity')),
        true, 0, slot, assignment_id
    )
    ORDER BY has_paid DESC, slots.start_date NULLS FIRST
) AS assignments
FROM (
    SELECT arrival_id, offer_id, assignment_id, bool_or(has_paid) AS has_paid, min(start_date) AS start_date,
           max(end_date) AS end_date
    FROM candidate
    GROUP BY arrival_id, offer_id, assignment_id
) met
JOIN slots USING (assignment_id)
GROUP BY arrival_id, offer_id
-- A purchase that used the first-use row met no granted assignment.
HAVING bool_and(granted);
ANALYZE pinned_assignments;
