import io
import zipfile
from datetime import date, datetime
from decimal import Decimal

from apps.loader.parsing import workbooks
from tests.loader.parsing.utils import parse_file, parse_valid_rows
from tests.support.sample_files import build_workbook


def test_read_parses_numeric_cell_regardless_of_decimal_mark_of_text_cells():
    rows = parse_valid_rows("customers", build_workbook([["customerId", "score"], [1, 1.125], [2, "2,5"]]))

    assert [row["score"] for row in rows] == ["1.125", "2.5"]


def test_read_reports_workbook_above_uncompressed_size_limit(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNCOMPRESSED_BYTES", 2**20)
    content = io.BytesIO(build_workbook([["customerId"]]))
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2**21)

    [problem] = parse_file("customers", content.getvalue()).problems

    assert "unpacks to more than 1 MB" in problem


def test_read_applies_number_formats_and_merged_cells():
    midnight = datetime(2080, 4, 1)
    cells = [
        ["externalId", "merchantId", "rewardType", "rewardValue", "maxCap", "startDate", "endDate"],
        [123, 1, "PERCENTAGE", 7, 50, date(2027, 3, 1), midnight],
        ["B", 1, "PERCENTAGE", 0.08, None, date(2027, 3, 1), date(2080, 5, 1)],
        ["C", 1, "PERCENTAGE", 9, None, date(2027, 3, 1), None],
    ]
    number_formats = {123: "00000", 7: '0"%"', 0.08: "0.00%", midnight: "m/d/yy h:mm"}

    rows = parse_valid_rows("offers", build_workbook(cells, number_formats, merged_ranges=["E2:E3"]))

    assert [row["external_id"] for row in rows] == ["00123", "B", "C"]
    assert [Decimal(row["reward_value"]) for row in rows] == [7, 8, 9]
    assert [row["max_cap"] for row in rows] == ["50", "50", None]
    assert [row["end_date"] for row in rows] == ["2080-04-01T00:00:00+00:00", "2080-05-02T00:00:00+00:00", None]
