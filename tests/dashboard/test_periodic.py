import os
import time
from datetime import timedelta
from pathlib import Path

from django.test import override_settings
from django.utils import timezone

from apps.dashboard.periodic import delete_expired_files_and_reports
from apps.runs.models import Problem, Run
from tests.support.clients import post_upload
from tests.support.data import SMALL_MOCK_DATA_PATH


def test_delete_expired_files_and_reports_deletes_only_expired_data(
    api_client, admin_client, run_queued_jobs, settings
):
    uploads_directory = settings.MEDIA_ROOT / "uploads"
    operator_file = settings.IMPORT_DIRECTORY / "operator.csv"
    operator_file.touch()
    expired_run_id = post_upload(api_client, merchants="businessName,mccCode\nA,x\n")["trackingId"]
    generated_files = api_client.post(SMALL_MOCK_DATA_PATH, expected_status=200)["files"]
    generated_directory = Path(generated_files["offerFilePath"]).parent
    run_queued_jobs()
    expired_timestamp = time.time() - timedelta(days=31).total_seconds()
    for path in (operator_file, *generated_directory.iterdir(), *(uploads_directory / expired_run_id).iterdir()):
        os.utime(path, (expired_timestamp, expired_timestamp))
    Run.objects.update(finished_at=timezone.now() - timedelta(days=31))
    recent_run_id = post_upload(api_client, merchants="businessName,mccCode\nB,x\n")["trackingId"]
    run_queued_jobs()

    with override_settings(RETENTION_DAYS=0):
        delete_expired_files_and_reports()

    assert generated_directory.exists()
    assert Problem.objects.count() == 2

    delete_expired_files_and_reports()

    assert operator_file.exists()
    assert not generated_directory.exists()
    assert not (uploads_directory / expired_run_id).exists()
    assert (uploads_directory / recent_run_id).exists()
    assert str(Problem.objects.get().run_id) == recent_run_id
    for run in Run.objects.exclude(pk=recent_run_id):
        assert "cleared after 30 days" in admin_client.get(run.get_absolute_url()).text
