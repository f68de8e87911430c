from apps.base import sql
from apps.offers.models import Wallet
from apps.rewards.batch_writer import build_amount_parameters
from apps.rewards.locking import payment_transaction

load_sql = sql.create_sql_loader("apps.rewards")

POSTING_BATCH_SIZE = 2000


def post_wallet_changes() -> None:
    """Add to `customers.wallet_balance` the amounts that purchases could not add while a load had locked the rows."""
    wallets = Wallet.objects.exclude(unposted_amount=0).order_by("pk").values_list("pk", flat=True)
    last_id = 0
    while customer_ids := list(wallets.filter(pk__gt=last_id)[:POSTING_BATCH_SIZE]):
        with payment_transaction():
            [rows] = sql.fetch_result_sets(
                [load_sql("lock_wallets"), load_sql("take_unposted_amounts")],
                {"customer_ids": sql.to_numeric_array_literal(customer_ids)},
            )
            sql.fetch_result_sets([load_sql("add_to_wallets")], build_amount_parameters("customer", rows))
        last_id = customer_ids[-1]
