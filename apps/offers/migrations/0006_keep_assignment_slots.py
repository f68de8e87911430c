import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("offers", "0005_alias_match_types"),
    ]

    operations = [
        pgtrigger.migrations.AddTrigger(
            model_name="assignment",
            trigger=pgtrigger.compiler.Trigger(
                name="keep_slots_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO assignment_progress (customer_id, offer_id, slot, uses, progress, contributions) SELECT a.customer_id, a.offer_id, a.assignment_id, 0, 0, '{}' FROM old_rows deleted JOIN assignments a USING (customer_id, offer_id) WHERE deleted.granted AND a.granted AND a.assignment_id > deleted.assignment_id ON CONFLICT DO NOTHING$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="f5aac2bffbf9b88b083692223472c97676fba5e6",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_keep_slots_delete_8a863",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="assignments",
                    when="AFTER",
                ),
            ),
        ),
    ]
