from django.db import migrations

from apps.base.sql import create_sql_loader


class Migration(migrations.Migration):
    dependencies = [("offers", "0003_revisions_and_counters"), ("rewards", "0003_convert_purchases")]

    operations = [
        # The view is replaced and not dropped, so that its grants and the views that depend on it stay.
        migrations.RunSQL(create_sql_loader("apps.offers")("customer_offers_view")),
        migrations.RemoveField("assignment", "progress"),
        migrations.RemoveField("assignment", "purchase_ids"),
        migrations.RemoveField("assignment", "uses"),
        migrations.RemoveField("offer", "spent"),
    ]
