from django.db import migrations

BUILT_IN_AUDIENCES = "INSERT INTO audiences (audience_id, name, rule) VALUES (0, 'everyone', ''), (-1, 'assigned', '')"

# With room on its page, a row whose wallet, budget or progress moves is updated without touching any index.
ROOM_FOR_COUNTERS = [f"ALTER TABLE {table} SET (fillfactor = 80)" for table in ("customers", "offers", "assignments")]

# The rows with the status AVAILABLE are the look-ups' answers; tests/test_agreement.py holds them equal.
VIEW = """
CREATE VIEW customer_offers AS
SELECT a.customer_id, a.offer_id, o.merchant_id,
       CASE
           WHEN a.uses >= o.uses_per_customer THEN 'REDEEMED'
           WHEN least(o.end_date, a.end_date) <= statement_timestamp() THEN 'EXPIRED'
           WHEN o.listing IS NULL THEN 'UNAVAILABLE'
           WHEN NOT a.granted AND (
               o.audience_id <> 0 AND NOT EXISTS (
                   SELECT FROM memberships m WHERE m.customer_id = a.customer_id AND o.audience_id = ANY(m.audience_ids)
               )
               OR EXISTS (SELECT FROM assignments g WHERE (g.customer_id, g.offer_id) = (a.customer_id, a.offer_id) AND g.granted)
           ) THEN 'UNAVAILABLE'
           WHEN greatest(o.start_date, a.start_date) > statement_timestamp() THEN 'UPCOMING'
           ELSE 'AVAILABLE'
       END AS status,
       a.progress, a.created_at AS assigned_at, a.assignment_id, a.uses,
       greatest(o.start_date, a.start_date) AS start_date, least(o.end_date, a.end_date) AS end_date
FROM assignments a
JOIN offers o USING (offer_id)
UNION ALL
SELECT c.customer_id, o.offer_id, o.merchant_id, 'AVAILABLE', 0::numeric(18, 2), greatest(c.created_at, o.created_at), NULL::bigint, 0,
       o.start_date, o.end_date
FROM customers c
LEFT JOIN memberships m USING (customer_id)
JOIN offers o ON o.audience_id = 0 OR o.audience_id = ANY(m.audience_ids)
WHERE o.listing IS NOT NULL
  AND o.start_date <= statement_timestamp() AND (o.end_date IS NULL OR o.end_date > statement_timestamp())
  AND NOT EXISTS (SELECT FROM assignments a WHERE (a.customer_id, a.offer_id) = (c.customer_id, o.offer_id))
"""


class Migration(migrations.Migration):
    dependencies = [("offers", "0001_initial"), ("cache", "0001_initial"), ("history", "0001_initial")]

    operations = [
        migrations.RunSQL(BUILT_IN_AUDIENCES, "DELETE FROM audiences WHERE audience_id <= 0"),
        migrations.RunSQL(ROOM_FOR_COUNTERS, migrations.RunSQL.noop),
        migrations.RunSQL(VIEW, "DROP VIEW customer_offers"),
    ]
