import django.db.models.functions.datetime
from django.db import migrations, models

import apps.history.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("table_name", models.TextField()),
                ("row_id", models.BigIntegerField()),
                ("action", models.TextField(choices=[("CHANGED", "Changed"), ("DELETED", "Deleted")])),
                ("changes", models.JSONField(help_text="Each column that differs, as [before, after].")),
                ("actor", models.TextField(db_default=apps.history.models.CurrentActor())),
                (
                    "changed_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), verbose_name="when"),
                ),
            ],
            options={
                "db_table": "history",
                "default_permissions": ["view"],
                "indexes": [
                    models.Index(fields=["row_id", "table_name"], name="history_by_row"),
                    models.Index(fields=["table_name"], name="history_deletions", condition=models.Q(action="DELETED")),
                ],
            },
        ),
    ]
