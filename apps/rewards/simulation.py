"""Applies any number of transactions to temporary copies of the rows that they touch. It takes no lock."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

from django.db import transaction

from apps.base import sql
from apps.rewards.batch_reader import PLANNER_SETTINGS_SQL, load_batch
from apps.rewards.batch_writer import save_fold_state
from apps.rewards.schemas import TransactionInput
from apps.rewards.services import AppliedBatch, apply_inputs

load_sql = sql.create_sql_loader("apps.rewards")


@contextlib.contextmanager
def open_simulation(inputs_query: str) -> Iterator[Callable[[Sequence[TransactionInput]], AppliedBatch]]:
    """Yield a function that applies a batch on top of the earlier ones. All that the block writes is rolled back.

    `inputs_query` selects transaction_id, refund_of, customer_id and customer_external_id of every input to come.
    The simulation sees the definitions of the caller's transaction, committed or not.
    """
    with transaction.atomic():
        sql.execute(load_sql("create_simulation_tables").format(inputs=inputs_query))
        sql.execute(PLANNER_SETTINGS_SQL)
        yield _simulate_batch
        transaction.set_rollback(True)


def _simulate_batch(inputs: Sequence[TransactionInput]) -> AppliedBatch:
    batch = load_batch(inputs)
    applied = apply_inputs(batch, inputs)
    save_fold_state(batch)
    return applied
