from decimal import Decimal

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.contrib.postgres.search
import django.db.models.deletion
import django.db.models.functions.datetime
import django.db.models.functions.text
import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models

import apps.history.models
import apps.offers.models.audiences


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="CustomerOffer",
            fields=[
                ("assignment_id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("customer_id", models.BigIntegerField()),
                ("offer_id", models.BigIntegerField()),
                ("merchant_id", models.BigIntegerField()),
                ("status", models.TextField()),
                ("progress", models.DecimalField(decimal_places=2, max_digits=18)),
                ("uses", models.IntegerField()),
                ("start_date", models.DateTimeField()),
                ("end_date", models.DateTimeField(null=True)),
            ],
            options={
                "db_table": "customer_offers",
                "managed": False,
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Alias",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                ("alias", models.CharField(max_length=255)),
            ],
            options={
                "verbose_name_plural": "aliases",
                "db_table": "merchant_aliases",
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                ("assignment_id", models.BigAutoField(primary_key=True, serialize=False, verbose_name="id")),
                (
                    "start_date",
                    models.DateTimeField(
                        blank=True, help_text="Empty for the offer's own start.", null=True, verbose_name="starts"
                    ),
                ),
                (
                    "end_date",
                    models.DateTimeField(
                        blank=True, help_text="Empty for the offer's own end.", null=True, verbose_name="ends"
                    ),
                ),
                (
                    "granted",
                    models.BooleanField(
                        db_default=True,
                        default=True,
                        editable=False,
                        help_text="Given to the customer, not made at their first use.",
                    ),
                ),
                (
                    "progress",
                    models.DecimalField(
                        db_default=Decimal("0.00"),
                        decimal_places=2,
                        default=Decimal("0.00"),
                        editable=False,
                        max_digits=18,
                    ),
                ),
                ("uses", models.IntegerField(db_default=0, default=0, editable=False)),
                (
                    "purchase_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(),
                        db_default=[],
                        default=list,
                        editable=False,
                        help_text="Those that make up the progress.",
                        size=None,
                    ),
                ),
            ],
            options={
                "db_table": "assignments",
            },
        ),
        migrations.CreateModel(
            name="Attribute",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                ("name", models.CharField(max_length=60, unique=True)),
                (
                    "type",
                    models.CharField(choices=[("TEXT", "Text"), ("NUMBER", "Number"), ("DATE", "Date")], max_length=6),
                ),
            ],
            options={
                "db_table": "attributes",
            },
        ),
        migrations.CreateModel(
            name="Audience",
            fields=[
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                ("audience_id", models.BigAutoField(primary_key=True, serialize=False, verbose_name="id")),
                ("name", models.CharField(max_length=100)),
                (
                    "rule",
                    models.TextField(
                        help_text="For example: tier in ('gold', 'platinum') and age >= 25", max_length=10000
                    ),
                ),
                ("path", apps.offers.models.audiences.JsonPathField(editable=False, null=True)),
            ],
            options={
                "db_table": "audiences",
                "ordering": ["audience_id"],
            },
        ),
        migrations.CreateModel(
            name="Customer",
            fields=[
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                (
                    "external_id",
                    models.CharField(
                        blank=True,
                        help_text="Its id in your own system.",
                        max_length=255,
                        null=True,
                        verbose_name="external id",
                    ),
                ),
                ("customer_id", models.BigAutoField(primary_key=True, serialize=False, verbose_name="id")),
                ("name", models.CharField(blank=True, db_default="", default="", max_length=255)),
                ("email", models.CharField(blank=True, max_length=254, null=True, verbose_name="e-mail")),
                (
                    "opening_balance",
                    models.DecimalField(
                        db_default=Decimal("0.00"), decimal_places=2, default=Decimal("0.00"), max_digits=14
                    ),
                ),
                (
                    "wallet_balance",
                    models.DecimalField(
                        db_default=Decimal("0.00"),
                        decimal_places=2,
                        default=Decimal("0.00"),
                        editable=False,
                        help_text="The opening balance plus all rewards.",
                        max_digits=18,
                    ),
                ),
                ("attributes", models.JSONField(blank=True, db_default={}, default=dict)),
            ],
            options={
                "db_table": "customers",
            },
        ),
        migrations.CreateModel(
            name="Merchant",
            fields=[
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                (
                    "external_id",
                    models.CharField(
                        blank=True,
                        help_text="Its id in your own system.",
                        max_length=255,
                        null=True,
                        verbose_name="external id",
                    ),
                ),
                ("merchant_id", models.BigAutoField(primary_key=True, serialize=False, verbose_name="id")),
                ("business_name", models.CharField(max_length=255)),
                (
                    "mcc_code",
                    models.CharField(
                        help_text="The four-digit merchant category code.", max_length=4, verbose_name="MCC"
                    ),
                ),
            ],
            options={
                "db_table": "merchants",
            },
        ),
        migrations.CreateModel(
            name="Offer",
            fields=[
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                (
                    "external_id",
                    models.CharField(
                        blank=True,
                        help_text="Its id in your own system.",
                        max_length=255,
                        null=True,
                        verbose_name="external id",
                    ),
                ),
                ("offer_id", models.BigAutoField(primary_key=True, serialize=False, verbose_name="id")),
                ("title", models.CharField(blank=True, db_default="", default="", max_length=255)),
                (
                    "reward_type",
                    models.CharField(choices=[("PERCENTAGE", "Percentage"), ("FLAT", "Flat")], max_length=10),
                ),
                (
                    "reward_value",
                    models.DecimalField(
                        decimal_places=2, help_text="An amount, or for a percentage 10 for 10%.", max_digits=14
                    ),
                ),
                (
                    "min_spend",
                    models.DecimalField(
                        db_default=Decimal("0.00"),
                        decimal_places=2,
                        default=Decimal("0.00"),
                        max_digits=14,
                        verbose_name="minimum spend",
                    ),
                ),
                (
                    "max_cap",
                    models.DecimalField(
                        blank=True,
                        decimal_places=2,
                        help_text="The largest single reward. Empty for no cap.",
                        max_digits=14,
                        null=True,
                        verbose_name="cap",
                    ),
                ),
                ("start_date", models.DateTimeField(verbose_name="starts")),
                (
                    "end_date",
                    models.DateTimeField(
                        blank=True,
                        help_text="A date without a time includes that whole day. Empty for no end.",
                        null=True,
                        verbose_name="ends",
                    ),
                ),
                (
                    "spend_mode",
                    models.CharField(
                        choices=[("SINGLE", "In one purchase"), ("CUMULATIVE", "Added up over purchases")],
                        db_default="SINGLE",
                        default="SINGLE",
                        max_length=10,
                        verbose_name="minimum is reached",
                    ),
                ),
                (
                    "stackable",
                    models.BooleanField(
                        db_default=False,
                        default=False,
                        help_text="Paid on top of other offers. Otherwise only the best one is paid.",
                    ),
                ),
                (
                    "uses_per_customer",
                    models.IntegerField(
                        blank=True, db_default=1, default=1, help_text="Empty for no limit.", null=True
                    ),
                ),
                (
                    "budget",
                    models.DecimalField(
                        blank=True,
                        decimal_places=2,
                        help_text="The most to pay in all. Empty for no limit.",
                        max_digits=14,
                        null=True,
                    ),
                ),
                (
                    "spent",
                    models.DecimalField(
                        db_default=Decimal("0.00"),
                        decimal_places=2,
                        default=Decimal("0.00"),
                        editable=False,
                        max_digits=18,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("ACTIVE", "Active"), ("PAUSED", "Paused")],
                        db_default="ACTIVE",
                        default="ACTIVE",
                        max_length=6,
                    ),
                ),
            ],
            options={
                "db_table": "offers",
            },
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="attribute",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="b6ba562c7e30d9c2b61852d6f58d9035a173691e",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_66bfa",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="attributes",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="attribute",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="440c2788ed80caaec0dd00a2511b32e8ffab2bf3",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_ee301",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="attributes",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="audience",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("name"),
                name="audience_name",
                violation_error_code="name",
                violation_error_message='Another audience has this name. "everyone" and "assigned" are built in.',
            ),
        ),
        migrations.AddConstraint(
            model_name="audience",
            constraint=models.CheckConstraint(
                condition=models.Q(("name", ""), _negated=True),
                name="audience_has_name",
                violation_error_code="name",
                violation_error_message="An audience needs a name.",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="audience",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.audience_id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (audience_id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY['path']::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="c141265e2cc389961598ea01c2c0411b0009f837",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_d2c9c",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="audiences",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="audience",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.audience_id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY['path']::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="0a9f9be0fcbab45b3030d540d203fe8006a09fb7",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_35197",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="audiences",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="audience",
            trigger=pgtrigger.compiler.Trigger(
                name="memberships_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$WITH judged AS MATERIALIZED ( SELECT audience_id, path FROM new_rows a ), wanted AS MATERIALIZED ( SELECT customer_id, coalesce(m.audience_ids, ARRAY[]::bigint[]) AS held, ARRAY( SELECT audience_id FROM judged WHERE c.attributes @@ path UNION ALL SELECT id FROM unnest(m.audience_ids) id WHERE id <> ALL (ARRAY(SELECT audience_id FROM judged)) ORDER BY 1 ) AS audience_ids FROM customers c LEFT JOIN memberships m USING (customer_id) WHERE EXISTS (SELECT FROM judged) ), moved AS ( INSERT INTO memberships (customer_id, audience_ids) SELECT customer_id, audience_ids FROM wanted WHERE audience_ids <> held ORDER BY customer_id ON CONFLICT (customer_id) DO UPDATE SET audience_ids = excluded.audience_ids RETURNING customer_id ) INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM moved WHERE True) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="848ec5fc09800219cb9fe2a96db56305e2dd40c5",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_memberships_insert_c772f",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="audiences",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="audience",
            trigger=pgtrigger.compiler.Trigger(
                name="memberships_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$WITH judged AS MATERIALIZED ( SELECT audience_id, path FROM (SELECT n.* FROM new_rows n JOIN old_rows o USING (audience_id) WHERE n.path::text <> o.path::text) a ), wanted AS MATERIALIZED ( SELECT customer_id, coalesce(m.audience_ids, ARRAY[]::bigint[]) AS held, ARRAY( SELECT audience_id FROM judged WHERE c.attributes @@ path UNION ALL SELECT id FROM unnest(m.audience_ids) id WHERE id <> ALL (ARRAY(SELECT audience_id FROM judged)) ORDER BY 1 ) AS audience_ids FROM customers c LEFT JOIN memberships m USING (customer_id) WHERE EXISTS (SELECT FROM judged) ), moved AS ( INSERT INTO memberships (customer_id, audience_ids) SELECT customer_id, audience_ids FROM wanted WHERE audience_ids <> held ORDER BY customer_id ON CONFLICT (customer_id) DO UPDATE SET audience_ids = excluded.audience_ids RETURNING customer_id ) INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM moved WHERE True) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="49f24fc36620887bff2d068b113eb3a9b6227742",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_memberships_update_b36ae",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="audiences",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="audience",
            trigger=pgtrigger.compiler.Trigger(
                name="memberships_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$WITH judged AS MATERIALIZED ( SELECT audience_id, path FROM (SELECT audience_id, NULL::jsonpath AS path FROM old_rows) a ), wanted AS MATERIALIZED ( SELECT customer_id, coalesce(m.audience_ids, ARRAY[]::bigint[]) AS held, ARRAY( SELECT audience_id FROM judged WHERE c.attributes @@ path UNION ALL SELECT id FROM unnest(m.audience_ids) id WHERE id <> ALL (ARRAY(SELECT audience_id FROM judged)) ORDER BY 1 ) AS audience_ids FROM customers c LEFT JOIN memberships m USING (customer_id) WHERE EXISTS (SELECT FROM judged) ), moved AS ( INSERT INTO memberships (customer_id, audience_ids) SELECT customer_id, audience_ids FROM wanted WHERE audience_ids <> held ORDER BY customer_id ON CONFLICT (customer_id) DO UPDATE SET audience_ids = excluded.audience_ids RETURNING customer_id ) INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM moved WHERE True) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="813e7f056b2564942cf3014f81d7a2d633e0c617",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_memberships_delete_ee024",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="audiences",
                    when="AFTER",
                ),
            ),
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "customer",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        serialize=False,
                        to="offers.customer",
                    ),
                ),
                (
                    "audience_ids",
                    django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None),
                ),
            ],
            options={
                "db_table": "memberships",
                "default_permissions": (),
            },
        ),
        migrations.AddIndex(
            model_name="customer",
            index=django.contrib.postgres.indexes.GinIndex(
                django.contrib.postgres.search.SearchVector("name", config="simple"), name="customers_by_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="customer",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id__isnull", False)),
                fields=("external_id",),
                name="customer_external_id",
                violation_error_code="external_id",
                violation_error_message="Another customer has this external id.",
            ),
        ),
        migrations.AddConstraint(
            model_name="customer",
            constraint=models.UniqueConstraint(
                django.contrib.postgres.indexes.OpClass(
                    django.db.models.functions.text.Lower("email"), name="text_pattern_ops"
                ),
                name="customer_email",
                violation_error_code="email",
                violation_error_message="Another customer has this e-mail address.",
            ),
        ),
        migrations.AddConstraint(
            model_name="customer",
            constraint=models.CheckConstraint(
                condition=models.Q(("email", None), ("email__regex", "^[^@\\s]+@[^@\\s]+$"), _connector="OR"),
                name="customer_email_shape",
                violation_error_code="email",
                violation_error_message="This is not an e-mail address. Write it like name@example.com.",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="customer",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assignments",
                to="offers.customer",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="customer",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.customer_id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (customer_id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY['wallet_balance']::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="468297735349948fea899bc6840ca779aabc8748",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_b8397",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="customers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="customer",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.customer_id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY['wallet_balance']::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="a44cd8fbca070af0a3acbaccc5814673d5323297",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_97104",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="customers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="customer",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM (SELECT customer_id FROM new_rows) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="eb5850d2c0cb877621282c4f9731454f4d7fdbce",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_mark_insert_c4c54",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="customers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="customer",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM (SELECT customer_id FROM old_rows) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="50b814bfb28eaf5ddfb74a59658b83ff2059a620",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_mark_delete_38c43",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="customers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="customer",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM ((SELECT customer_id FROM old_rows EXCEPT ALL SELECT customer_id FROM new_rows) UNION ALL (SELECT customer_id FROM new_rows EXCEPT ALL SELECT customer_id FROM old_rows)) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="7754959b3b5188f9e6483c856ba8e8a034de029a",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_mark_update_b93ff",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="customers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="customer",
            trigger=pgtrigger.compiler.Trigger(
                name="memberships_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$WITH judged AS MATERIALIZED ( SELECT audience_id, path FROM (SELECT * FROM audiences WHERE audience_id > 0) a ), wanted AS MATERIALIZED ( SELECT customer_id, coalesce(m.audience_ids, ARRAY[]::bigint[]) AS held, ARRAY( SELECT audience_id FROM judged WHERE c.attributes @@ path UNION ALL SELECT id FROM unnest(m.audience_ids) id WHERE id <> ALL (ARRAY(SELECT audience_id FROM judged)) ORDER BY 1 ) AS audience_ids FROM new_rows c LEFT JOIN memberships m USING (customer_id) WHERE EXISTS (SELECT FROM judged) ), moved AS ( INSERT INTO memberships (customer_id, audience_ids) SELECT customer_id, audience_ids FROM wanted WHERE audience_ids <> held ORDER BY customer_id ON CONFLICT (customer_id) DO UPDATE SET audience_ids = excluded.audience_ids RETURNING customer_id ) INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM moved WHERE False) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="48a3fc720c30ad9c7d944f90c7df06ac11de2d13",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_memberships_insert_cecb0",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="customers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="customer",
            trigger=pgtrigger.compiler.Trigger(
                name="memberships_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$WITH judged AS MATERIALIZED ( SELECT audience_id, path FROM (SELECT * FROM audiences WHERE audience_id > 0) a ), wanted AS MATERIALIZED ( SELECT customer_id, coalesce(m.audience_ids, ARRAY[]::bigint[]) AS held, ARRAY( SELECT audience_id FROM judged WHERE c.attributes @@ path UNION ALL SELECT id FROM unnest(m.audience_ids) id WHERE id <> ALL (ARRAY(SELECT audience_id FROM judged)) ORDER BY 1 ) AS audience_ids FROM (SELECT n.* FROM new_rows n JOIN old_rows o USING (customer_id) WHERE n.attributes <> o.attributes) c LEFT JOIN memberships m USING (customer_id) WHERE EXISTS (SELECT FROM judged) ), moved AS ( INSERT INTO memberships (customer_id, audience_ids) SELECT customer_id, audience_ids FROM wanted WHERE audience_ids <> held ORDER BY customer_id ON CONFLICT (customer_id) DO UPDATE SET audience_ids = excluded.audience_ids RETURNING customer_id ) INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM moved WHERE True) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="38244a45e3c6895dd01d4f573820f1cfc243bc1b",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_memberships_update_c8bd6",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="customers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="customer",
            trigger=pgtrigger.compiler.Trigger(
                name="memberships_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$DELETE FROM memberships WHERE customer_id IN (SELECT customer_id FROM old_rows)$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="c9a79db91c4b4cffa6a7b590e57ad0e1fa1ba8f7",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_memberships_delete_da7c6",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="customers",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="merchant",
            index=models.Index(django.db.models.functions.text.Lower("business_name"), name="merchants_by_name"),
        ),
        migrations.AddConstraint(
            model_name="merchant",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id__isnull", False)),
                fields=("external_id",),
                name="merchant_external_id",
                violation_error_code="external_id",
                violation_error_message="Another merchant has this external id.",
            ),
        ),
        migrations.AddConstraint(
            model_name="merchant",
            constraint=models.CheckConstraint(
                condition=models.Q(("mcc_code__regex", "^[0-9]{4}$")),
                name="merchant_mcc",
                violation_error_code="mcc_code",
                violation_error_message="An MCC has four digits, like 5814.",
            ),
        ),
        migrations.AddField(
            model_name="alias",
            name="merchant",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="aliases", to="offers.merchant"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="merchant",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.merchant_id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (merchant_id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="add815d98dbfa72e232a163dd0f2e2bd82cdfad7",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_d87dc",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="merchants",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="merchant",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.merchant_id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="449354751eb49f265316c12185352d8a3e45d019",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_5c95a",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="merchants",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="merchant",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM (SELECT merchant_id FROM new_rows) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="4f6757db83c06de8514d48ebd45b7b0605426327",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_mark_insert_c46d8",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="merchants",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="merchant",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM (SELECT merchant_id FROM old_rows) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="a63f06e5d448bf4e5524c7a4b31bce0ec35ee4da",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_mark_delete_5feea",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="merchants",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="merchant",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM ((SELECT merchant_id FROM old_rows EXCEPT ALL SELECT merchant_id FROM new_rows) UNION ALL (SELECT merchant_id FROM new_rows EXCEPT ALL SELECT merchant_id FROM old_rows)) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="bc078933e4f7dd011247874399ac23b700a542c1",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_mark_update_fb2c3",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="merchants",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddField(
            model_name="offer",
            name="audience",
            field=models.ForeignKey(
                db_default=0,
                default=0,
                help_text='"assigned" is only the customers who are given the offer.',
                on_delete=django.db.models.deletion.PROTECT,
                related_name="offers",
                to="offers.audience",
            ),
        ),
        migrations.AddField(
            model_name="offer",
            name="merchant",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="offers", to="offers.merchant"
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="offer",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="assignments", to="offers.offer"
            ),
        ),
        migrations.AddIndex(
            model_name="membership",
            index=django.contrib.postgres.indexes.GinIndex(fields=["audience_ids"], name="memberships_by_audience"),
        ),
        migrations.AddConstraint(
            model_name="alias",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("alias"),
                name="alias_names_one",
                violation_error_code="alias",
                violation_error_message="This alias is already in use.",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="alias",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="206d937dedfb7950b0d18d8f260e9934c922c5ae",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_dbe2c",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="merchant_aliases",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="alias",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="57c0f24a859c30087dda7a93072a89b7668d46d3",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_74dfe",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="merchant_aliases",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="offer",
            index=models.Index(fields=["merchant", "offer_id"], name="offers_by_merchant"),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id__isnull", False)),
                fields=("external_id",),
                name="offer_external_id",
                violation_error_code="external_id",
                violation_error_message="Another offer has this external id.",
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("start_date", None), ("end_date", None), ("end_date__gt", models.F("start_date")), _connector="OR"
                ),
                name="offer_window",
                violation_error_code="end_date",
                violation_error_message="The end must be after the start.",
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.CheckConstraint(
                condition=models.Q(("reward_type__in", ["PERCENTAGE", "FLAT"])),
                name="offer_reward_type",
                violation_error_code="reward_type",
                violation_error_message="Use PERCENTAGE or FLAT.",
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.CheckConstraint(
                condition=models.Q(("spend_mode__in", ["SINGLE", "CUMULATIVE"])),
                name="offer_spend_mode",
                violation_error_code="spend_mode",
                violation_error_message="Use SINGLE or CUMULATIVE.",
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.CheckConstraint(
                condition=models.Q(("status__in", ["ACTIVE", "PAUSED"])),
                name="offer_status",
                violation_error_code="status",
                violation_error_message="Use ACTIVE or PAUSED.",
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.CheckConstraint(
                condition=models.Q(("reward_value__gt", 0)),
                name="offer_reward",
                violation_error_code="reward_value",
                violation_error_message="A reward must be above zero.",
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.CheckConstraint(
                condition=models.Q(("reward_type", "PERCENTAGE"), ("reward_value__gt", 100), _negated=True),
                name="offer_percentage",
                violation_error_code="reward_value",
                violation_error_message="A percentage can be at most 100.",
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.CheckConstraint(
                condition=models.Q(("min_spend__gte", 0)),
                name="offer_minimum",
                violation_error_code="min_spend",
                violation_error_message="A minimum cannot be negative.",
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.CheckConstraint(
                condition=models.Q(("max_cap", None), ("max_cap__gt", 0), _connector="OR"),
                name="offer_cap",
                violation_error_code="max_cap",
                violation_error_message="A cap must be above zero. Leave it empty for no cap.",
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.CheckConstraint(
                condition=models.Q(("uses_per_customer", None), ("uses_per_customer__gte", 1), _connector="OR"),
                name="offer_uses",
                violation_error_code="uses_per_customer",
                violation_error_message="An offer must allow at least one use.",
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.CheckConstraint(
                condition=models.Q(("budget", None), ("budget__gte", models.F("spent")), _connector="OR"),
                name="offer_budget",
                violation_error_code="budget",
                violation_error_message="A budget cannot be negative, or less than the offer has already paid.",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="offer",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.offer_id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (offer_id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY['spent', 'listing']::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="afaaca1fbd3ace66086372d55094a34fb8f6b2ac",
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
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.offer_id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY['spent', 'listing']::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="64990cca8d6b53f3098c4a27d6b657565ca5cca8",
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
                    func="INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM (SELECT merchant_id, listing FROM new_rows) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000; RETURN NULL;",
                    hash="80845e403180ffabb637b8648568d42f2c5a7b50",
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
                    func="INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM (SELECT merchant_id, listing FROM old_rows) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000; RETURN NULL;",
                    hash="0510c265b75d977f66aea54aca3d8fe0ca5e7fdf",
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
                    func="INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM ((SELECT merchant_id, listing FROM old_rows EXCEPT ALL SELECT merchant_id, listing FROM new_rows) UNION ALL (SELECT merchant_id, listing FROM new_rows EXCEPT ALL SELECT merchant_id, listing FROM old_rows)) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000; RETURN NULL;",
                    hash="214e29be1abfc313ab013d3841ad58f0b599896b",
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
                fields=("customer", "offer", "start_date"),
                name="assignment_start",
                nulls_distinct=False,
                violation_error_code="start_date",
                violation_error_message="The customer already has this offer with this start.",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("start_date", None), ("end_date", None), ("end_date__gt", models.F("start_date")), _connector="OR"
                ),
                name="assignment_window",
                violation_error_code="end_date",
                violation_error_message="The end must be after the start.",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignment",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.assignment_id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (assignment_id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY['progress', 'uses', 'purchase_ids']::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="9ab973d7b3c4da964dd23e48f02515dcc869619f",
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
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.assignment_id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY['progress', 'uses', 'purchase_ids']::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="b5fee5966f11abff52be0215220b3eb7f9fd9cc0",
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
                    func="INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM (SELECT customer_id, offer_id, start_date, end_date, granted, uses FROM new_rows) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000; RETURN NULL;",
                    hash="163261a684d781268a9791e20a131de2fcf04190",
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
                    func="INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM (SELECT customer_id, offer_id, start_date, end_date, granted, uses FROM old_rows) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000; RETURN NULL;",
                    hash="8a1edace4dbc4eee18e3bf83da8f06fb35781e78",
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
                    func="INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM ((SELECT customer_id, offer_id, start_date, end_date, granted, uses FROM old_rows EXCEPT ALL SELECT customer_id, offer_id, start_date, end_date, granted, uses FROM new_rows) UNION ALL (SELECT customer_id, offer_id, start_date, end_date, granted, uses FROM new_rows EXCEPT ALL SELECT customer_id, offer_id, start_date, end_date, granted, uses FROM old_rows)) r) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000; RETURN NULL;",
                    hash="c6acc485c3431d59bbde41a55d0d4e24f70182cd",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_mark_update_1a0df",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="assignments",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddField(
            model_name="offer",
            name="listing",
            field=models.GeneratedField(
                db_persist=True,
                expression=models.Func(
                    output_field=models.TextField(),
                    template="CASE WHEN status = 'ACTIVE' AND (budget IS NULL OR budget - spent >= greatest(0.01, least( CASE reward_type WHEN 'FLAT' THEN reward_value ELSE round(min_spend * reward_value / 100, 2) END, max_cap, min_spend )) ) THEN '[' || offer_id::text || ',' || (extract(epoch FROM start_date - timestamptz '1970-01-01 00:00Z') * 1000000)::bigint::text || ',' || coalesce((extract(epoch FROM end_date - timestamptz '1970-01-01 00:00Z') * 1000000)::bigint, 4611686018427387904)::text || ',' || audience_id::text || ',' || coalesce(uses_per_customer, 2147483647)::text || ',{\"offerId\":' || offer_id::text || ',\"rewardType\":\"' || reward_type || '\",\"rewardValue\":' || reward_value::text || ',\"minSpend\":' || min_spend::text || ',\"maxCap\":' || coalesce(max_cap::text, 'null') || '}]' END",
                ),
                null=True,
                output_field=models.TextField(null=True),
            ),
        ),
    ]
