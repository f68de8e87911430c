import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("offers", "0006_keep_assignment_slots"),
    ]

    operations = [
        pgtrigger.migrations.RemoveTrigger(
            model_name="assignment",
            name="mark_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="assignment",
            name="mark_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="assignment",
            name="mark_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="assignmentprogress",
            name="mark_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="assignmentprogress",
            name="mark_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="assignmentprogress",
            name="mark_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="audience",
            name="memberships_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="audience",
            name="memberships_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="audience",
            name="memberships_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="customer",
            name="mark_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="customer",
            name="mark_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="customer",
            name="mark_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="customer",
            name="memberships_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="customer",
            name="memberships_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="merchant",
            name="mark_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="merchant",
            name="mark_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="merchant",
            name="mark_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="offer",
            name="mark_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="offer",
            name="mark_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="offer",
            name="mark_update",
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignment",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM (SELECT customer_id, offer_id, start_date, end_date, granted FROM new_rows) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="d41fdefed352c950e94871afc7e5ae9146498837",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_mark_insert_7cf1d",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignment",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM (SELECT customer_id, offer_id, start_date, end_date, granted FROM old_rows) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="a7022be07d46291bf2e15babfbcbb5f4d88233e3",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_mark_delete_5af20",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignment",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM ((SELECT customer_id, offer_id, start_date, end_date, granted FROM old_rows EXCEPT ALL SELECT customer_id, offer_id, start_date, end_date, granted FROM new_rows) UNION ALL (SELECT customer_id, offer_id, start_date, end_date, granted FROM new_rows EXCEPT ALL SELECT customer_id, offer_id, start_date, end_date, granted FROM old_rows)) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="092d25dc1909ef169693b69dc5c6a166b443f22c",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_mark_update_1a0df",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignmentprogress",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM (SELECT customer_id, uses FROM new_rows) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000; RETURN NULL;",
                    hash="8ca427d324e3c2c6959287408508aecd0e4f0130",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_mark_insert_dcf41",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="assignment_progress",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignmentprogress",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM (SELECT customer_id, uses FROM old_rows) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000; RETURN NULL;",
                    hash="19173c2810c8d30a96b38e6ee168602092033f7f",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_mark_delete_d1870",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="assignment_progress",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assignmentprogress",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM ((SELECT customer_id, uses FROM old_rows EXCEPT ALL SELECT customer_id, uses FROM new_rows) UNION ALL (SELECT customer_id, uses FROM new_rows EXCEPT ALL SELECT customer_id, uses FROM old_rows)) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000; RETURN NULL;",
                    hash="4001d2af308b9794afd7395a124f7086c350e45d",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_mark_update_f8a4c",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="assignment_progress",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="audience",
            trigger=pgtrigger.compiler.Trigger(
                name="memberships_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$WITH evaluated_audiences AS MATERIALIZED ( SELECT audience_id, path FROM new_rows a ), expected AS MATERIALIZED ( SELECT customer_id, coalesce(m.audience_ids, ARRAY[]::bigint[]) AS current_ids, ARRAY( SELECT audience_id FROM evaluated_audiences WHERE c.attributes @@ path UNION ALL SELECT id FROM unnest(m.audience_ids) id WHERE id <> ALL (ARRAY(SELECT audience_id FROM evaluated_audiences)) ORDER BY 1 ) AS audience_ids FROM customers c LEFT JOIN memberships m USING (customer_id) WHERE EXISTS (SELECT FROM evaluated_audiences) ), upserted AS ( INSERT INTO memberships (customer_id, audience_ids) SELECT customer_id, audience_ids FROM expected WHERE audience_ids <> current_ids ORDER BY customer_id ON CONFLICT (customer_id) DO UPDATE SET audience_ids = excluded.audience_ids RETURNING customer_id ) INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM upserted WHERE True) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="7dc98a90d206fb3da2056440791b4b08019fd346",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_memberships_insert_c772f",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="audiences",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="audience",
            trigger=pgtrigger.compiler.Trigger(
                name="memberships_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$WITH evaluated_audiences AS MATERIALIZED ( SELECT audience_id, path FROM (SELECT n.* FROM new_rows n JOIN old_rows o USING (audience_id) WHERE n.path::text <> o.path::text) a ), expected AS MATERIALIZED ( SELECT customer_id, coalesce(m.audience_ids, ARRAY[]::bigint[]) AS current_ids, ARRAY( SELECT audience_id FROM evaluated_audiences WHERE c.attributes @@ path UNION ALL SELECT id FROM unnest(m.audience_ids) id WHERE id <> ALL (ARRAY(SELECT audience_id FROM evaluated_audiences)) ORDER BY 1 ) AS audience_ids FROM customers c LEFT JOIN memberships m USING (customer_id) WHERE EXISTS (SELECT FROM evaluated_audiences) ), upserted AS ( INSERT INTO memberships (customer_id, audience_ids) SELECT customer_id, audience_ids FROM expected WHERE audience_ids <> current_ids ORDER BY customer_id ON CONFLICT (customer_id) DO UPDATE SET audience_ids = excluded.audience_ids RETURNING customer_id ) INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM upserted WHERE True) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="968399ce0bc663d8b053ffd3b8852bec15ec74f5",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_memberships_update_b36ae",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="audiences",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="audience",
            trigger=pgtrigger.compiler.Trigger(
                name="memberships_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$WITH evaluated_audiences AS MATERIALIZED ( SELECT audience_id, path FROM (SELECT audience_id, NULL::jsonpath AS path FROM old_rows) a ), expected AS MATERIALIZED ( SELECT customer_id, coalesce(m.audience_ids, ARRAY[]::bigint[]) AS current_ids, ARRAY( SELECT audience_id FROM evaluated_audiences WHERE c.attributes @@ path UNION ALL SELECT id FROM unnest(m.audience_ids) id WHERE id <> ALL (ARRAY(SELECT audience_id FROM evaluated_audiences)) ORDER BY 1 ) AS audience_ids FROM customers c LEFT JOIN memberships m USING (customer_id) WHERE EXISTS (SELECT FROM evaluated_audiences) ), upserted AS ( INSERT INTO memberships (customer_id, audience_ids) SELECT customer_id, audience_ids FROM expected WHERE audience_ids <> current_ids ORDER BY customer_id ON CONFLICT (customer_id) DO UPDATE SET audience_ids = excluded.audience_ids RETURNING customer_id ) INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM upserted WHERE True) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="95edadb858a600780406255e2a248b84fd41b241",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_memberships_delete_ee024",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="audiences",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="customer",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM (SELECT customer_id FROM new_rows) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="2a421747616c5aa80e23e5181a7caafc7b65bba5",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_mark_insert_c4c54",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="customers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="customer",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM (SELECT customer_id FROM old_rows) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="4551610b66970ff47c0c4f9f3d596f7ea6dfb32c",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_mark_delete_38c43",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="customers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="customer",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM ((SELECT customer_id FROM old_rows EXCEPT ALL SELECT customer_id FROM new_rows) UNION ALL (SELECT customer_id FROM new_rows EXCEPT ALL SELECT customer_id FROM old_rows)) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="e1c9398230b8f030b13ffb5c7700ce6ba94bad45",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_mark_update_b93ff",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="customers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="customer",
            trigger=pgtrigger.compiler.Trigger(
                name="memberships_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$WITH evaluated_audiences AS MATERIALIZED ( SELECT audience_id, path FROM (SELECT * FROM audiences WHERE audience_id > 0) a ), expected AS MATERIALIZED ( SELECT customer_id, coalesce(m.audience_ids, ARRAY[]::bigint[]) AS current_ids, ARRAY( SELECT audience_id FROM evaluated_audiences WHERE c.attributes @@ path UNION ALL SELECT id FROM unnest(m.audience_ids) id WHERE id <> ALL (ARRAY(SELECT audience_id FROM evaluated_audiences)) ORDER BY 1 ) AS audience_ids FROM new_rows c LEFT JOIN memberships m USING (customer_id) WHERE EXISTS (SELECT FROM evaluated_audiences) ), upserted AS ( INSERT INTO memberships (customer_id, audience_ids) SELECT customer_id, audience_ids FROM expected WHERE audience_ids <> current_ids ORDER BY customer_id ON CONFLICT (customer_id) DO UPDATE SET audience_ids = excluded.audience_ids RETURNING customer_id ) INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM upserted WHERE False) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="e32789cc856c93d6ad2402ad64a35ecc46491eff",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_memberships_insert_cecb0",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="customers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="customer",
            trigger=pgtrigger.compiler.Trigger(
                name="memberships_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$WITH evaluated_audiences AS MATERIALIZED ( SELECT audience_id, path FROM (SELECT * FROM audiences WHERE audience_id > 0) a ), expected AS MATERIALIZED ( SELECT customer_id, coalesce(m.audience_ids, ARRAY[]::bigint[]) AS current_ids, ARRAY( SELECT audience_id FROM evaluated_audiences WHERE c.attributes @@ path UNION ALL SELECT id FROM unnest(m.audience_ids) id WHERE id <> ALL (ARRAY(SELECT audience_id FROM evaluated_audiences)) ORDER BY 1 ) AS audience_ids FROM (SELECT n.* FROM new_rows n JOIN old_rows o USING (customer_id) WHERE n.attributes <> o.attributes) c LEFT JOIN memberships m USING (customer_id) WHERE EXISTS (SELECT FROM evaluated_audiences) ), upserted AS ( INSERT INTO memberships (customer_id, audience_ids) SELECT customer_id, audience_ids FROM expected WHERE audience_ids <> current_ids ORDER BY customer_id ON CONFLICT (customer_id) DO UPDATE SET audience_ids = excluded.audience_ids RETURNING customer_id ) INSERT INTO cache_marks (kind, ids) SELECT 'customer', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT customer_id FROM upserted WHERE True) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="fb97f7875864214112e4dfd71d119e1791337f8a",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_memberships_update_c8bd6",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="customers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="merchant",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM (SELECT merchant_id FROM new_rows) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="ecd22d90989ee718fd3cbfc73f21061b6c13c724",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_mark_insert_c46d8",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="merchants",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="merchant",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM (SELECT merchant_id FROM old_rows) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="d8d601c75621f0d0f4dc4985d677def33227df03",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_mark_delete_5feea",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="merchants",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="merchant",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM ((SELECT merchant_id FROM old_rows EXCEPT ALL SELECT merchant_id FROM new_rows) UNION ALL (SELECT merchant_id FROM new_rows EXCEPT ALL SELECT merchant_id FROM old_rows)) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="15aba3da0b1d84ae0f7da057037baf822e11d7d8",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_mark_update_fb2c3",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="merchants",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="offer",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM (SELECT merchant_id, listing, budget FROM new_rows) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="34f470f69297772a9e785c73f8c0b615975d2b99",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_mark_insert_dafd9",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="offers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="offer",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM (SELECT merchant_id, listing, budget FROM old_rows) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="bbaa22a1115f086d45263ca3a1fdcdde1fab022a",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_mark_delete_6ecc0",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="offers",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="offer",
            trigger=pgtrigger.compiler.Trigger(
                name="mark_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$INSERT INTO cache_marks (kind, ids) SELECT 'merchant', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT merchant_id FROM ((SELECT merchant_id, listing, budget FROM old_rows EXCEPT ALL SELECT merchant_id, listing, budget FROM new_rows) UNION ALL (SELECT merchant_id, listing, budget FROM new_rows EXCEPT ALL SELECT merchant_id, listing, budget FROM old_rows)) r) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000$sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="d8b1384efd8fb79dfc775135909cee70d9cbc01f",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_mark_update_2c8c6",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="offers",
                    when="AFTER",
                ),
            ),
        ),
    ]
