import django.contrib.postgres.indexes
import django.contrib.postgres.search
import django.db.models.fields.json
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("offers", "0005_alias_match_types"),
        ("rewards", "0004_require_line_kind_and_merchant"),
    ]

    operations = [
        migrations.AddField(
            model_name="transaction",
            name="unlinked_fields",
            field=models.JSONField(help_text="If it was relinked, the values that the link overwrote.", null=True),
        ),
        migrations.AddField(
            model_name="transaction",
            name="dismissal",
            field=models.JSONField(help_text="If it was dismissed, by whom, and what restores it.", null=True),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=models.Index(
                condition=models.Q(("amount__lt", 0), ("unmatched__isnull", False)),
                fields=["id"],
                name="transactions_unmatched_refunds",
            ),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=django.contrib.postgres.indexes.GinIndex(
                django.contrib.postgres.search.SearchVector(
                    models.Func(
                        django.db.models.fields.json.KeyTextTransform("businessName", "names"),
                        models.Value("./-_@:+<>&'\u2019"),
                        models.Value("            "),
                        function="translate",
                        output_field=models.TextField(),
                    ),
                    config="simple",
                ),
                condition=models.Q(("names__has_key", "businessName")),
                gin_pending_list_limit=256,
                name="transactions_by_descriptor",
            ),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=django.contrib.postgres.indexes.GinIndex(
                condition=models.Q(("names__isnull", False)),
                fields=["names"],
                gin_pending_list_limit=256,
                name="transactions_by_identifier",
                opclasses=["jsonb_path_ops"],
            ),
        ),
    ]
