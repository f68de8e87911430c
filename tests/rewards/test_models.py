import pytest
from django.db import DatabaseError, transaction

from apps.base import sql
from apps.rewards.models import Reward, Transaction

pytestmark = pytest.mark.usefixtures("audited_ledger")


def test_ledger_and_referenced_rows_are_protected(api_client, admin_client):
    api_client.create_offer()
    api_client.post_purchase(100, "T")
    api_client.post_purchase(1, customerId=2)
    assert "Pause it or end it" in api_client.delete("offers/1", 409)["message"]
    for path in ("customers/1", "assignments/1", "merchants/1"):
        assert api_client.delete(path, 409)["code"] == "in_use"
    assert "1 reward" in admin_client.post("/admin/offers/offer/1/delete/", {"post": "yes"}).text
    for table in ("rewards", "transactions", "assignments", "offers", "customers"):
        with (
            pytest.raises(DatabaseError, match=r"Cannot update or delete|ledger refers|foreign key"),
            transaction.atomic(),
        ):
            sql.execute(f"DELETE FROM {table}")
    with pytest.raises(DatabaseError, match="Cannot update"):
        Reward.objects.update(amount=1)
    api_client.delete("customers/2")
    assert Transaction.objects.count() == 1
    assert Reward.objects.count() == 1
