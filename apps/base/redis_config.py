"""Settings for each Redis client library, derived from one URL.

The URL is a Redis URL, or `redis+sentinel://[[user]:password@]host:port,host:port/master[/database]`.
"""

from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

import redis.asyncio
from django.core.exceptions import ImproperlyConfigured
from redis.backoff import NoBackoff
from redis.retry import Retry

SENTINEL_URL_PREFIX = "redis+sentinel://"
SENTINEL_TIMEOUT_SECONDS = 0.2
DEFAULT_SENTINEL_PORT = 26379


@dataclass(frozen=True)
class SentinelConfig:
    """A parsed Sentinel URL. The credentials apply to both the Sentinels and the Redis servers."""

    addresses: list[tuple[str, int]]
    master: str
    database: int
    username: str | None
    password: str | None

    @property
    def credentials(self) -> dict[str, Any]:
        return {"username": self.username, "password": self.password}

    def build_options(self) -> dict[str, Any]:
        """Return the options for Sentinel connections. Without retries, the client moves to the next Sentinel."""
        timeouts = dict.fromkeys(["socket_timeout", "socket_connect_timeout"], SENTINEL_TIMEOUT_SECONDS)
        return {**self.credentials, **timeouts, "retry": Retry(NoBackoff(), 0)}


def parse_sentinel_url(url: str) -> SentinelConfig | None:
    """Return the parsed `url`, or None if it is not a Sentinel URL. Raise `ImproperlyConfigured` if it is malformed."""
    if not url.startswith(SENTINEL_URL_PREFIX):
        return None
    credentials, _, location = url.removeprefix(SENTINEL_URL_PREFIX).rpartition("@")
    username, _, password = credentials.partition(":")
    try:
        hosts, master, *database = location.split("/")
        host_urls = [urlsplit(f"//{host}") for host in hosts.split(",")]
        return SentinelConfig(
            addresses=[(host_url.hostname or "", host_url.port or DEFAULT_SENTINEL_PORT) for host_url in host_urls],
            master=master,
            database=int("".join(database) or 0),
            username=unquote(username) or None,
            password=unquote(password) or None,
        )
    except ValueError:
        raise ImproperlyConfigured(
            f"The Sentinel URL is malformed. Write it like {SENTINEL_URL_PREFIX}host:26379,host:26379/master/0."
        ) from None


def build_cache_settings(url: str, options: dict[str, Any]) -> dict[str, Any]:
    """Return the `LOCATION` and `OPTIONS` of a django-redis cache."""
    if not (config := parse_sentinel_url(url)):
        return {"LOCATION": url, "OPTIONS": options}
    sentinel_options = {
        "CLIENT_CLASS": "django_redis.client.SentinelClient",
        "CONNECTION_FACTORY": "django_redis.pool.SentinelConnectionFactory",
        "SENTINELS": config.addresses,
        "SENTINEL_KWARGS": config.build_options(),
        "USERNAME": config.username,
        "PASSWORD": config.password,
    }
    return {"LOCATION": f"redis://{config.master}/{config.database}", "OPTIONS": options | sentinel_options}


def build_queue_settings(url: str) -> dict[str, Any]:
    """Return the connection settings of a django-rq queue."""
    if not (config := parse_sentinel_url(url)):
        return {"URL": url}
    return {
        "SENTINELS": config.addresses,
        "MASTER_NAME": config.master,
        "DB": config.database,
        "USERNAME": config.username,
        "PASSWORD": config.password,
        "SENTINEL_KWARGS": config.build_options(),
    }


def create_async_pool(url: str) -> redis.asyncio.ConnectionPool:
    """Return a new asyncio connection pool that has no socket timeout."""
    if not (config := parse_sentinel_url(url)):
        return redis.asyncio.ConnectionPool.from_url(url, socket_timeout=None)
    options = config.build_options() | {"retry": redis.asyncio.retry.Retry(NoBackoff(), 0)}
    manager = redis.asyncio.Sentinel(config.addresses, sentinel_kwargs=options, socket_timeout=None)
    return manager.master_for(config.master, db=config.database, **config.credentials).connection_pool
