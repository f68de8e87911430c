import django.contrib.postgres.fields
import django.db.models.functions.datetime
import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models

import apps.history.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="ApiKey",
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
                    "name",
                    models.CharField(help_text="The program that uses it. History shows this name.", max_length=100),
                ),
                ("prefix", models.CharField(editable=False, max_length=10, verbose_name="starts with")),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "scopes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(
                            choices=[
                                ("read", "read: every GET and the batch look-up"),
                                ("purchase", "purchase: send purchases and refunds"),
                                ("manage", "manage: every other change"),
                            ],
                            max_length=10,
                        ),
                        size=None,
                    ),
                ),
                ("expires_at", models.DateTimeField(blank=True, null=True, verbose_name="expires")),
                (
                    "revoked",
                    models.BooleanField(db_default=False, default=False, help_text="Takes effect within five seconds."),
                ),
            ],
            options={
                "verbose_name": "API key",
                "db_table": "api_keys",
            },
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="apikey",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY['digest']::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="1efa2af17e5e67328b67132c9a8d16ab6a544e61",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_20e18",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="api_keys",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="apikey",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY['digest']::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="2cf2fc3743f8aa9ea16786ce8d4d3316ea83235d",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_78c7c",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="api_keys",
                    when="AFTER",
                ),
            ),
        ),
    ]
