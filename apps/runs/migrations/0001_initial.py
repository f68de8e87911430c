import uuid

import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models

import apps.base.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("kind", models.TextField()),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("QUEUED", "Queued"),
                            ("RUNNING", "Running"),
                            ("SUCCEEDED", "Succeeded"),
                            ("FAILED", "Failed"),
                        ],
                        default="QUEUED",
                    ),
                ),
                ("parameters", models.JSONField(default=dict)),
                ("steps", models.JSONField(default=list)),
                (
                    "report",
                    models.JSONField(
                        decoder=apps.base.models.DecimalJSONDecoder,
                        default=dict,
                        encoder=apps.base.models.DecimalJSONEncoder,
                    ),
                ),
                ("message", models.TextField(default="")),
                ("problem_count", models.BigIntegerField(default=0)),
                (
                    "is_cleared",
                    models.BooleanField(default=False, help_text="Its report and problems, which were old, are gone."),
                ),
                ("attempt", models.PositiveSmallIntegerField(default=0)),
                ("on_worker", models.BooleanField(default=True, help_text="Or else in the process that asked for it.")),
                ("requested_by", models.TextField()),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), verbose_name="requested"
                    ),
                ),
                ("started_at", models.DateTimeField(null=True)),
                ("heartbeat_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("finished_at", models.DateTimeField(null=True)),
            ],
            options={
                "db_table": "runs",
                "permissions": [
                    ("load_files", "Can load files"),
                    ("generate_files", "Can generate mock files"),
                    ("run_backtests", "Can run a backtest"),
                    ("compare_stores", "Can run a latency comparison"),
                ],
                "default_permissions": ["view"],
                "indexes": [
                    models.Index(fields=["kind", "-created_at"], name="runs_by_kind"),
                    models.Index(
                        condition=models.Q(("status__in", ["QUEUED", "RUNNING"])),
                        fields=["created_at"],
                        name="runs_unfinished",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Problem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.TextField()),
                ("line", models.BigIntegerField(null=True)),
                ("column", models.TextField()),
                ("value", models.TextField()),
                ("code", models.TextField()),
                ("message", models.TextField()),
                (
                    "run",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="problems",
                        to="runs.run",
                    ),
                ),
            ],
            options={
                "db_table": "run_problems",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to="runs.run"
                    ),
                ),
                (
                    "report",
                    models.JSONField(
                        decoder=apps.base.models.DecimalJSONDecoder, encoder=apps.base.models.DecimalJSONEncoder
                    ),
                ),
            ],
            options={
                "db_table": "run_results",
                "default_permissions": (),
            },
        ),
    ]
