"""Adds what a replay needs to the data of the first release. It changes no balance.

The steps are SQL, so that memory use does not grow with the data. They share temporary tables, and write the JSON
forms that `ArrivalSnapshot` and `PurchaseOutcome` had when this migration was added.
"""

from pathlib import Path

from django.db import migrations

STEPS_DIRECTORY = Path(__file__).parent / "convert_purchases"
STEP_NAMES = [
    "prepare_session",
    "collect_purchases",
    "insert_revisions",
    "pin_revisions",
    "pin_assignments",
    "insert_counters",
    "update_transactions",
    "update_ledger",
    "mark_supplied_ids",
    "restore_session",
]


class Migration(migrations.Migration):
    dependencies = [("history", "0001_initial"), ("rewards", "0002_replay_state")]

    operations = [
        migrations.RunSQL([(STEPS_DIRECTORY / f"{name}.sql").read_text(encoding="utf-8")]) for name in STEP_NAMES
    ]
