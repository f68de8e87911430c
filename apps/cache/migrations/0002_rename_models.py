from django.db import migrations, models


class Migration(migrations.Migration):
    """Rename the models and one field. The tables and columns keep their names."""

    dependencies = [("cache", "0001_initial")]

    operations = [
        migrations.RenameModel(old_name="Mark", new_name="Invalidation"),
        migrations.RenameModel(old_name="Published", new_name="PublishedChange"),
        migrations.RenameModel(old_name="State", new_name="SyncState"),
        migrations.AlterField(model_name="syncstate", name="position", field=models.TextField(db_column="position")),
        migrations.RenameField(model_name="syncstate", old_name="position", new_name="sync_token"),
    ]
