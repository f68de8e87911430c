from decimal import Decimal

import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.datetime
import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models

import apps.base.models
import apps.history.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("offers", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Transaction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("transaction_id", models.CharField(db_collation="C", max_length=255, verbose_name="transaction")),
                (
                    "names",
                    models.JSONField(
                        help_text="How the sender named the two, if not by the ids that they have here.", null=True
                    ),
                ),
                ("amount", models.DecimalField(decimal_places=2, max_digits=14)),
                ("occurred_at", models.DateTimeField(verbose_name="occurred")),
                ("refund_of", models.CharField(db_collation="C", max_length=255, null=True)),
                (
                    "refunded",
                    models.DecimalField(
                        db_default=Decimal("0.00"), decimal_places=2, default=Decimal("0.00"), max_digits=14
                    ),
                ),
                ("history_only", models.BooleanField()),
                (
                    "unmatched",
                    models.TextField(
                        choices=[
                            ("unknown_customer", "Unknown customer"),
                            ("unknown_merchant", "Unknown merchant"),
                            ("ambiguous_merchant", "Several merchants have this name"),
                            ("credit_without_purchase", "A credit that names no purchase"),
                        ],
                        null=True,
                    ),
                ),
                ("answer", models.TextField()),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), verbose_name="received"),
                ),
                ("created_by", models.TextField(db_default=apps.history.models.CurrentActor())),
                (
                    "customer",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="transactions",
                        to="offers.customer",
                    ),
                ),
                (
                    "merchant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="transactions",
                        to="offers.merchant",
                    ),
                ),
            ],
            options={
                "db_table": "transactions",
                "permissions": [("delete_transaction", "Can delete a customer's transactions with the customer")],
                "default_permissions": ["view", "add"],
            },
        ),
        migrations.CreateModel(
            name="Reward",
            fields=[
                ("reward_id", models.BigAutoField(primary_key=True, serialize=False, verbose_name="id")),
                ("transaction_id", models.CharField(max_length=255, verbose_name="transaction")),
                ("purchase_id", models.CharField(help_text="The purchase that completed the reward.", max_length=255)),
                ("amount", models.DecimalField(decimal_places=2, max_digits=14)),
                ("qualifying_spend", models.DecimalField(decimal_places=2, max_digits=18)),
                (
                    "terms",
                    models.JSONField(
                        decoder=apps.base.models.DecimalJSONDecoder,
                        encoder=apps.base.models.DecimalJSONEncoder,
                        help_text="The offer's, when the reward was paid.",
                    ),
                ),
                (
                    "purchase_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), help_text="The purchases that fed the reward.", size=None
                    ),
                ),
                ("occurred_at", models.DateTimeField(verbose_name="occurred")),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), verbose_name="paid"),
                ),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="rewards", to="offers.assignment"
                    ),
                ),
                (
                    "customer",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rewards",
                        to="offers.customer",
                    ),
                ),
                (
                    "offer",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rewards",
                        to="offers.offer",
                    ),
                ),
            ],
            options={
                "db_table": "rewards",
                "default_permissions": ["view"],
                "indexes": [
                    models.Index(fields=["offer", "occurred_at"], include=("amount",), name="rewards_by_offer")
                ],
            },
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="reward",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="0e41f7d6e730411b029165f5fd7fb331504ebc2d",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_append_only_f6463",
                    table="rewards",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=models.Index(fields=["customer"], name="transactions_by_customer"),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=models.Index(fields=["merchant", "occurred_at"], name="transactions_by_merchant"),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=models.Index(
                condition=models.Q(("refund_of__isnull", False)), fields=["refund_of"], name="transactions_refunds"
            ),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=models.Index(
                condition=models.Q(("unmatched__isnull", False)), fields=["id"], name="transactions_unmatched"
            ),
        ),
        migrations.AddConstraint(
            model_name="transaction",
            constraint=models.UniqueConstraint(fields=("transaction_id",), name="transaction_id"),
        ),
        migrations.AddConstraint(
            model_name="transaction",
            constraint=models.CheckConstraint(
                condition=models.Q(("refunded", 0), ("refunded__lte", models.F("amount")), _connector="OR"),
                name="transaction_refunded",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="transaction",
            trigger=pgtrigger.compiler.Trigger(
                name="keep_what_paid",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."unmatched" IS NULL)',
                    func="IF EXISTS (SELECT FROM rewards WHERE customer_id = OLD.customer_id AND (transaction_id = OLD.transaction_id OR OLD.transaction_id = ANY(purchase_ids))) THEN RAISE 'The ledger refers to this transaction' USING ERRCODE = 'foreign_key_violation'; END IF; RETURN OLD;",
                    hash="b291ed0bd4c2d1cc5dabed1234d1b2e5e1604da9",
                    operation="DELETE",
                    pgid="pgtrigger_keep_what_paid_b5ae7",
                    table="transactions",
                    when="BEFORE",
                ),
            ),
        ),
    ]
