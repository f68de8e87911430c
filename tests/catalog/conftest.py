import pytest

from apps.runs.models import Run
from apps.runs.services import execute_run


@pytest.fixture
def run_queued_jobs(clean_stores):
    """Bypass RQ, whose worker can take a minute to stop. tests/system/test_catalog.py uses the real worker."""
    return lambda: [execute_run(str(run.id)) for run in Run.objects.filter(status="QUEUED")]
