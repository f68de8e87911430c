import contextlib

from django.apps import apps
from django.core.cache import cache
from redis import RedisError

from apps.access.models import ApiKey
from apps.base import sql
from apps.base.locks import LockId, acquire_transaction_lock, advisory_lock
from apps.cache import barrier, publisher
from apps.cache.models import SyncState
from apps.cache.transactions import write_transaction
from apps.dashboard import stats
from apps.history.models import Change
from apps.loader.models import SavedMapping
from apps.offers.models import Audience
from apps.offers.models.base import get_max_id, reserve_ids
from apps.rewards.models import Reward

BUSINESS_APP_LABELS = ("dashboard", "rewards", "catalog", "offers", "runs")


def delete_business_data() -> None:
    """Delete everything except users, groups, API keys and column mappings.

    Ids restart at 1, except the ledger's, because its followers would miss lines whose ids they have already seen.
    """
    models = [model for label in BUSINESS_APP_LABELS for model in apps.get_app_config(label).get_models()]
    tables = [model._meta.db_table for model in models if model._meta.managed and model is not Audience]
    with advisory_lock(LockId.LOAD), write_transaction(exclusive=True, lock_timeout_seconds=0):
        acquire_transaction_lock(LockId.DIRECT_KEYS)
        acquire_transaction_lock(LockId.PUBLISH)
        barrier.exclude_payments(barrier.NO_TIMEOUT)
        # TRUNCATE waits for every reader, and the rebuild leaves the session idle while it scans Redis.
        sql.execute("SET LOCAL lock_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0")
        last_reward_id = get_max_id(Reward)
        sql.execute(f"TRUNCATE {', '.join(tables)} RESTART IDENTITY")
        reserve_ids(Reward, min_last_id=last_reward_id)
        sql.execute("DELETE FROM audiences WHERE audience_id > 0; ALTER SEQUENCE audiences_audience_id_seq RESTART")
        Change.objects.exclude(table_name__in=[model._meta.db_table for model in (ApiKey, SavedMapping)]).delete()
        # TRUNCATE records no invalidations. Without a sync token, the next process that reaches Redis rebuilds it.
        SyncState.objects.all().delete()
        with contextlib.suppress(RedisError):
            publisher.start_rebuild()
    cache.delete(stats.CACHE_KEY)
    with contextlib.suppress(RedisError):
        publisher.publish_pending()
