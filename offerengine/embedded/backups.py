"""Backup and restore. PostgreSQL is the only source of truth, so a backup is one dump of it."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Model
from psycopg.conninfo import make_conninfo

from apps.access.models import ApiKey
from apps.base.exceptions import InvalidInputError
from apps.base.locks import LockId
from apps.catalog.models import Catalog, Dimension, Product
from apps.offers.models import Customer, Merchant
from apps.rewards.models import Transaction
from offerengine.embedded.binaries import find_binary

RELATIONS_WITHOUT_MODEL = ("django_migrations", "assignment_slots", "offer_eligibility")
# The locks wait for loads, writes and payments in progress. Dropping tables concurrently with them would deadlock.
BEGIN_RESTORE_SQL = f"""
    SET client_min_messages = error;
    BEGIN;
    SELECT pg_advisory_xact_lock({LockId.WRITE:d});
    SELECT pg_advisory_xact_lock({LockId.PAYMENT:d});
    SELECT set_config('offerengine.last_reward_id', coalesce(max(last_value), 0)::text, true)
    FROM pg_sequences WHERE schemaname = 'public' AND sequencename = 'rewards_reward_id_seq';
    DROP SCHEMA public CASCADE;
    CREATE SCHEMA public;
"""
COMMIT_RESTORE_SQL = """
    -- Followers of the ledger may have seen ids that the backup lacks. The epoch in microseconds grows faster than any
    -- ledger, and stays below 2^53, the largest exact integer in JavaScript, until the year 2255.
    SELECT setval(sequence_name, greatest(
        pg_sequence_last_value(sequence_name),
        current_setting('offerengine.last_reward_id')::bigint,
        (extract(epoch FROM clock_timestamp()) * 1000000)::bigint
    ))
    FROM pg_get_serial_sequence('public.rewards', 'reward_id') sequence_name;
    -- Running processes cache offer revisions by this version. Backups of earlier releases lack the table.
    DO $$ BEGIN
        IF to_regclass('public.offer_version') IS NOT NULL THEN
            UPDATE public.offer_version SET version = gen_random_uuid();
        END IF;
    END $$;
    -- Deleting the sync token makes the next publisher rebuild the cache.
    DELETE FROM public.cache_state;
    COMMIT;
"""


def has_data() -> bool:
    """Return whether a restore would delete data, including tables that belong to no model."""
    tables = set(connection.introspection.table_names(include_views=True))
    models: list[type[Model]] = [User, ApiKey, Merchant, Customer, Transaction, Product, Catalog, Dimension]
    unknown_tables = tables - {*RELATIONS_WITHOUT_MODEL, *(model._meta.db_table for model in apps.get_models(True))}
    return bool(unknown_tables) or any(
        model._meta.db_table in tables and model._default_manager.exists() for model in models
    )


def _get_client_parameters() -> tuple[str, dict[str, str]]:
    """Return the conninfo and environment for client programs. Other users could read a password in the arguments."""
    database = connection.settings_dict
    conninfo = make_conninfo(
        dbname=database["NAME"],
        user=database["USER"] or None,
        host=database["HOST"] or None,
        port=database["PORT"] or None,
        **database["OPTIONS"],
    )
    return conninfo, os.environ | ({"PGPASSWORD": database["PASSWORD"]} if database["PASSWORD"] else {})


def write_backup(path: Path) -> None:
    """Dump one snapshot to `path` without blocking writes. Replace an existing file only if the dump succeeds."""
    if not has_data():
        # With a mistyped data directory, a nightly backup would replace the last valid one.
        raise InvalidInputError(
            "This installation is empty, so no backup was written. Check OFFERENGINE_HOME and DATABASE_URL."
        )
    conninfo, environment = _get_client_parameters()
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as directory:
            temporary_path = Path(directory) / "backup"
            temporary_path.touch(0o600)
            command = [find_binary("pg_dump"), "--format=custom", f"--file={temporary_path}", conninfo]
            dump = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
            if dump.returncode:
                raise InvalidInputError(f"pg_dump failed: {dump.stderr.strip()}")
            temporary_path.replace(path)
    except OSError as error:
        raise InvalidInputError(f"Cannot write the backup {path}: {error.strerror}.") from None


def restore_backup(path: Path) -> None:
    """Restore `path` in one transaction, which is committed only if the whole file could be read."""
    conninfo, environment = _get_client_parameters()
    listing = subprocess.run(
        [find_binary("pg_restore"), "--list", str(path.resolve())], capture_output=True, check=False
    )
    if listing.returncode or b" cache_state " not in listing.stdout:
        raise InvalidInputError(f"{path} is not a backup of Offer Engine.")
    command = [find_binary("psql"), "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", conninfo]
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, bufsize=0
    ) as psql:
        assert psql.stdin
        with contextlib.suppress(BrokenPipeError):
            psql.stdin.write(BEGIN_RESTORE_SQL.encode())
        # The backup also contains the operator's own schemas, which replace existing schemas of the same name.
        options = ["--clean", "--if-exists", "--no-owner", "--no-privileges", "--file=-"]
        pg_restore = subprocess.run(
            [find_binary("pg_restore"), *options, path.resolve()],
            stdout=psql.stdin,
            stderr=subprocess.PIPE,
            check=False,
        )
        _, psql_stderr = psql.communicate(b"" if pg_restore.returncode else COMMIT_RESTORE_SQL.encode())
    if pg_restore.returncode or psql.returncode:
        stderr = (psql_stderr or pg_restore.stderr).decode(errors="replace").strip()
        raise InvalidInputError(f"Restoring {path} failed and changed nothing: {stderr}")
