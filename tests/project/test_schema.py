import io

from django.core.management import call_command


def test_spectacular_returns_valid_schema_without_warnings(running_stores):
    output = io.StringIO()

    call_command("spectacular", "--validate", "--fail-on-warn", stdout=output)

    assert "/api/v1/evaluations/redis/customers/{customerId}/merchants/{merchantId}" in output.getvalue()
