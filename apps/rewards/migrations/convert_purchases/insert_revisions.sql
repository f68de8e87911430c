-- An offer after its creation (change_id 0) and after each edit is its current row with all later edits undone.
CREATE TEMP TABLE offer_states ON COMMIT DROP AS
WITH event AS (
    SELECT offer_id, 0 AS change_id, created_at AS changed_at, '{}'::jsonb AS previous_values FROM offers
    UNION ALL
    SELECT offer_id, change_id, changed_at, previous_values
    FROM pg_temp.read_changes('offers', ARRAY[
        'merchant_id', 'reward_type', 'reward_value', 'min_spend', 'max_cap', 'spend_mode', 'stackable', 'start_date',
        'end_date', 'audience_id', 'uses_per_customer', 'status', 'budget'
    ]) change
    JOIN offers ON offer_id = row_id AND created_at <= changed_at
), undone AS (
    SELECT offer_id, change_id, max(changed_at) OVER (PARTITION BY offer_id ORDER BY change_id) AS published_at,
           pg_temp.merge_jsonb(previous_values) OVER (
               PARTITION BY offer_id ORDER BY change_id DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
           ) AS previous_values
    FROM event
)
SELECT state.offer_id, change_id, published_at, true AS was_published, state.merchant_id,
       jsonb_build_object(
           'rewardType', state.reward_type, 'rewardValue', state.reward_value, 'minSpend', state.min_spend,
           'maxCap', state.max_cap, 'spendMode', state.spend_mode
       ) AS terms,
       state.stackable, state.start_date, state.end_date, state.audience_id, state.uses_per_customer, state.status,
       state.budget
FROM undone
JOIN offers offer USING (offer_id)
CROSS JOIN LATERAL jsonb_populate_record(offer, previous_values) state;
CREATE INDEX ON offer_states (offer_id);
ANALYZE offer_states;

-- A reward that no state can have paid, because an edit is missing from the history, gets a revision of its own. That
-- is never in force: its successor has the same published_at.
INSERT INTO offer_states
SELECT offer_id, nearest.change_id, nearest.published_at, false, missing.merchant_id, missing.terms, nearest.stackable,
       least(nearest.start_date, first_occurred_at),
       CASE WHEN nearest.end_date > last_occurred_at THEN nearest.end_date END,
       nearest.audience_id, nearest.uses_per_customer, 'ACTIVE', nearest.budget
FROM (
    SELECT offer_id, merchant_id, terms, min(paid_at) AS paid_at, min(occurred_at) AS first_occurred_at,
           max(occurred_at) AS last_occurred_at
    FROM net_rewards reward
    WHERE NOT EXISTS (
        SELECT FROM offer_states state
        WHERE (state.offer_id, state.merchant_id, state.terms) = (reward.offer_id, reward.merchant_id, reward.terms)
          AND status = 'ACTIVE' AND tstzrange(start_date, end_date) @> occurred_at
    )
    GROUP BY offer_id, merchant_id, terms
) missing
CROSS JOIN LATERAL (
    SELECT change_id, published_at, stackable, start_date, end_date, audience_id, uses_per_customer, budget
    FROM offer_states state
    WHERE state.offer_id = missing.offer_id AND (published_at <= paid_at OR change_id = 0)
    ORDER BY change_id DESC LIMIT 1
) nearest;

CREATE TEMP TABLE revisions ON COMMIT DROP AS
SELECT numbered.*, term.*,
       lag(revision_id) OVER offer_history IS NOT NULL AS is_edit,
       lead(published_at, 1, 'infinity') OVER offer_history AS superseded_at,
       greatest(0.01, least(
           CASE reward_type WHEN 'FLAT' THEN reward_value ELSE round(min_spend * reward_value / 100, 2) END,
           max_cap, min_spend
       )) AS min_reward
FROM (
    SELECT row_number() OVER (ORDER BY published_at, change_id, offer_id, was_published) AS revision_id, *
    FROM offer_states
) numbered
CROSS JOIN LATERAL (
    SELECT terms ->> 'rewardType', (terms ->> 'rewardValue')::numeric, (terms ->> 'minSpend')::numeric,
           (terms ->> 'maxCap')::numeric, terms ->> 'spendMode'
) term (reward_type, reward_value, min_spend, max_cap, spend_mode)
WINDOW offer_history AS (PARTITION BY offer_id ORDER BY revision_id);
CREATE INDEX ON revisions (offer_id, published_at, revision_id);
CREATE INDEX ON revisions (published_at, revision_id);
ANALYZE revisions;

INSERT INTO offer_revisions (
    revision_id, offer_id, published_at, is_edit, merchant_id, reward_type, reward_value, min_spend, max_cap, spend_mode,
    stackable, start_date, end_date, audience_id, uses_per_customer, status, budget, min_reward
)
SELECT revision_id, offer_id, published_at, is_edit, merchant_id, reward_type, reward_value, min_spend, max_cap,
       spend_mode, stackable, start_date, end_date, audience_id, uses_per_customer, status, budget, min_reward
FROM revisions
ORDER BY revision_id;
SELECT setval(pg_get_serial_sequence('offer_revisions', 'revision_id'), max(revision_id)) FROM revisions;

INSERT INTO offer_version (id, version) VALUES (1, gen_random_uuid())
ON CONFLICT (id) DO UPDATE SET version = excluded.version;
ANALYZE offer_revisions;
