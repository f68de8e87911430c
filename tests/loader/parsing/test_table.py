import pytest

from tests.loader.parsing.utils import parse_file
from tests.support.data import OFFER_TERM_COLUMNS, PAST_DATETIME


@pytest.mark.parametrize(
    ("file_type", "content", "expected_message"),
    [
        ("offers", f"merchantId,{OFFER_TERM_COLUMNS}\n1,FLAT,,{PAST_DATETIME}", "rewardValue: This cell needs a value"),
        ("offers", f"merchantId,{OFFER_TERM_COLUMNS}\n1,BOGO,1,{PAST_DATETIME}", "not PERCENTAGE or FLAT"),
        ("offers", f"merchantId,{OFFER_TERM_COLUMNS},max_capp\n1,FLAT,1,{PAST_DATETIME},5", "Did you mean maxCap"),
        ("offers", "merchantId,rewardType,startDate\n1,FLAT,2027-01-01", "needs the column rewardValue"),
        ("offers", "a,b\n1,2", "No row names the columns of offers"),
        ("merchants", "id,businessName,mccCode\n1,X,5814", "Did you mean merchantId or externalId"),
        ("merchants", "businessName,mccCode\nX,58140", "four digits"),
        ("merchants", "businessName,mccCode,MCC\nX,1,2", "in the file twice"),
        ("merchants", "", "The file is empty"),
        ("customers", "customerId\nC-1", "externalId column"),
    ],
)
def test_read_reports_invalid_header_or_cell(file_type, content, expected_message):
    [problem] = parse_file(file_type, content).problems

    assert expected_message in problem
