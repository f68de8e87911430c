import django.db.models.functions.text
from django.db import migrations, models

# Indexes store the results, so a migration that changes the function must also rebuild them. PL/pgSQL is not inlined,
# and its cost makes the planner prefer those indexes to calling the function for each row of even a small table.
CREATE_FUNCTION_SQL = r"""
CREATE FUNCTION normalize_merchant_name(name text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 1000 AS $$
BEGIN
    RETURN btrim(regexp_replace(
        replace(name, U&'\2019', ''''), '[\s\u00A0\u1680\u2000-\u200A\u202F\u205F\u3000]+', ' ', 'g'
    ));
END
$$
"""


class Migration(migrations.Migration):
    dependencies = [
        ("offers", "0004_remove_counter_columns"),
    ]

    operations = [
        migrations.RunSQL([CREATE_FUNCTION_SQL], "DROP FUNCTION normalize_merchant_name"),
        migrations.RemoveIndex(
            model_name="merchant",
            name="merchants_by_name",
        ),
        migrations.AddField(
            model_name="alias",
            name="match_type",
            field=models.CharField(
                choices=[("EXACT", "Exact"), ("PREFIX", "Prefix")],
                db_default="EXACT",
                default="EXACT",
                help_text="A prefix matches every descriptor that starts with it. An exact match or a longer prefix wins.",
                max_length=6,
            ),
        ),
        migrations.AddIndex(
            model_name="alias",
            index=models.Index(
                django.db.models.functions.text.Lower(
                    models.Func("alias", function="normalize_merchant_name", output_field=models.TextField())
                ),
                condition=models.Q(("match_type", "EXACT")),
                name="exact_aliases_by_key",
            ),
        ),
        migrations.AddIndex(
            model_name="alias",
            index=models.Index(
                django.db.models.functions.text.Lower(
                    models.Func("alias", function="normalize_merchant_name", output_field=models.TextField())
                ),
                condition=models.Q(("match_type", "PREFIX")),
                name="prefix_aliases_by_key",
            ),
        ),
        migrations.AddIndex(
            model_name="merchant",
            index=models.Index(
                django.db.models.functions.text.Lower(
                    models.Func("business_name", function="normalize_merchant_name", output_field=models.TextField())
                ),
                name="merchants_by_name_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="alias",
            constraint=models.CheckConstraint(
                condition=models.Q(("match_type__in", ["EXACT", "PREFIX"])),
                name="alias_match_type",
                violation_error_code="match_type",
                violation_error_message="Use EXACT or PREFIX.",
            ),
        ),
    ]
