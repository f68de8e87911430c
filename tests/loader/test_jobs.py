from apps.base import sql
from apps.evaluation import direct_keys
from apps.runs.models import Result
from tests.support.data import MERCHANTS_CSV
from tests.support.loading import assert_run_succeeded


def test_load_succeeds_despite_error_after_commit(load_files, monkeypatch):
    monkeypatch.setattr(direct_keys, "refresh_direct_keys", lambda report_progress: sql.execute("SELECT 1 / 0"))

    run = load_files(merchants=MERCHANTS_CSV)

    assert assert_run_succeeded(run)["merchants"]["new"] == 2
    assert run.report["directKeys"] is None
    assert not Result.objects.exists()
