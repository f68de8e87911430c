"""Helpers that check load runs and read exports."""

import csv
import io

from django.core.files.uploadedfile import SimpleUploadedFile

from apps.loader.exports import render_export
from apps.loader.file_types import EXPORT_FILE_TYPES
from apps.runs.models import Run


def assert_run_succeeded(run):
    """Assert that the load succeeded, and return its stored file reports by file type."""
    assert run.status == "SUCCEEDED", [run.message, *map(str, run.problems.all())]
    return run.report["files"]


def get_problem_messages(run):
    """Assert that the load failed, and return its problems as text."""
    assert run.status == "FAILED"
    return [str(problem) for problem in run.problems.order_by("pk")]


def export_csv(file_type):
    return "".join(render_export(EXPORT_FILE_TYPES[file_type]))


def read_export_rows(file_type):
    return list(csv.DictReader(io.StringIO(export_csv(file_type), newline="")))


def get_change_counts(run):
    """Assert that the load succeeded, and return its (new, changed) row counts by file type."""
    return {
        file_type: (file_report["new"], file_report["changed"])
        for file_type, file_report in assert_run_succeeded(run).items()
    }


def request_preview(admin_client, run_queued_jobs, **files):
    """Upload `files` in the admin, execute the preview and return its run."""
    uploads = {file_type: SimpleUploadedFile(f"{file_type}.csv", text.encode()) for file_type, text in files.items()}
    run = Run.objects.get(pk=admin_client.post("/admin/load/", uploads)["Location"].split("/")[-3])
    run_queued_jobs()
    run.refresh_from_db()
    return run
