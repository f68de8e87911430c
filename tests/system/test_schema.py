import os
import subprocess
import sys
from pathlib import Path

from tests.support.data import SAMPLE_FILES
from tests.support.installation import upload_and_wait

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "response_headers_conformance",
]


def test_schemathesis_reports_no_server_error_or_schema_violation(live_installation, tmp_path):
    upload_and_wait(live_installation, **SAMPLE_FILES)
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{live_installation.url}/api/schema",
        f"--header=Authorization: Bearer {live_installation.key}",
        f"--checks={','.join(CHECKS)}",
        f"--phases={os.environ.get('FUZZ_PHASES', 'fuzzing')}",
        f"--max-examples={os.environ.get('FUZZ_EXAMPLES', '8')}",
        "--seed=1",
        # Valid requests to this path write up to ten million rows; tests/generator covers it.
        "--exclude-path=/api/v1/mock-data/generate",
        "--suppress-health-check=all",
        "--no-color",
        "--no-shrink",
    ]

    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert result.returncode == 0, result.stdout[-12_000:]
