from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("rewards", "0003_convert_purchases")]

    operations = [
        migrations.AlterField(
            "reward", "kind", models.TextField(choices=[("REWARD", "Reward"), ("CORRECTION", "Correction")])
        ),
        migrations.AlterField(
            "reward",
            "merchant",
            models.ForeignKey(
                "offers.merchant", models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
            ),
        ),
    ]
