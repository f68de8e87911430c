import django.db.models.functions.datetime
import django.db.models.functions.text
import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models

import apps.history.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="SavedMapping",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, verbose_name="created"
                    ),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor(), editable=False)),
                ("name", models.CharField(help_text="By which the API and the command ask for it.", max_length=100)),
                ("kind", models.CharField(editable=False, max_length=20)),
                ("rules", models.JSONField(editable=False)),
            ],
            options={
                "verbose_name": "mapping",
                "db_table": "mappings",
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("name"),
                        name="mapping_name",
                        violation_error_code="name",
                        violation_error_message="Another mapping has this name.",
                    )
                ],
            },
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="savedmapping",
            trigger=pgtrigger.compiler.Trigger(
                name="history_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, new_row.id, 'CHANGED', differing.changes FROM old_rows old_row JOIN new_rows new_row USING (id) CROSS JOIN LATERAL ( SELECT jsonb_object_agg(key, jsonb_build_array(earlier.value, later.value)) AS changes FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) earlier JOIN jsonb_each(to_jsonb(new_row)) later USING (key) WHERE earlier.value <> later.value ) differing WHERE differing.changes IS NOT NULL$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="a091f23b737bbc0d2a82bcf4f8013f756f9217fb",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_history_update_738b7",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="mappings",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="savedmapping",
            trigger=pgtrigger.compiler.Trigger(
                name="history_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO history (table_name, row_id, action, changes) SELECT $1, old_row.id, 'DELETED', ( SELECT jsonb_object_agg(key, jsonb_build_array(value, NULL)) FROM jsonb_each(to_jsonb(old_row) - ARRAY[]::text[]) ) FROM old_rows old_row$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="f1dff137f8485e92093a342faebbe85a60b1f503",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_history_delete_f58c5",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="mappings",
                    when="AFTER",
                ),
            ),
        ),
    ]
