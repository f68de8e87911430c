"""Helpers that create unmatched transactions and match them again."""

from apps.rewards.jobs import start_matching
from apps.runs.services import execute_run


def post_by_name(api_client, descriptor, amount=100, transaction_id=None, **extra_fields):
    return api_client.post_purchase(amount, transaction_id, merchantId=None, businessName=descriptor, **extra_fields)


def match_again():
    """Execute the queued match run, or else a new one, and return it."""
    return execute_match_run(start_matching())


def execute_match_run(run):
    execute_run(str(run.id))
    run.refresh_from_db()
    assert run.status == "SUCCEEDED", run.message
    return run
