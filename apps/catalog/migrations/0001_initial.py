import django.contrib.postgres.fields
import django.contrib.postgres.fields.ranges
import django.core.validators
import django.db.models.constraints
import django.db.models.deletion
import django.db.models.functions.datetime
import pgtrigger.compiler
import pgtrigger.migrations
from django.contrib.postgres.operations import BtreeGistExtension
from django.db import migrations, models

import apps.catalog.models.base
import apps.history.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        BtreeGistExtension(),
        migrations.CreateModel(
            name="Adjustment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                (
                    "path",
                    models.CharField(blank=True, help_text="Codes from the top down: FIBRE/ROUTER.", max_length=1300),
                ),
                (
                    "minimum",
                    models.PositiveIntegerField(
                        blank=True, null=True, validators=[django.core.validators.MaxValueValidator(1000000)]
                    ),
                ),
                (
                    "maximum",
                    models.PositiveIntegerField(
                        blank=True, null=True, validators=[django.core.validators.MaxValueValidator(1000000)]
                    ),
                ),
                (
                    "default",
                    models.PositiveIntegerField(
                        blank=True, null=True, validators=[django.core.validators.MaxValueValidator(1000000)]
                    ),
                ),
                (
                    "charge",
                    models.CharField(
                        blank=True, choices=[("ONE_TIME", "Once"), ("MONTHLY", "Monthly")], db_default="", max_length=8
                    ),
                ),
                (
                    "amount",
                    models.DecimalField(
                        blank=True, decimal_places=2, max_digits=14, null=True, verbose_name="new price"
                    ),
                ),
                (
                    "percent_off",
                    models.DecimalField(blank=True, decimal_places=2, max_digits=5, null=True, verbose_name="% off"),
                ),
                ("amount_off", models.DecimalField(blank=True, decimal_places=2, max_digits=14, null=True)),
                (
                    "months",
                    models.PositiveSmallIntegerField(
                        blank=True, help_text="Empty for as long as it is held.", null=True
                    ),
                ),
            ],
            options={
                "db_table": "catalog_adjustments",
            },
        ),
        migrations.CreateModel(
            name="Catalog",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                (
                    "code",
                    models.CharField(
                        max_length=60,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Za-z0-9][A-Za-z0-9_.-]{0,59}\\Z",
                                "Up to 60 letters, digits, dots, dashes and underscores, starting with a letter or digit.",
                            )
                        ],
                    ),
                ),
                ("name", models.CharField(blank=True, db_default="", max_length=200)),
                (
                    "price_list",
                    models.CharField(
                        blank=True,
                        db_default="",
                        help_text="Its prices replace the standard ones, where it has any.",
                        max_length=60,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Za-z0-9][A-Za-z0-9_.-]{0,59}\\Z",
                                "Up to 60 letters, digits, dots, dashes and underscores, starting with a letter or digit.",
                            )
                        ],
                    ),
                ),
            ],
            options={
                "db_table": "catalogs",
                "permissions": [
                    ("build_catalog", "Can build a catalog"),
                    ("import_catalog", "Can import a catalog document"),
                    ("export_catalog", "Can export the catalog document"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Child",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                (
                    "minimum",
                    models.PositiveIntegerField(
                        default=1, validators=[django.core.validators.MaxValueValidator(1000000)]
                    ),
                ),
                (
                    "maximum",
                    models.PositiveIntegerField(
                        default=1, validators=[django.core.validators.MaxValueValidator(1000000)]
                    ),
                ),
                (
                    "default",
                    models.PositiveIntegerField(
                        default=1, validators=[django.core.validators.MaxValueValidator(1000000)]
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "children",
                "db_table": "catalog_children",
            },
        ),
        migrations.CreateModel(
            name="Dimension",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                (
                    "code",
                    models.CharField(
                        help_text="Its name in rules and contexts. A customer's attribute of the same name fills it.",
                        max_length=60,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A(?!(?i:and|or|not|in)\\Z)[A-Za-z][A-Za-z0-9_]{0,59}\\Z",
                                "Up to 60 letters, digits and underscores, starting with a letter; not a word of the rules.",
                            )
                        ],
                    ),
                ),
                (
                    "type",
                    models.CharField(
                        choices=[("TEXT", "Text"), ("NUMBER", "Number"), ("DATE", "Date")], default="TEXT", max_length=6
                    ),
                ),
                ("values", models.JSONField(blank=True, default=list)),
                ("default", models.JSONField(blank=True, null=True)),
                (
                    "cacheable",
                    models.BooleanField(
                        default=True, help_text="Work out the offers for each of its values in advance."
                    ),
                ),
            ],
            options={
                "db_table": "catalog_dimensions",
            },
        ),
        migrations.CreateModel(
            name="Edit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("products", django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
                (
                    "promotions",
                    django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None),
                ),
                ("catalogs", django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
                (
                    "reach",
                    models.TextField(
                        choices=[
                            ("PRICES", "Prices and quantities inside offers"),
                            ("OFFERS", "Offers, and the lists of the catalogs that have them"),
                            ("LISTS", "The lists of every catalog"),
                        ]
                    ),
                ),
                ("made_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
            ],
            options={
                "db_table": "catalog_edits",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("job", models.TextField(db_collation="C", verbose_name="type")),
                ("key", models.TextField(db_collation="C")),
                ("starts", models.DateTimeField(verbose_name="from")),
                ("ends", models.DateTimeField(verbose_name="until")),
                ("body", models.TextField()),
                ("retired_at", models.DateTimeField(null=True)),
            ],
            options={
                "verbose_name": "cache entry",
                "verbose_name_plural": "cache entries",
                "db_table": "catalog_entries",
                "default_permissions": ["view"],
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                ("starts", models.DateTimeField(blank=True, null=True, verbose_name="from")),
                ("ends", models.DateTimeField(blank=True, null=True, verbose_name="until")),
                ("name", models.CharField(blank=True, db_default="", max_length=200)),
            ],
            options={
                "verbose_name": "promotion item",
                "db_table": "catalog_items",
            },
        ),
        migrations.CreateModel(
            name="Listing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                ("starts", models.DateTimeField(blank=True, null=True, verbose_name="from")),
                ("ends", models.DateTimeField(blank=True, null=True, verbose_name="until")),
                ("sequence", models.IntegerField(default=0, help_text="Lower numbers come first.")),
            ],
            options={
                "db_table": "catalog_listings",
            },
        ),
        migrations.CreateModel(
            name="Override",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                (
                    "path",
                    models.CharField(blank=True, help_text="Codes from the top down: FIBRE/ROUTER.", max_length=1300),
                ),
                (
                    "minimum",
                    models.PositiveIntegerField(
                        blank=True, null=True, validators=[django.core.validators.MaxValueValidator(1000000)]
                    ),
                ),
                (
                    "maximum",
                    models.PositiveIntegerField(
                        blank=True, null=True, validators=[django.core.validators.MaxValueValidator(1000000)]
                    ),
                ),
                (
                    "default",
                    models.PositiveIntegerField(
                        blank=True, null=True, validators=[django.core.validators.MaxValueValidator(1000000)]
                    ),
                ),
                (
                    "charge",
                    models.CharField(
                        blank=True, choices=[("ONE_TIME", "Once"), ("MONTHLY", "Monthly")], db_default="", max_length=8
                    ),
                ),
                (
                    "amount",
                    models.DecimalField(
                        blank=True, decimal_places=2, max_digits=14, null=True, verbose_name="new price"
                    ),
                ),
            ],
            options={
                "db_table": "catalog_overrides",
            },
        ),
        migrations.CreateModel(
            name="Price",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                ("starts", models.DateTimeField(blank=True, null=True, verbose_name="from")),
                ("ends", models.DateTimeField(blank=True, null=True, verbose_name="until")),
                ("charge", models.CharField(choices=[("ONE_TIME", "Once"), ("MONTHLY", "Monthly")], max_length=8)),
                ("amount", models.DecimalField(decimal_places=2, max_digits=14)),
                (
                    "price_list",
                    models.CharField(
                        blank=True,
                        db_default="",
                        help_text="Empty for the standard list.",
                        max_length=60,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Za-z0-9][A-Za-z0-9_.-]{0,59}\\Z",
                                "Up to 60 letters, digits, dots, dashes and underscores, starting with a letter or digit.",
                            )
                        ],
                    ),
                ),
            ],
            options={
                "db_table": "catalog_prices",
            },
        ),
        migrations.CreateModel(
            name="Product",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                (
                    "code",
                    models.CharField(
                        max_length=60,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Za-z0-9][A-Za-z0-9_.-]{0,59}\\Z",
                                "Up to 60 letters, digits, dots, dashes and underscores, starting with a letter or digit.",
                            )
                        ],
                    ),
                ),
                (
                    "virtual",
                    models.BooleanField(
                        db_default=False,
                        default=False,
                        help_text="It only groups choices, and has no price or line item.",
                    ),
                ),
            ],
            options={
                "db_table": "catalog_products",
            },
        ),
        migrations.CreateModel(
            name="Promotion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                (
                    "code",
                    models.CharField(
                        max_length=60,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Za-z0-9][A-Za-z0-9_.-]{0,59}\\Z",
                                "Up to 60 letters, digits, dots, dashes and underscores, starting with a letter or digit.",
                            )
                        ],
                    ),
                ),
                ("starts", models.DateTimeField(blank=True, null=True, verbose_name="from")),
                ("ends", models.DateTimeField(blank=True, null=True, verbose_name="until")),
                ("name", models.CharField(max_length=200)),
                ("description", models.TextField(blank=True, db_default="")),
                (
                    "attributes",
                    models.JSONField(blank=True, db_default={}, default=dict, help_text='Like {"speed": "500 Mb/s"}.'),
                ),
                (
                    "attachments",
                    models.JSONField(
                        blank=True,
                        db_default=[],
                        default=list,
                        help_text='Like [{"name": "Terms", "url": "https://..."}].',
                    ),
                ),
                (
                    "extra",
                    models.JSONField(
                        blank=True,
                        db_default={},
                        default=dict,
                        help_text="Passed to the storefront as they are.",
                        verbose_name="extra fields",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("DRAFT", "Draft"), ("RELEASED", "Released")], default="RELEASED", max_length=8
                    ),
                ),
            ],
            options={
                "db_table": "catalog_promotions",
            },
        ),
        migrations.CreateModel(
            name="RuleAssignment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
            ],
            options={
                "db_table": "catalog_rule_assignments",
            },
        ),
        migrations.CreateModel(
            name="RuleSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                (
                    "code",
                    models.CharField(
                        max_length=60,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Za-z0-9][A-Za-z0-9_.-]{0,59}\\Z",
                                "Up to 60 letters, digits, dots, dashes and underscores, starting with a letter or digit.",
                            )
                        ],
                    ),
                ),
                (
                    "type",
                    models.CharField(
                        default="QUALIFICATION",
                        help_text="Only QUALIFICATION rule sets decide who gets an offer.",
                        max_length=60,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Za-z0-9][A-Za-z0-9_.-]{0,59}\\Z",
                                "Up to 60 letters, digits, dots, dashes and underscores, starting with a letter or digit.",
                            )
                        ],
                    ),
                ),
                (
                    "rule",
                    models.TextField(help_text="For example: channel = 'web' and region != 'west'", max_length=10000),
                ),
            ],
            options={
                "db_table": "catalog_rule_sets",
            },
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                ("starts", models.DateTimeField(blank=True, null=True, verbose_name="from")),
                ("ends", models.DateTimeField(blank=True, null=True, verbose_name="until")),
                ("name", models.CharField(max_length=200)),
                ("description", models.TextField(blank=True, db_default="")),
                (
                    "attributes",
                    models.JSONField(blank=True, db_default={}, default=dict, help_text='Like {"speed": "500 Mb/s"}.'),
                ),
                (
                    "attachments",
                    models.JSONField(
                        blank=True,
                        db_default=[],
                        default=list,
                        help_text='Like [{"name": "Terms", "url": "https://..."}].',
                    ),
                ),
                (
                    "extra",
                    models.JSONField(
                        blank=True,
                        db_default={},
                        default=dict,
                        help_text="Passed to the storefront as they are.",
                        verbose_name="extra fields",
                    ),
                ),
                ("number", models.PositiveIntegerField(default=1, verbose_name="version")),
                (
                    "status",
                    models.CharField(
                        choices=[("DRAFT", "Draft"), ("RELEASED", "Released")], default="DRAFT", max_length=8
                    ),
                ),
            ],
            options={
                "verbose_name": "product version",
                "db_table": "catalog_versions",
            },
        ),
        migrations.CreateModel(
            name="Build",
            fields=[
                ("id", models.TextField(primary_key=True, serialize=False)),
                ("run_id", models.UUIDField()),
                ("starts", models.DateTimeField()),
                ("ends", models.DateTimeField()),
                ("rolls_at", models.DateTimeField(null=True)),
                ("last_edit", models.BigIntegerField()),
                ("is_current", models.BooleanField(default=False)),
                ("switched_at", models.DateTimeField(null=True)),
                ("retired_at", models.DateTimeField(help_text="Since when none of its entries is served.", null=True)),
                (
                    "catalog",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="builds",
                        to="catalog.catalog",
                    ),
                ),
            ],
            options={
                "db_table": "catalog_builds",
                "default_permissions": (),
            },
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="catalog",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="099419398a4faacd06d1eaf22a9f7538480b4952",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_b4af7",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalogs",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="catalog",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="d79cf056ffd04d6a100145b93feb042c1d0f5e50",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_9326f",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalogs",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="catalog",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="98ad315d7d52d38407248fb1b3ffbf4943ab6a67",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_449fb",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalogs",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="catalog",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="8ed4111b6e101f018a5b10786fab61c43ebb1eab",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_f9e59",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalogs",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="catalog",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="844269baf582081c4b6d048f593f75512bf7a601",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_56067",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalogs",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="dimension",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="59675c19418c1ebda0350ec5b04eea9efc87cd20",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_fbb28",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_dimensions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="dimension",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="c178d12995fdf2cd0caaca9bd0fc8cc157ef6401",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_a7024",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_dimensions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="dimension",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="f8cd57841127c54709276dd53bea52ebd2c0c858",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_76208",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_dimensions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="dimension",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="06707eca0a65ca8d68955282fc9c0d91aa0c433a",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_ce2a0",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_dimensions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="dimension",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="1ca804121a480490759558edb548711e68530f4b",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_2c5af",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_dimensions",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="build",
            field=models.ForeignKey(
                db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, to="catalog.build"
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="catalog",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                to="catalog.catalog",
            ),
        ),
        migrations.AddField(
            model_name="adjustment",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="adjustments", to="catalog.item"
            ),
        ),
        migrations.AddField(
            model_name="listing",
            name="catalog",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="offers", to="catalog.catalog"
            ),
        ),
        migrations.AddField(
            model_name="listing",
            name="product",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="listings",
                to="catalog.product",
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="product",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="items", to="catalog.product"
            ),
        ),
        migrations.AddField(
            model_name="child",
            name="product",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="places", to="catalog.product"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="product",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="76058f24610d144436c07ec8601ec6ecb1c12792",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_f7e83",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_products",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="product",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="8c5f84cd6ab4c4a2b4c2670c79b3841a54d4942c",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_f2617",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_products",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="product",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="f91e8aaf3371ac379be4dfabf9d8108d2721eee9",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_eb6d5",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_products",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="product",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="9a5ec2a24358a6e8cc705eabfad38853dfad2ae6",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_02411",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_products",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="product",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="60bf86278fad3942672cb0e92e005ef18c11ce0e",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_ef2e8",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_products",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="promotion",
            constraint=models.CheckConstraint(
                condition=models.Q(("ends__gt", models.F("starts"))),
                name="catalog_promotion_period",
                violation_error_code="ends",
                violation_error_message="The end must be after the start.",
            ),
        ),
        migrations.AddField(
            model_name="listing",
            name="promotion",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="listings",
                to="catalog.promotion",
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="promotion",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="items", to="catalog.promotion"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="promotion",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="3d7280c707451d13eaa77c882f13d4b36b68e007",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_9ca0a",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_promotions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="promotion",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="d7e17218e3712dd747fe61a30235785fce590a17",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_ee515",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_promotions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="promotion",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="d612263a3ac56a766a6cb5bfbd46b228deb461ff",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_ae8b0",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_promotions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="promotion",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="4576268d2f7ecc4a4e5f68b317d28be8c670c091",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_d0739",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_promotions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="promotion",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="e9e3412e2628f6afdfded798cff6a77365128b36",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_13e2d",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_promotions",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddField(
            model_name="ruleassignment",
            name="promotion",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="rule_sets",
                to="catalog.promotion",
            ),
        ),
        migrations.AddField(
            model_name="ruleassignment",
            name="rule_set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="assignments", to="catalog.ruleset"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleset",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="73f0c41d855d7e9d4a16d5f1f8cd003d9511d312",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_9836a",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_rule_sets",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleset",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="4ec80f4063d655b2b0fb66f05b96bd31c67e2744",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_f349a",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_rule_sets",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleset",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="021c64427fc30a376ee9a80463a02c29242587b4",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_5ac48",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_rule_sets",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleset",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="fae1b1b4192d3b9c8707bb24fb1863a0276e3af2",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_de785",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_rule_sets",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleset",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="cb52f5b42a6e6e62e3a29fc12d5ff350a978b411",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_11659",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_rule_sets",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="product",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="versions",
                to="catalog.product",
            ),
        ),
        migrations.AddField(
            model_name="ruleassignment",
            name="version",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="rule_sets",
                to="catalog.version",
            ),
        ),
        migrations.AddField(
            model_name="price",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="prices", to="catalog.version"
            ),
        ),
        migrations.AddField(
            model_name="override",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="overrides", to="catalog.version"
            ),
        ),
        migrations.AddField(
            model_name="child",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="children", to="catalog.version"
            ),
        ),
        migrations.AddConstraint(
            model_name="build",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_current", True)), fields=("catalog",), name="catalog_one_build"
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["job", "key"], name="catalog_entries_by_key"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["build"], name="catalog_entries_by_build"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("retired_at__isnull", False)), fields=["retired_at"], name="catalog_entries_retired"
            ),
        ),
        migrations.AddConstraint(
            model_name="adjustment",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("minimum__lte", models.F("maximum")),
                    ("minimum__lte", models.F("default")),
                    ("default__lte", models.F("maximum")),
                ),
                name="catalog_adjustment_quantities",
                violation_error_code="default",
                violation_error_message="The default quantity must lie from the minimum to the maximum.",
            ),
        ),
        migrations.AddConstraint(
            model_name="adjustment",
            constraint=models.CheckConstraint(
                condition=models.Q(("amount__gte", 0)),
                name="catalog_adjustment_amount",
                violation_error_code="amount",
                violation_error_message="A price cannot be negative.",
            ),
        ),
        migrations.AddConstraint(
            model_name="adjustment",
            constraint=models.CheckConstraint(
                condition=models.Q(("charge__in", ["", "ONE_TIME", "MONTHLY"])),
                name="catalog_adjustment_charge",
                violation_error_code="charge",
                violation_error_message="Choose a charge.",
            ),
        ),
        migrations.AddConstraint(
            model_name="adjustment",
            constraint=models.CheckConstraint(
                condition=models.Q(("percent_off__range", (0, 100))),
                name="catalog_percent_off",
                violation_error_code="percent_off",
                violation_error_message="Use 0 to 100.",
            ),
        ),
        migrations.AddConstraint(
            model_name="adjustment",
            constraint=models.CheckConstraint(
                condition=models.Q(("amount_off__gte", 0)),
                name="catalog_amount_off",
                violation_error_code="amount_off",
                violation_error_message="A discount cannot be negative.",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="adjustment",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="900b903bfad48462bf2b3baa626b6d1aeac7d72f",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_4acb2",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_adjustments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="adjustment",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="2396d7da76305e2ad070b899fcbbca853d773632",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_53e0b",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_adjustments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="adjustment",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT (SELECT promotion_id FROM catalog_items WHERE id = item_id) FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="92f817757503ee2310844a7e1dd607f6cbdb1e2e",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_c15b0",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_adjustments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="adjustment",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT (SELECT promotion_id FROM catalog_items WHERE id = item_id) FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="86b184d56f00947cb7bf7e2156e56e7e6cefed48",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_c5354",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_adjustments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="adjustment",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT (SELECT promotion_id FROM catalog_items WHERE id = item_id) FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="88436c21901bfaed6b8e33188f1c734e8b996dd2",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_3d42e",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_adjustments",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="listing",
            constraint=models.CheckConstraint(
                condition=models.Q(("ends__gt", models.F("starts"))),
                name="catalog_listing_period",
                violation_error_code="ends",
                violation_error_message="The end must be after the start.",
            ),
        ),
        migrations.AddConstraint(
            model_name="listing",
            constraint=models.CheckConstraint(
                condition=models.Q(("product", None), ("promotion", None), _connector="XOR"),
                name="catalog_listing_offer",
                violation_error_code="product",
                violation_error_message="Name either a product or a promotion.",
            ),
        ),
        migrations.AddConstraint(
            model_name="listing",
            constraint=apps.catalog.models.base.DeferredExclusionConstraint(
                condition=models.Q(("promotion", None)),
                deferrable=django.db.models.constraints.Deferrable["DEFERRED"],
                expressions=[
                    ("product", "="),
                    ("catalog", "="),
                    (
                        models.Func(
                            "starts",
                            "ends",
                            function="tstzrange",
                            output_field=django.contrib.postgres.fields.ranges.DateTimeRangeField(),
                        ),
                        "&&",
                    ),
                ],
                name="catalog_listed_products_apart",
            ),
        ),
        migrations.AddConstraint(
            model_name="listing",
            constraint=apps.catalog.models.base.DeferredExclusionConstraint(
                condition=models.Q(("product", None)),
                deferrable=django.db.models.constraints.Deferrable["DEFERRED"],
                expressions=[
                    ("promotion", "="),
                    ("catalog", "="),
                    (
                        models.Func(
                            "starts",
                            "ends",
                            function="tstzrange",
                            output_field=django.contrib.postgres.fields.ranges.DateTimeRangeField(),
                        ),
                        "&&",
                    ),
                ],
                name="catalog_listed_promotions_apart",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="listing",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="4cf5951345b725e9e0f831706937989b874e655c",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_7fdd1",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_listings",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="listing",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="710525ad33de8a2176af9b9ac4b75bfc74278378",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_35f21",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_listings",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="listing",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT product_id FROM edited), NULL) AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="522f9c7744797c1c148c7b79207821300470f871",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_ac74b",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_listings",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="listing",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT product_id FROM edited), NULL) AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="82e7b7982b772aea827a8c4eef3d4075e6aaabb5",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_d3c09",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_listings",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="listing",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT product_id FROM edited), NULL) AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="368cfb9cf03b9236340975e86e63268a7cfd5bea",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_0b948",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_listings",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.CheckConstraint(
                condition=models.Q(("ends__gt", models.F("starts"))),
                name="catalog_item_period",
                violation_error_code="ends",
                violation_error_message="The end must be after the start.",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="item",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="4bdcb84a4b860d52b813a1821c90ebf1b51a610a",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_df139",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_items",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="item",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="959e718d834b9e3d47fa5ab6aec69ebeb4c367d5",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_c0f12",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_items",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="item",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="5e919bdce235784e202671dd921189ca52e93fb1",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_98b3c",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_items",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="item",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="97b05b2a6bf348b2bdc58d70b37fe78d5c1f2e73",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_7cce6",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_items",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="item",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="92052098b1c2575b8cc0a8f288dc2b95728deba4",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_4fb99",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_items",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.CheckConstraint(
                condition=models.Q(("ends__gt", models.F("starts"))),
                name="catalog_version_period",
                violation_error_code="ends",
                violation_error_message="The end must be after the start.",
            ),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.CheckConstraint(
                condition=models.Q(("status__in", ["DRAFT", "RELEASED"])),
                name="catalog_version_status",
                violation_error_code="status",
                violation_error_message="Choose a status.",
            ),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=apps.catalog.models.base.DeferredExclusionConstraint(
                condition=models.Q(("status", "RELEASED")),
                deferrable=django.db.models.constraints.Deferrable["DEFERRED"],
                expressions=[
                    ("product", "="),
                    (
                        models.Func(
                            "starts",
                            "ends",
                            function="tstzrange",
                            output_field=django.contrib.postgres.fields.ranges.DateTimeRangeField(),
                        ),
                        "&&",
                    ),
                ],
                name="catalog_versions_apart",
            ),
        ),
        migrations.AlterUniqueTogether(
            name="version",
            unique_together={("product", "number")},
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="version",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="e1b2758a6324f75fe6e28a6a8085b93dac482555",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_90a82",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_versions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="version",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="282441638ca2abde5da53dbd399d9d2985217012",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_c5445",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_versions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="version",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT CASE WHEN status = 'RELEASED' THEN product_id END FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="e0210dae63ae6c2ae373dd3db7f5542522d35f95",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_b04b7",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_versions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="version",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT CASE WHEN status = 'RELEASED' THEN product_id END FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="f25382c3bd71352610c5edc833da61ac4bd31e5f",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_a8fbb",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_versions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="version",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT CASE WHEN status = 'RELEASED' THEN product_id END FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="4ef152b16a3348eb2426abe9cc20fcaffe2b123a",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_7bb1e",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_versions",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="ruleassignment",
            constraint=models.UniqueConstraint(
                deferrable=django.db.models.constraints.Deferrable["DEFERRED"],
                fields=("version", "rule_set"),
                name="catalog_version_rule_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="ruleassignment",
            constraint=models.UniqueConstraint(
                deferrable=django.db.models.constraints.Deferrable["DEFERRED"],
                fields=("promotion", "rule_set"),
                name="catalog_promotion_rule_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="ruleassignment",
            constraint=models.CheckConstraint(
                condition=models.Q(("version", None), ("promotion", None), _connector="XOR"),
                name="catalog_rule_owner",
                violation_error_code="__all__",
                violation_error_message="Name a version or promotion.",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleassignment",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="a337924d4c3c7d96cd33494b9e899d11857f19e0",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_a4e42",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_rule_assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleassignment",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="2e9cdfba1fc30b0e819bbd608172ee0974e3285a",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_7d5a1",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_rule_assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleassignment",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="7c652dcae2efa96f60803013bd4cccd87fe5f6f6",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_390c9",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_rule_assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleassignment",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="6b6ea561197980b3ff757dceadd29dfab3e5256d",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_216a6",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_rule_assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleassignment",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="36bb18d0fb36ec1de59ba08b728ffbcf2a36c6fd",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_2a044",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_rule_assignments",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="price",
            constraint=models.CheckConstraint(
                condition=models.Q(("ends__gt", models.F("starts"))),
                name="catalog_price_period",
                violation_error_code="ends",
                violation_error_message="The end must be after the start.",
            ),
        ),
        migrations.AddConstraint(
            model_name="price",
            constraint=models.CheckConstraint(
                condition=models.Q(("amount__gte", 0)),
                name="catalog_price_amount",
                violation_error_code="amount",
                violation_error_message="A price cannot be negative.",
            ),
        ),
        migrations.AddConstraint(
            model_name="price",
            constraint=models.CheckConstraint(
                condition=models.Q(("charge__in", ("ONE_TIME", "MONTHLY"))),
                name="catalog_price_charge",
                violation_error_code="charge",
                violation_error_message="Choose a charge.",
            ),
        ),
        migrations.AddConstraint(
            model_name="price",
            constraint=apps.catalog.models.base.DeferredExclusionConstraint(
                deferrable=django.db.models.constraints.Deferrable["DEFERRED"],
                expressions=[
                    ("version", "="),
                    ("price_list", "="),
                    ("charge", "="),
                    (
                        models.Func(
                            "starts",
                            "ends",
                            function="tstzrange",
                            output_field=django.contrib.postgres.fields.ranges.DateTimeRangeField(),
                        ),
                        "&&",
                    ),
                ],
                name="catalog_prices_apart",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="price",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="91e101415f7c7bdab3ead220252a571e3fbc4cef",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_c2134",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_prices",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="price",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="f001ed59f7ef5f72f5a5f9cc23c37045f46da605",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_e12e6",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_prices",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="price",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="808a97e4924b5076ead3d86c80a1e1d9dd6b2611",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_a328c",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_prices",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="price",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="26d379d2bb6184852a7ec275d4c99303c74c4bf6",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_4b940",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_prices",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="price",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="5e3ad63108aef2a0b03733053d844fb3dae10f8d",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_de4ae",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_prices",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="override",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("minimum__lte", models.F("maximum")),
                    ("minimum__lte", models.F("default")),
                    ("default__lte", models.F("maximum")),
                ),
                name="catalog_override_quantities",
                violation_error_code="default",
                violation_error_message="The default quantity must lie from the minimum to the maximum.",
            ),
        ),
        migrations.AddConstraint(
            model_name="override",
            constraint=models.CheckConstraint(
                condition=models.Q(("amount__gte", 0)),
                name="catalog_override_amount",
                violation_error_code="amount",
                violation_error_message="A price cannot be negative.",
            ),
        ),
        migrations.AddConstraint(
            model_name="override",
            constraint=models.CheckConstraint(
                condition=models.Q(("charge__in", ["", "ONE_TIME", "MONTHLY"])),
                name="catalog_override_charge",
                violation_error_code="charge",
                violation_error_message="Choose a charge.",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="override",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="c31437f7c91be9435265581c73bd99ac55a46f38",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_16e96",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_overrides",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="override",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="27ce6c1296138d580c6ddbc356103833538731f3",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_5b5bd",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_overrides",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="override",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="a85cfd1c50011adcc45daa71bd846322d1a20b11",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_69a19",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_overrides",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="override",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="b4926655784883a750c378e92f70a7f4bef73367",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_dfbf8",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_overrides",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="override",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="514e16511abe83c192340a138b41dcda1582291b",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_a0c6b",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_overrides",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="child",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("minimum__lte", models.F("maximum")),
                    ("minimum__lte", models.F("default")),
                    ("default__lte", models.F("maximum")),
                ),
                name="catalog_child_quantities",
                violation_error_code="default",
                violation_error_message="The default quantity must lie from the minimum to the maximum.",
            ),
        ),
        migrations.AddConstraint(
            model_name="child",
            constraint=models.UniqueConstraint(
                deferrable=django.db.models.constraints.Deferrable["DEFERRED"],
                fields=("version", "product"),
                name="catalog_child_once",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="child",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="854968fa808ef07f29c0e934e9c457be914a9780",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_9d00d",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_children",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="child",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="1e74632aadda51478d0c54d39af60275bc7005f5",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_8f628",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_children",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="child",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="b5fdc12b4523aad9e7fdfc7932e54e41011edc1c",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_6782b",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_children",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="child",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="ac2c64ef994f36f47ae7000358cd3cb1e8ab701b",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_7b51c",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_children",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="child",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY place / 1000 ORDER BY place / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="86083827ffbe3304834f1a1bd6344be871bfd670",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_c1f69",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_children",
                    when="AFTER",
                ),
            ),
        ),
        # A build writes hundreds of megabytes of bodies, and the default, pglz, is slow.
        migrations.RunSQL("ALTER TABLE catalog_entries ALTER body SET COMPRESSION lz4", migrations.RunSQL.noop),
    ]
