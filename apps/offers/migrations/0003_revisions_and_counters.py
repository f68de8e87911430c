import datetime
from decimal import Decimal

import django.db.models.deletion
import django.db.models.functions.comparison
import django.db.models.functions.datetime
import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models

FUNCTIONS = """
-- Infinity is eligibility.MAX_TIMESTAMP_US.
CREATE FUNCTION to_timestamp_us(value timestamptz) RETURNS bigint LANGUAGE sql STABLE PARALLEL SAFE
RETURN greatest(-4611686018427387904, least(4611686018427387904, extract(epoch FROM value) * 1000000))::bigint;

CREATE FUNCTION get_offer_spent(id bigint) RETURNS numeric LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce((SELECT spent FROM offer_spend WHERE offer_id = id), 0);

-- It has no subquery, so that PostgreSQL inlines it, and reads the spend of budgeted offers only.
CREATE FUNCTION is_offer_listed(id bigint, listing text, budget numeric, min_reward numeric) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN listing IS NOT NULL AND (budget IS NULL OR budget - get_offer_spent(id) >= min_reward);
"""


class Migration(migrations.Migration):
    dependencies = [
        ("offers", "0002_audiences_and_view"),
    ]

    operations = [
        migrations.CreateModel(
            name="AssignmentProgress",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "customer_id", "offer_id", "slot", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("customer_id", models.BigIntegerField()),
                ("offer_id", models.BigIntegerField()),
                (
                    "slot",
                    models.BigIntegerField(help_text="0, or an assignment's id. The view assignment_slots says which."),
                ),
                ("uses", models.IntegerField()),
                ("progress", models.DecimalField(decimal_places=2, max_digits=18)),
                ("contributions", models.TextField(help_text="The purchases that make up the progress, as JSON.")),
            ],
            options={
                "db_table": "assignment_progress",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="OfferRevision",
            fields=[
                ("revision_id", models.BigAutoField(primary_key=True, serialize=False)),
                ("offer_id", models.BigIntegerField()),
                ("published_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("is_edit", models.BooleanField(help_text="False for the revision that created the offer.")),
                ("merchant_id", models.BigIntegerField()),
                ("reward_type", models.TextField()),
                ("reward_value", models.DecimalField(decimal_places=2, max_digits=14)),
                ("min_spend", models.DecimalField(decimal_places=2, max_digits=14)),
                ("max_cap", models.DecimalField(decimal_places=2, max_digits=14, null=True)),
                ("spend_mode", models.TextField()),
                ("stackable", models.BooleanField()),
                ("start_date", models.DateTimeField()),
                ("end_date", models.DateTimeField(null=True)),
                ("audience_id", models.BigIntegerField()),
                ("uses_per_customer", models.IntegerField(null=True)),
                ("status", models.TextField()),
                ("budget", models.DecimalField(decimal_places=2, max_digits=14, null=True)),
                ("min_reward", models.DecimalField(decimal_places=2, max_digits=14)),
            ],
            options={
                "db_table": "offer_revisions",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="OfferSpend",
            fields=[
                (
                    "offer",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="spend_counter",
                        serialize=False,
                        to="offers.offer",
                    ),
                ),
                ("spent", models.DecimalField(db_default=Decimal("0.00"), decimal_places=2, max_digits=18)),
            ],
            options={
                "db_table": "offer_spend",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="OfferVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.UUIDField()),
            ],
            options={
                "db_table": "offer_version",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Wallet",
            fields=[
                (
                    "customer",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="wallet_state",
                        serialize=False,
                        to="offers.customer",
                    ),
                ),
                ("unposted_amount", models.DecimalField(db_default=Decimal("0.00"), decimal_places=2, max_digits=18)),
            ],
            options={
                "db_table": "wallets",
                "default_permissions": (),
            },
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="assignment",
            name="history_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="assignment",
            name="history_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="assignment",
            name="mark_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="assignment",
            name="mark_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="assignment",
            name="mark_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="customer",
            name="memberships_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="offer",
            name="history_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="offer",
            name="history_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="offer",
            name="mark_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="offer",
            name="mark_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="offer",
            name="mark_update",
        ),
        migrations.RemoveConstraint(
            model_name="assignment",
            name="assignment_start",
        ),
        migrations.RemoveConstraint(
            model_name="offer",
            name="offer_budget",
        ),
        migrations.AddField(
            model_name="customer",
            name="is_id_supplied",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name="merchant",
            name="is_id_supplied",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name="offer",
            name="min_reward",
            field=models.DecimalField(decimal_places=2, editable=False, max_digits=14, null=True),
        ),
        migrations.RunSQL(FUNCTIONS),
        migrations.RunSQL(
            "ALTER TABLE offers ALTER listing DROP EXPRESSION",
            state_operations=[
                migrations.AlterField(
                    model_name="offer",
                    name="listing",
                    field=models.TextField(editable=False, null=True),
                ),
            ],
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignment",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.assignment_id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (assignment_id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="abb59b98f59f08c4301bd0f2199b2e6568dec18e",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_b282b",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignment",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.assignment_id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="b6f2d9da3d48f5e9121feede64c2758d23c69db4",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_699b3",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignment",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM (SELECT customer_id, offer_id, start_date, end_date, granted FROM new_rows) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="4e40134eab65c27d7493d95f2b5657e1af21fe2e",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_mark_insert_7cf1d",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignment",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM (SELECT customer_id, offer_id, start_date, end_date, granted FROM old_rows) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="3da0c39e4b97b9fed7b5df79f628c5799c78db31",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_mark_delete_5af20",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignment",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM ((SELECT customer_id, offer_id, start_date, end_date, granted FROM old_rows EXCEPT ALL SELECT customer_id, offer_id, start_date, end_date, granted FROM new_rows) UNION ALL (SELECT customer_id, offer_id, start_date, end_date, granted FROM new_rows EXCEPT ALL SELECT customer_id, offer_id, start_date, end_date, granted FROM old_rows)) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="4de71acedbc4950901bb2e59414560de2951e93f",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_mark_update_1a0df",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="customer",
            trigger=pgtrigger.compiler.Trigger(
                name="dependents_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$DELETE FROM memberships WHERE customer_id IN (SELECT customer_id FROM old_rows); DELETE FROM wallets WHERE customer_id IN (SELECT customer_id FROM old_rows); DELETE FROM assignment_progress WHERE customer_id IN (SELECT customer_id FROM old_rows)$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="bdeda477214b73a728cbd56fb9f3c11ac228231a",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_dependents_delete_aa7bf",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="customers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="offer",
            trigger=pgtrigger.compiler.Trigger(
                name="set_listing",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="NEW.min_reward := greatest(0.01, least( CASE NEW.reward_type WHEN 'FLAT' THEN NEW.reward_value ELSE round(NEW.min_spend * NEW.reward_value / 100, 2) END, NEW.max_cap, NEW.min_spend )); NEW.listing := CASE WHEN NEW.status = 'ACTIVE' THEN '[' || NEW.offer_id || ',' || to_timestamp_us(NEW.start_date) || ',' || to_timestamp_us(coalesce(NEW.end_date, 'infinity')) || ',' || NEW.audience_id || ',' || coalesce(NEW.uses_per_customer, 2147483647) || ',{\"offerId\":' || NEW.offer_id || ',\"rewardType\":\"' || NEW.reward_type || '\",\"rewardValue\":' || NEW.reward_value || ',\"minSpend\":' || NEW.min_spend || ',\"maxCap\":' || coalesce(NEW.max_cap::text, 'null') || '}]' END; RETURN NEW;",
                    hash="05e5a236a261b1a84484f27c76056d28f43eb5a8",
                    operation="INSERT OR UPDATE",
                    pgid="pgtrigger_set_listing_c2b07",
                    table="offers",
                    when="BEFORE",
                ),
            ),
        ),
        # Fills min_reward through that trigger, before the others exist.
        migrations.RunSQL("SET CONSTRAINTS ALL IMMEDIATE; UPDATE offers SET min_reward = NULL"),
        pgtrigger.migrations.AddTrigger(
            model_name="offer",
            trigger=pgtrigger.compiler.Trigger(
                name="check_budget",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."budget" IS DISTINCT FROM (NEW."budget"))',
                    func="IF NEW.budget < get_offer_spent(NEW.offer_id) THEN RAISE check_violation USING MESSAGE = 'A budget cannot be less than the offer has already paid.'; END IF; RETURN NULL;",
                    hash="73d4a1222a99533c573cc6c2d2cdb55a5c7c4d58",
                    operation="UPDATE",
                    pgid="pgtrigger_check_budget_d8d1e",
                    table="offers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="offer",
            trigger=pgtrigger.compiler.Trigger(
                name="revisions_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO offer_version (id, version) VALUES (1, gen_random_uuid()) ON CONFLICT (id) DO UPDATE SET version = excluded.version;  INSERT INTO offer_revisions (offer_id, merchant_id, reward_type, reward_value, min_spend, max_cap, spend_mode, stackable, start_date, end_date, audience_id, uses_per_customer, status, budget, min_reward, is_edit) SELECT *, false FROM (SELECT offer_id, merchant_id, reward_type, reward_value, min_spend, max_cap, spend_mode, stackable, start_date, end_date, audience_id, uses_per_customer, status, budget, min_reward FROM new_rows) inserted$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="fd36e1df9c14ee7947bc8ca1285589ed97559d58",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_revisions_insert_b1caa",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="offers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="offer",
            trigger=pgtrigger.compiler.Trigger(
                name="revisions_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO offer_version (id, version) VALUES (1, gen_random_uuid()) ON CONFLICT (id) DO UPDATE SET version = excluded.version;  WITH revision AS (INSERT INTO offer_revisions (offer_id, merchant_id, reward_type, reward_value, min_spend, max_cap, spend_mode, stackable, start_date, end_date, audience_id, uses_per_customer, status, budget, min_reward, is_edit) SELECT *, true FROM (SELECT offer_id, merchant_id, reward_type, reward_value, min_spend, max_cap, spend_mode, stackable, start_date, end_date, audience_id, uses_per_customer, status, budget, min_reward FROM new_rows EXCEPT SELECT offer_id, merchant_id, reward_type, reward_value, min_spend, max_cap, spend_mode, stackable, start_date, end_date, audience_id, uses_per_customer, status, budget, min_reward FROM old_rows) changed RETURNING revision_id) SELECT set_config('offerengine.first_edited_revision', coalesce(nullif(current_setting('offerengine.first_edited_revision', true), ''), min(revision_id)::text), true) FROM revision$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="4c11fbd36bb221718424a7470ad508734adf846c",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_revisions_update_03698",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="offers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="offer",
            trigger=pgtrigger.compiler.Trigger(
                name="revisions_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO offer_version (id, version) VALUES (1, gen_random_uuid()) ON CONFLICT (id) DO UPDATE SET version = excluded.version;  DELETE FROM offer_revisions WHERE offer_id IN (SELECT offer_id FROM old_rows); DELETE FROM offer_spend WHERE offer_id IN (SELECT offer_id FROM old_rows); DELETE FROM assignment_progress WHERE offer_id IN (SELECT offer_id FROM old_rows)$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="b8c5188447b41ce216f1697e7cedb7ea6539949c",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_revisions_delete_615e2",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="offers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="offer",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.offer_id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (offer_id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY['listing', 'min_reward']::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="c6b0b79c5df45fa8122971b6312d91ca59af4389",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_f855b",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="offers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="offer",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.offer_id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY['listing', 'min_reward']::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="b07d534cea841ec6368004a1d3c19bf2e754dd38",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_d782d",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="offers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="offer",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM (SELECT merchant_id, listing, budget FROM new_rows) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="3222ee8c5a39f7103b727458dd32d4641ebcaf96",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_mark_insert_dafd9",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="offers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="offer",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM (SELECT merchant_id, listing, budget FROM old_rows) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="896b7518326b68ae0462cd46d3199c0aaca40049",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_mark_delete_6ecc0",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="offers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="offer",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM ((SELECT merchant_id, listing, budget FROM old_rows EXCEPT ALL SELECT merchant_id, listing, budget FROM new_rows) UNION ALL (SELECT merchant_id, listing, budget FROM new_rows EXCEPT ALL SELECT merchant_id, listing, budget FROM old_rows)) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="3cf65d3a25e418e9d2bbd52cf476835ede26db9e",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_mark_update_2c8c6",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="offers",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                models.F("customer"),
                models.F("offer"),
                models.F("granted"),
                django.db.models.functions.comparison.Coalesce(
                    "start_date", models.Value(datetime.datetime(1, 1, 1, 0, 0, tzinfo=datetime.UTC))
                ),
                name="assignment_start",
                violation_error_code="start_date",
                violation_error_message="The customer already has this offer with this start.",
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.CheckConstraint(
                condition=models.Q(("budget", None), ("budget__gte", 0), _connector="OR"),
                name="offer_budget",
                violation_error_code="budget",
                violation_error_message="A budget cannot be negative.",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignmentprogress",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM (SELECT customer_id, uses FROM new_rows) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000; RETURN NULL;",
                    hash="9b1d0a081ea4c89a023d51fc2fddc46fc0b65e45",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_mark_insert_dcf41",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="assignment_progress",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignmentprogress",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM (SELECT customer_id, uses FROM old_rows) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000; RETURN NULL;",
                    hash="d534d4feaecd15d0815359f434bd274cf04612f3",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_mark_delete_d1870",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="assignment_progress",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignmentprogress",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM ((SELECT customer_id, uses FROM old_rows EXCEPT ALL SELECT customer_id, uses FROM new_rows) UNION ALL (SELECT customer_id, uses FROM new_rows EXCEPT ALL SELECT customer_id, uses FROM old_rows)) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000; RETURN NULL;",
                    hash="65b3222f595ab7e3252d349d0fd8c34e8b801383",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_mark_update_f8a4c",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="assignment_progress",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="offerrevision",
            index=models.Index(fields=["offer_id"], name="offer_revisions_by_offer"),
        ),
        migrations.AddIndex(
            model_name="offerrevision",
            index=models.Index(fields=["merchant_id"], name="offer_revisions_by_merchant"),
        ),
        migrations.AddIndex(
            model_name="wallet",
            index=models.Index(
                condition=models.Q(("unposted_amount", 0), _negated=True), fields=["customer"], name="wallets_unposted"
            ),
        ),
    ]
