"""The catalog's Redis keys, and the format of their values."""

from collections.abc import Iterable
from compression import zstd

import msgspec

from apps.base import sql
from apps.cache.registry import VERSIONED_PREFIX, EntryType

load_sql = sql.create_sql_loader("apps.catalog")

KEY_PREFIX = f"{VERSIONED_PREFIX}catalog:"
# The only mutable value: each catalog's current build id, or null while an edit is pending. The lease covers it.
DIRECTORY_ENTRY = EntryType("catalogs", "(SELECT 1 AS id) directory", "id", load_sql("build_directory"))
DIRECTORY_ID = 1

EntryAddress = tuple[str, str, str]
"""A build id, a job and a key. The value at an address never changes."""

_decode_periods = msgspec.json.Decoder(list[tuple[int, int, msgspec.Raw]]).decode


class Manifest(msgspec.Struct, frozen=True):
    """Maps the entries that a build serves to the builds that wrote them. An incremental build copies no entries."""

    full_build_id: str = msgspec.field(name="full")
    build_ids_by_job: dict[str, str] = msgspec.field(name="outline")
    """For each catalog-level job."""
    profile_digest: str = msgspec.field(name="digest")
    build_ids_by_key: dict[str, str] = msgspec.field(name="redone")
    """For the offer codes and price keys that were rebuilt after the full build."""

    def get_offer_address(self, job: str, key: str) -> EntryAddress:
        """Return the address of an offer-level entry, whose `key` is an offer code or a price key."""
        return self.build_ids_by_key.get(key, self.full_build_id), job, key


def build_redis_key(address: EntryAddress) -> bytes:
    return (KEY_PREFIX + ":".join(address)).encode()


def parse_redis_key(redis_key: str) -> EntryAddress:
    build_id, job, key = redis_key.removeprefix(KEY_PREFIX).split(":", 2)
    return build_id, job, key


def get_filled_marker_key(build_id: str) -> str:
    """Return the key that is set after every entry that the build serves has been written to Redis."""
    return f"{KEY_PREFIX}{build_id}:filled"


def encode_value(periods: Iterable[tuple[int, int, bytes]]) -> bytes:
    """Return the Redis value for all periods of one key: [[start, end, body], ...], in microseconds.

    The value is compressed, because adjacent periods have nearly the same body.
    """
    return zstd.compress(b"[%b]" % b",".join([b"[%d,%d,%b]" % period for period in periods]), 1)


def decode_value(value: bytes) -> list[tuple[int, int, msgspec.Raw]]:
    return _decode_periods(zstd.decompress(value))
