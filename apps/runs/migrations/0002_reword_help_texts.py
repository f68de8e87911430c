from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0001_initial")]

    operations = [
        migrations.AlterField(
            model_name="run",
            name="is_cleared",
            field=models.BooleanField(
                default=False, help_text="Whether the report and problems have expired and been deleted."
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="on_worker",
            field=models.BooleanField(
                default=True, help_text="Whether a worker executes the run, instead of the requesting process."
            ),
        ),
    ]
