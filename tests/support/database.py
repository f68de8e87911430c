"""Reset the test database between tests."""

import functools

from django.apps import apps
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session

from apps.base import sql
from apps.cache import publisher
from apps.offers.models import Audience

# `migrate` fills these apps' tables, and no table of django_rq has rows. Users are deleted separately.
PRESERVED_APP_LABELS = {"auth", "contenttypes", "django_rq"}
# DELETE leaves dead rows for later tests to scan, so a table above this size is rewritten.
MAX_DELETE_BYTES = 512 * 1024


@functools.cache
def build_reset_sql():
    """Return a script that deletes what tests can insert, and restarts the id sequences."""
    models = [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and model._meta.app_label not in PRESERVED_APP_LABELS
    ]
    models += [User, User.groups.through, User.user_permissions.through, Session]
    tables = sorted({model._meta.db_table for model in models if model is not Audience})
    deletes = "".join(f"DELETE FROM {table};" for table in tables)
    # Keys and users keep their sequences, because a process caches them by id.
    restarted_tables = [
        model._meta.db_table
        for model in models
        if model._meta.app_label in ("dashboard", "rewards", "catalog", "offers", "runs")
    ]
    return f"""
        SET LOCAL session_replication_role = replica;  -- Disables triggers, including foreign key checks.
        {deletes}
        DELETE FROM audiences WHERE audience_id > 0;
        SELECT setval(seqrelid, seqstart, false) FROM pg_sequence JOIN pg_depend ON objid = seqrelid
        WHERE classid = 'pg_class'::regclass AND refobjid = ANY('{{{",".join(restarted_tables)}}}'::regclass[]);
    """


def reset_database():
    """Restore the state after `migrate`, with a cache that is in sync.

    `delete_business_data()` has the same effect, but its TRUNCATE recreates the files of every table and index.
    """
    sql.execute(build_reset_sql())
    large_tables = sql.fetch_all(
        f"""SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'
            AND pg_relation_size(oid) > {MAX_DELETE_BYTES}"""
    )
    for (table,) in large_tables:
        sql.execute(f"VACUUM (FULL, ANALYZE) {table}")
    publisher.start_rebuild()
    publisher.publish_pending()
