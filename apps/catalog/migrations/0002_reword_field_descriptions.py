"""Changes only help texts, a validator message and a related name."""

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="adjustment",
            name="months",
            field=models.PositiveSmallIntegerField(blank=True, help_text="Empty for no time limit.", null=True),
        ),
        migrations.AlterField(
            model_name="build",
            name="retired_at",
            field=models.DateTimeField(help_text="When its entries stopped being served.", null=True),
        ),
        migrations.AlterField(
            model_name="child",
            name="product",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="parent_links", to="catalog.product"
            ),
        ),
        migrations.AlterField(
            model_name="dimension",
            name="cacheable",
            field=models.BooleanField(default=True, help_text="Precompute the offers for each of its values."),
        ),
        migrations.AlterField(
            model_name="dimension",
            name="code",
            field=models.CharField(
                help_text="Its name in rules and contexts. A customer's attribute of the same name fills it.",
                max_length=60,
                unique=True,
                validators=[
                    django.core.validators.RegexValidator(
                        "\\A(?!(?i:and|or|not|in)\\Z)[A-Za-z][A-Za-z0-9_]{0,59}\\Z",
                        "Up to 60 letters, digits and underscores, starting with a letter, and not a rule keyword (and, or, not, in).",
                    )
                ],
            ),
        ),
    ]
