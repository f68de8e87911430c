import django.db.models.deletion
from django.db import migrations, models

import apps.base.models


class Migration(migrations.Migration):
    dependencies = [
        ("offers", "0003_revisions_and_counters"),
        ("rewards", "0001_initial"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="transaction",
            name="transactions_by_customer",
        ),
        migrations.AddField(
            model_name="reward",
            name="cause",
            field=models.TextField(
                choices=[("REFUND", "Refund"), ("RELINK", "Relinked credit"), ("MATCH", "Late match")],
                help_text="Of a correction.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="reward",
            name="kind",
            field=models.TextField(choices=[("REWARD", "Reward"), ("CORRECTION", "Correction")], null=True),
        ),
        migrations.AddField(
            model_name="reward",
            name="merchant",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="offers.merchant",
            ),
        ),
        migrations.AddField(
            model_name="transaction",
            name="allocations",
            field=models.JSONField(
                decoder=apps.base.models.DecimalJSONDecoder,
                encoder=apps.base.models.DecimalJSONEncoder,
                help_text="For a refund or a credit, its amounts by purchase id.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="transaction",
            name="outcome",
            field=models.TextField(help_text="For an applied purchase, what it has earned after refunds.", null=True),
        ),
        migrations.AddField(
            model_name="transaction",
            name="relinked_from",
            field=models.TextField(help_text="If it was relinked, the refundOf that it was sent with.", null=True),
        ),
        migrations.AddField(
            model_name="transaction",
            name="snapshot",
            field=models.TextField(help_text="For a purchase, what applied when it arrived.", null=True),
        ),
        migrations.AlterField(
            model_name="transaction",
            name="unmatched",
            field=models.TextField(
                choices=[
                    ("unknown_customer", "Unknown customer"),
                    ("unknown_merchant", "Unknown merchant"),
                    ("ambiguous_merchant", "Several merchants have this name"),
                    ("credit_without_purchase", "A credit that fits no purchase"),
                    ("unknown_purchase", "A refund whose purchase has not arrived"),
                    ("refund_too_large", "A refund of more than is left of its purchase"),
                    ("refund_conflict", "A refund that contradicts its purchase"),
                ],
                null=True,
            ),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=models.Index(fields=["customer", "merchant", "id"], name="transactions_by_customer"),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=models.Index(
                condition=models.Q(("unmatched", "credit_without_purchase")),
                fields=["customer"],
                name="transactions_waiting_credits",
            ),
        ),
    ]
