"""Offer terms and response accessors for the rewards tests."""

FLAT_TERMS = {"rewardType": "FLAT", "rewardValue": 5, "minSpend": 0, "maxCap": None}
CUMULATIVE_TERMS = FLAT_TERMS | {"minSpend": 20, "spendMode": "CUMULATIVE"}


def get_paid_rewards(transaction):
    return [(reward["offerId"], str(reward["amount"])) for reward in transaction["rewards"]]


def get_wallet_balance(api_client):
    return str(api_client.get("customers/1")["walletBalance"])
