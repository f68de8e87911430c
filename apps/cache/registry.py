"""The types of cache entry, and the names of the cache's Redis keys."""

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import resources

from django_redis import get_redis_connection
from redis import Redis
from redis.commands.core import Script

from apps.base import sql

# Increment this when the format of any cached value changes. The new version finds no lease and no sync token in Redis,
# so it reads from PostgreSQL and starts a rebuild.
FORMAT_VERSION = 1
NAMESPACE = "offerengine:"
VERSIONED_PREFIX = f"{NAMESPACE}v{FORMAT_VERSION}:"
KEY_PREFIX = f"{VERSIONED_PREFIX}cache:"
SYNC_TOKEN_KEY = f"{VERSIONED_PREFIX}sync_token"
LEASE_KEY = f"{VERSIONED_PREFIX}lease"
FENCE_KEY = f"{VERSIONED_PREFIX}fence"
# Matches the cache's keys of every format version, and the unversioned keys that preceded version 1. Other keys in
# NAMESPACE, such as the worker heartbeats, do not belong to the cache.
CACHE_KEY_REGEX = re.compile(rf"{NAMESPACE}(v\d+:|cache:|catalog:|position$|lease$)".encode())


@dataclass(frozen=True, eq=False)
class EntryType:
    """A type of cache entry. Each row of `table` has one entry, identified by `id_column`."""

    name: str
    table: str
    id_column: str
    query: str
    """Selects (id, entry text) for each id in the `{ids}` placeholder that exists."""
    batch_size: int = 5000
    """The maximum number of entries that are built in memory at a time."""

    @property
    def prefix(self) -> str:
        return f"{KEY_PREFIX}{self.name}:"

    @functools.cached_property
    def key_pattern(self) -> bytes:
        return f"{self.prefix}%d".encode()

    def build_keys(self, ids: Iterable[int]) -> list[str]:
        prefix = self.prefix
        return [f"{prefix}{entry_id}" for entry_id in ids]

    def build_existing_ids_query(self, ids: Iterable[int]) -> str:
        """Return a query that selects those of `ids` that have a row in `table`."""
        ids_literal = sql.to_numeric_array_literal(ids)
        return f"SELECT {self.id_column} FROM {self.table} WHERE {self.id_column} = ANY('{ids_literal}')"

    def build_entries(self, ids: Iterable[int]) -> dict[int, str]:
        """Return the current entries by id, omitting those of `ids` that have no row."""
        return dict(sql.fetch_all(self.query.format(ids="%s::bigint[]"), [sql.to_numeric_array_literal(ids)]))


entry_types: dict[str, EntryType] = {}
# A rebuild deletes the keys that start with one of these, in addition to those that match CACHE_KEY_REGEX.
owned_prefixes: list[str] = []


def register_entry_type(entry_type: EntryType) -> None:
    entry_types[entry_type.name] = entry_type


def get_redis_client() -> Redis:
    return get_redis_connection("default")


@functools.cache
def load_script(package: str, name: str) -> Script:
    """Return the Redis script in the file `<name>.lua` of `package`."""
    return get_redis_client().register_script(resources.files(package).joinpath(f"{name}.lua").read_text())
