"""Helpers that inspect and verify the Redis cache."""

import io

from django.core.management import call_command


def run_verify_command(*arguments):
    call_command("verify", *arguments, stdout=io.StringIO())


def list_direct_keys(redis_client):
    return {
        key.decode().removeprefix("customer_offers:"): redis_client.get(key)
        for key in redis_client.scan_iter("customer_offers:*")
    }
