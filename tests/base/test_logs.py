import logging

from django.db import IntegrityError

from apps.base import sql
from apps.base.logs import RedactingFormatter
from apps.evaluation.api import views as evaluation_views


def test_format_returns_traceback_without_key_or_customer_data(api_client, sample_data, monkeypatch, caplog):
    def raise_chained_error(*args):
        try:
            sql.execute("UPDATE customers SET email = (SELECT email FROM customers WHERE customer_id = 1)")
        except IntegrityError as error:
            raise ValueError(error) from error

    monkeypatch.setattr(evaluation_views, "run_sync", raise_chained_error)
    api_client.client.raise_request_exception = False
    error = api_client.get("evaluations/db/customers/424242/merchants/1", expected_status=500)
    [record] = [record for record in caplog.records if record.levelno == logging.ERROR]
    record.exc_text = None  # pytest's handler has cached the unredacted traceback.

    output = RedactingFormatter().format(record)

    assert error["code"] == "internal"
    assert "ann@example.com" in str(record.exc_info[1])
    assert "SQLSTATE 23505" in output
    assert "evaluations/db/customers/<customerId>" in output
    assert "apps/evaluation/api/views.py" in output
    assert "ann@example.com" not in output
    assert "424242" not in output
    assert "oe_" not in output
