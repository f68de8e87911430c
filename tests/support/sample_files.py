"""One offer as CSV and as a workbook, for the parsing tests."""

import io
from datetime import date, datetime

import openpyxl

OFFER_HEADER = "offerId,merchantId,title,rewardType,rewardValue,minSpend,startDate,endDate,stackable"
CLEAN_OFFER_CSV = f"{OFFER_HEADER}\n12,1,Café,PERCENTAGE,10,1250.50,2027-03-14,2027-04-25T18:30:00Z,true\n"


def build_workbook(
    rows, number_formats=None, first_row=1, first_column=1, has_distant_cell=False, merged_ranges=(), **other_sheets
):
    """Return the bytes of an XLSX file. `number_formats` is keyed by cell value."""
    workbook = openpyxl.Workbook()
    for row_number, row in enumerate(rows, first_row):
        for column_number, value in enumerate(row, first_column):
            cell = workbook.active.cell(row_number, column_number, value)
            cell.number_format = (number_formats or {}).get(value, cell.number_format)
    for cell_range in merged_ranges:
        workbook.active.merge_cells(cell_range)
    if has_distant_cell:
        workbook.active["XFD1000000"] = 1
    for name, other_rows in other_sheets.items():
        sheet = workbook.create_sheet(name)
        for row in other_rows:
            sheet.append(row)
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


OFFER_CELLS = [
    OFFER_HEADER.split(","),
    [12, 1, "Café", "PERCENTAGE", 0.1, 1250.5, date(2027, 3, 14), datetime(2027, 4, 25, 18, 30), True],
]
