from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rewards", "0005_search_and_dismissal"),
    ]

    operations = [
        migrations.AlterField(
            model_name="reward",
            name="amount",
            field=models.DecimalField(decimal_places=2, max_digits=18),
        ),
    ]
