from apps.dashboard.services import delete_business_data
from apps.loader.exports import render_template_file
from apps.loader.file_types import FILE_TYPES
from tests.support.data import SAMPLE_FILES
from tests.support.loading import assert_run_succeeded, export_csv, get_change_counts

FORMULA_LIKE_TEXTS = ["=SUM(A1)", "'=x", "-5", "+1 555", '@a "b", c\r\nd', "'quoted", "Zoë\t☕", '="007"']
RESERVED_TEXTS = ["SUM", "'SUM", "Total", "- Total", "#N/A", "NaN", "'NaN", "1.23457E+15", "12.0", "TRUE", "a\x1bb"]


def create_edge_case_records(api_client):
    api_client.post("audiences", {"name": "Gold", "rule": "tier = 'gold'"})
    api_client.post("customers", {"attributes": {"gap": "NaN"}})
    api_client.post("customers", {"attributes": {"gap": "5"}})
    for text in FORMULA_LIKE_TEXTS + RESERVED_TEXTS:
        merchant = api_client.post("merchants", {"businessName": text, "mccCode": "0742", "externalId": text})
        api_client.post("aliases", {"merchantId": merchant["merchantId"], "alias": text})
        api_client.post(
            "customers", {"name": text, "walletBalance": -1.5, "attributes": {"note": text, "score": 1.125}}
        )
    api_client.create_offer(
        audience="assigned", usesPerCustomer=None, stackable=True, budget=9, endDate="2030-01-01T01:02:03.000456Z"
    )
    api_client.post("assignments", {"customerId": 1, "offerId": 3, "startDate": "2021-01-01"})
    api_client.post_refund(api_client.post_purchase(100)["transactionId"], 30)
    api_client.post_refund(api_client.post_purchase(1, "Total")["transactionId"], 1, "7.0")
    api_client.post_purchase(50, customerId=2, historyOnly=True)
    api_client.post_purchase(50, customerId=None, customerExternalId="gone", merchantId=None, businessName="=Nowhere")


def test_export_round_trips_in_same_and_empty_installation(api_client, load_files):
    assert_run_succeeded(load_files(**SAMPLE_FILES))
    create_edge_case_records(api_client)

    exports = {file_type: export_csv(file_type) for file_type in FILE_TYPES}

    assert "'=SUM(A1)" in exports["merchants"]
    assert ",=" not in exports["merchants"]
    assert ",=" not in exports["customers"]
    assert get_change_counts(load_files(**exports)) == dict.fromkeys(FILE_TYPES, (0, 0))

    delete_business_data()
    assert_run_succeeded(load_files(**exports))

    assert {file_type: export_csv(file_type) for file_type in FILE_TYPES} == exports


def test_load_of_all_template_files_creates_one_row_each(load_files):
    templates = {name: "".join(render_template_file(file_type)) for name, file_type in FILE_TYPES.items()}

    assert get_change_counts(load_files(**templates)) == dict.fromkeys(FILE_TYPES, (1, 0))
