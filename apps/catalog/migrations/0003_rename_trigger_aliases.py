import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0002_reword_field_descriptions"),
    ]

    operations = [
        pgtrigger.migrations.RemoveTrigger(
            model_name="adjustment",
            name="note_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="adjustment",
            name="note_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="adjustment",
            name="note_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="catalog",
            name="note_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="catalog",
            name="note_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="catalog",
            name="note_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="child",
            name="note_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="child",
            name="note_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="child",
            name="note_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="dimension",
            name="note_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="dimension",
            name="note_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="dimension",
            name="note_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="item",
            name="note_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="item",
            name="note_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="item",
            name="note_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="listing",
            name="note_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="listing",
            name="note_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="listing",
            name="note_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="override",
            name="note_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="override",
            name="note_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="override",
            name="note_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="price",
            name="note_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="price",
            name="note_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="price",
            name="note_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="product",
            name="note_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="product",
            name="note_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="product",
            name="note_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="promotion",
            name="note_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="promotion",
            name="note_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="promotion",
            name="note_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="ruleassignment",
            name="note_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="ruleassignment",
            name="note_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="ruleassignment",
            name="note_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="ruleset",
            name="note_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="ruleset",
            name="note_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="ruleset",
            name="note_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="version",
            name="note_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="version",
            name="note_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="version",
            name="note_update",
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="adjustment",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT (SELECT promotion_id FROM catalog_items WHERE id = item_id) FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="e1797add8e05c0f925c564443a80584e9564c301",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_c15b0",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_adjustments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="adjustment",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT (SELECT promotion_id FROM catalog_items WHERE id = item_id) FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="e5ad6ebd95f217e12275234236c71aac4aa1ec36",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_c5354",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_adjustments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="adjustment",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT (SELECT promotion_id FROM catalog_items WHERE id = item_id) FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="b383e3351019d10355cd3c0686260fc0f4384fbe",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_3d42e",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_adjustments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="catalog",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="da673974c7ad43cee83fbc54d7edd83add3911a8",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_449fb",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalogs",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="catalog",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="f558fcfd20393c73e0cd32cc295d55300bcce3d2",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_f9e59",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalogs",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="catalog",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="7febf9abc36745d3600b0b573b2314574c69889e",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_56067",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalogs",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="child",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="e93f36b595c3c193b2670ab7434a336fafe59545",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_6782b",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_children",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="child",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="c26d923912c01eb58577e3f73787e72dcd17fc9f",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_7b51c",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_children",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="child",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="21f8c5310604c377356943c82cfb8b303690dfa3",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_c1f69",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_children",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="dimension",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="4c403d2899cce609cea45ed225f52fe8116fae99",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_76208",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_dimensions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="dimension",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="e094c3a974fb9ce0a689e960416caa84dfa274ea",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_ce2a0",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_dimensions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="dimension",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="46d60df7fa90b163908085b69d057b301cc5dc2a",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_2c5af",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_dimensions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="item",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="db7368d3777d7e017682ba3eedf91c6e63479166",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_98b3c",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_items",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="item",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="e11f849be735fda056499afb0772695a315dd039",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_7cce6",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_items",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="item",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="1e4f6e9cdee07426d2e2a2bc6472d268cd07fad0",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_4fb99",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_items",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="listing",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT product_id FROM edited), NULL) AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="0b3ea1b7fb600e4cd63feae02b276159db2befc8",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_ac74b",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_listings",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="listing",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT product_id FROM edited), NULL) AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="51517551916637fabc226e2f26e80d6eb43feb3b",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_d3c09",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_listings",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="listing",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT product_id FROM edited), NULL) AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="a4bd18253e2ed5a0e00de523f9d4966cba15cead",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_0b948",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_listings",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="override",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="31ee36e430709351e8fcd678944a344a243444f1",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_69a19",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_overrides",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="override",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="168050542726d515ec0c4230494957f5902ae7af",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_dfbf8",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_overrides",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="override",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="c4997c9b02a362f46a4c5258c260e9106ba35328",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_a0c6b",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_overrides",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="price",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="d5a5e54a20dba3d1b638249a933048fcfdd875e8",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_a328c",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_prices",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="price",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="1173ec1e95a7347e99fd83fe94f8e303572791e7",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_4b940",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_prices",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="price",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'PRICES' FROM subjects WHERE 'PRICES' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="caaa51c9c851c103a14c69459184fcec6515e990",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_de4ae",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_prices",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="product",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="31486adb5b5e5560215cb6c0b85a2a92d7ec3ee6",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_eb6d5",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_products",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="product",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="77e1923d571eb40d3bc75fd181fd5f5248a81ba1",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_02411",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_products",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="product",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="1cc04ea4c5dca1a6a893a26c0cd55a4fa84abe57",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_ef2e8",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_products",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="promotion",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="7ffb37d041a4c9357f060f443e2387c4e5e4e67e",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_ae8b0",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_promotions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="promotion",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="439fbdb70265644b0e2da541837289dff597e010",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_d0739",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_promotions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="promotion",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, array_remove(ARRAY(SELECT DISTINCT id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="156704a4f4374459d9b525716c86d0880e9a500a",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_13e2d",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_promotions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleassignment",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="579466523242f318d873e7728ea764ddcda9dd6b",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_390c9",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_rule_assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleassignment",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="77ea2b210de09b6a73fc020260329030d6b45862",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_216a6",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_rule_assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleassignment",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT (SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED') FROM edited), NULL) AS products, array_remove(ARRAY(SELECT DISTINCT promotion_id FROM edited), NULL) AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="cbe0cfb90312d2f5d5cae2f1d088d55d1a5cf39f",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_2a044",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_rule_assignments",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleset",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="3b5644a1c98f3bed0fda117da4ceff0182b9d182",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_5ac48",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_rule_sets",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleset",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="0bca611a87042ee1f3aad10d7dfb7395f61a51bf",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_de785",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_rule_sets",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="ruleset",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT ARRAY[]::bigint[] AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'LISTS' FROM subjects WHERE 'LISTS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="8f2133cb3bfd7f83dd81d3a4288942c2cbeb7133",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_11659",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_rule_sets",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="version",
            trigger=pgtrigger.compiler.Trigger(
                name="note_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM new_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT CASE WHEN status = 'RELEASED' THEN product_id END FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="5ae4af36df42fe8b163163fe93256268e5955622",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_note_insert_b04b7",
                    referencing="REFERENCING NEW TABLE AS new_rows ",
                    table="catalog_versions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="version",
            trigger=pgtrigger.compiler.Trigger(
                name="note_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( SELECT * FROM old_rows ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT CASE WHEN status = 'RELEASED' THEN product_id END FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="a44ac271b53cb52a67f270fb7c1c2472813d1202",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_note_delete_a8fbb",
                    referencing="REFERENCING OLD TABLE AS old_rows ",
                    table="catalog_versions",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="version",
            trigger=pgtrigger.compiler.Trigger(
                name="note_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (current_setting('offerengine.counting', true) IS DISTINCT FROM 'on')",
                    func="EXECUTE $sql$SELECT pg_advisory_xact_lock(1329922064); WITH edited AS MATERIALIZED ( (SELECT * FROM old_rows EXCEPT ALL SELECT * FROM new_rows) UNION ALL (SELECT * FROM new_rows EXCEPT ALL SELECT * FROM old_rows) ), subjects AS MATERIALIZED ( SELECT array_remove(ARRAY(SELECT DISTINCT CASE WHEN status = 'RELEASED' THEN product_id END FROM edited), NULL) AS products, ARRAY[]::bigint[] AS promotions, ARRAY[]::bigint[] AS catalogs WHERE EXISTS (SELECT FROM edited) ), noted AS ( INSERT INTO catalog_edits (products, promotions, catalogs, reach) SELECT products, promotions, catalogs, 'OFFERS' FROM subjects WHERE 'OFFERS' = 'LISTS' OR cardinality(products || promotions) > 0 RETURNING id ) INSERT INTO cache_marks (kind, ids) SELECT 'catalogs', array_agg(id) FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS row_index FROM (SELECT DISTINCT * FROM (SELECT 1 FROM noted) found) stale (id)) numbered GROUP BY row_index / 1000 ORDER BY row_index / 1000 $sql$ USING TG_TABLE_NAME; RETURN NULL;",
                    hash="fa0ae187febe3a505509fe004998ae9aa610a956",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_note_update_7bb1e",
                    referencing="REFERENCING OLD TABLE AS old_rows  NEW TABLE AS new_rows ",
                    table="catalog_versions",
                    when="AFTER",
                ),
            ),
        ),
    ]
