from decimal import Decimal

import msgspec
import pytest

from apps.loader.parameters import LoadParameters
from apps.loader.schemas import LoadReport
from apps.runs.models import Run

COUNTS = {"rows": 3, "new": 1, "changed": 1, "unchanged": 1, "repeated": 0, "skipped": 0}
STORED_PREVIEW_REPORT = {
    "dryRun": True,
    "files": {
        "offers": {
            **COUNTS,
            "name": "offers.csv",
            "notes": [],
            "digest": "-42",
            "sample": {
                "columns": ["offerId", "maxCap"],
                "new": [["3", None]],
                "changed": [{"id": 1, "differences": [{"label": "Title", "before": "", "after": "A"}]}],
            },
        },
        "transactions": {
            **COUNTS,
            "name": "transactions.csv",
            "notes": ["Rewards: 1, worth 7.00 after any refunds."],
            "unmatched": 0,
            "rewards": 1,
            "totalReward": Decimal("7.00"),
            "sample": {"new": [], "changed": []},
        },
    },
    "warnings": [{"code": "ended", "file": "offers.csv", "count": 1, "lines": [2], "message": "Ended."}],
    "impact": {"customersGaining": 0, "customersLosing": 2},
}
STORED_LOAD_REPORT = {"dryRun": False, "files": {"merchants": {**COUNTS, "name": "a.csv", "notes": []}}, "warnings": []}


@pytest.mark.parametrize(
    "stored_report",
    [
        STORED_PREVIEW_REPORT,
        STORED_LOAD_REPORT | {"directKeys": None},
        STORED_LOAD_REPORT | {"directKeys": {"customers": 3, "lastCustomerId": 3, "budget": "128"}},
    ],
)
def test_load_report_round_trips_stored_json(stored_report):
    report = Run(report=stored_report).get_report(LoadReport)

    assert msgspec.to_builtins(report, builtin_types=[Decimal]) == stored_report


def test_get_fingerprints_returns_counts_and_digests_without_rewards():
    report = Run(report=STORED_PREVIEW_REPORT).get_report(LoadReport)

    assert report.get_fingerprints() == {
        "offers": ["1", "1", "0", "-42"],
        "transactions": ["1", "1", "0", "None"],
    }


def test_load_parameters_decodes_stored_json():
    stored_parameters = {
        "files": {"offers": {"name": "offers.csv", "place": "upload", "path": "uploads/1/offers"}},
        "options": {"skipBadRows": True},
        "mappings": {},
        "expected": {"offers": ["1"]},
    }

    parameters = Run(parameters=stored_parameters).get_parameters(LoadParameters)

    assert parameters.files["offers"].location == "upload"
    assert parameters.options.skip_bad_rows
    assert parameters.expected_fingerprints == {"offers": ["1"]}
