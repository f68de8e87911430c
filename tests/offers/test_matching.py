import pytest

from apps.base import sql
from apps.offers.matching import match_merchant_names, suggest_prefix
from apps.offers.models import Alias, Merchant
from tests.support.data import CUSTOMERS_CSV, MERCHANTS_CSV
from tests.support.loading import assert_run_succeeded, get_problem_messages, read_export_rows

load_sql = sql.create_sql_loader("apps.offers")

pytestmark = pytest.mark.usefixtures("clean_stores")


def create_merchants(*entries):
    """Create one merchant per (source, text), with ids from 1. The source is NAME or an alias's match type."""
    for merchant_id, (source, text) in enumerate(entries, 1):
        name = text if source == "NAME" else f"Merchant {merchant_id}"
        merchant = Merchant.objects.create(pk=merchant_id, business_name=name, mcc_code="5814")
        if source != "NAME":
            Alias.objects.create(merchant=merchant, alias=text, match_type=source)


@pytest.mark.parametrize("source", ["NAME", "EXACT"])
@pytest.mark.parametrize(
    ("stored", "submitted"),
    [
        ("PAYLINK INST XFER", "PAYLINK      INST XFER"),
        ("PAYLINK      INST XFER", "paylink inst xfer"),
        ("PAYLINK\u00a0INST", "PAYLINK \t\u2003INST"),
        ("Joe’s  Bar", "JOE'S BAR"),
        ("330", "330.0"),
        ("330.0", "330"),
    ],
)
def test_match_merchant_names_returns_merchant_for_equivalent_spelling(source, stored, submitted):
    create_merchants((source, stored))

    assert match_merchant_names([submitted]) == {submitted: [1]}


@pytest.mark.parametrize(
    ("source", "stored", "submitted"),
    [
        ("EXACT", "SQ *TIP", "SQ *TIP 1"),
        ("EXACT", "330", "330.5"),
        ("EXACT", "330", "0330"),
        ("NAME", "Café", "Cafe"),
        ("NAME", "A B", "AB"),
        ("PREFIX", "SQ %", "SQ TIP"),
        ("PREFIX", "S_ TIP", "SQ TIP"),
        ("PREFIX", "SQ *", "SQ TIP"),
        ("PREFIX", "TIP", "SQ TIP"),
    ],
)
def test_match_merchant_names_returns_nothing_for_other_text(source, stored, submitted):
    create_merchants((source, stored))

    assert match_merchant_names([submitted]) == {}


@pytest.mark.parametrize(
    ("submitted", "entries", "expected_ids"),
    [
        ("sq  *tip bistro 0421 LONDON", [("PREFIX", "SQ *TIP"), ("PREFIX", "SQ *TIP BISTRO")], [2]),
        ("100% A_B\\ 7", [("PREFIX", "100% A_B\\")], [1]),
        ("TIP  BISTRO", [("PREFIX", "TIP  BISTRO"), ("EXACT", "TIP BISTRO")], [2]),
        ("TIP BISTRO", [("PREFIX", "TIP BISTRO"), ("NAME", "Tip Bistro")], [2]),
        ("Twin", [("PREFIX", "Tw"), ("NAME", "Twin"), ("NAME", "Twin")], [2, 3]),
        ("Cafe", [("NAME", "Cafe"), ("EXACT", "CAFE")], [2]),
        ("Cafe", [("NAME", "CAFE"), ("NAME", "Cafe")], [2]),
        ("Joe's", [("EXACT", "Joe’s"), ("NAME", "JOE'S")], [2]),
        ("Joe's Bar", [("EXACT", "Joe’s  Bar"), ("EXACT", "Joe’s Bar")], [2]),
        ("A  B", [("EXACT", "A B"), ("EXACT", "A  B")], [2]),
        ("330.0", [("EXACT", "330"), ("EXACT", "330.0")], [2]),
    ],
)
def test_match_merchant_names_returns_best_ranked_merchants(submitted, entries, expected_ids):
    create_merchants(*entries)

    assert match_merchant_names([submitted]) == {submitted: expected_ids}


def test_match_merchants_by_name_returns_plan_without_table_scan():
    merchants = Merchant.objects.bulk_create(Merchant(business_name=f"M {n}", mcc_code="5814") for n in range(300))
    Alias.objects.bulk_create(
        Alias(merchant=merchant, alias=f"{match_type} {merchant.pk}", match_type=match_type)
        for merchant in merchants
        for match_type in ("EXACT", "PREFIX")
    )
    query = load_sql("match_merchants_by_name").format(names="SELECT 'M 1'")

    plan = str(sql.fetch_all(f"EXPLAIN {query}"))

    assert "Seq Scan" not in plan
    assert plan.count("Index Cond: (lower(normalize_merchant_name") == 3


@pytest.mark.parametrize(
    ("descriptor", "expected_prefix"),
    [
        ("SQ *TIP BISTRO 0421 LONDON", "SQ *TIP BISTRO"),
        ("WALMART   #12", "WALMART"),
        ("7-ELEVEN 3301", "7-ELEVEN"),
        ("TIP BISTRO LONDON", "TIP BISTRO"),
        ("SQ *BISTRO", "SQ *BISTRO"),
        ("330", "330"),
    ],
)
def test_suggest_prefix_returns_words_before_branch(descriptor, expected_prefix):
    assert suggest_prefix(descriptor) == expected_prefix


def test_post_alias_returns_match_type(api_client):
    create_merchants(("NAME", "Cafe"))

    default_alias = api_client.post("aliases", {"merchantId": 1, "alias": "A"})
    prefix_alias = api_client.post("aliases", {"merchantId": 1, "alias": "B", "matchType": "PREFIX"})
    error = api_client.post("aliases", {"merchantId": 1, "alias": "C", "matchType": "REGEX"}, expected_status=400)

    assert default_alias["matchType"] == "EXACT"
    assert prefix_alias["matchType"] == "PREFIX"
    assert "matchType" in error["message"]


def test_load_returns_rows_matched_by_loaded_aliases(api_client, load_files):
    run = load_files(
        merchants=MERCHANTS_CSV,
        customers=CUSTOMERS_CSV,
        aliases="merchantId,alias,matchType\n1,SQ *TIP,prefix\n2,330,\n",
        offers="businessName,rewardType,rewardValue,startDate\nSQ   *TIP 7,FLAT,5,2020-01-01\n",
        transactions="transactionId,customerId,businessName,amount,occurredAt\n"
        "A,1,SQ *TIP 0421,9,2026-01-01\nB,1,330.0,9,2026-01-01\n",
    )

    assert_run_succeeded(run)
    assert api_client.get("offers/1")["merchantId"] == 1
    assert [row["merchantId"] for row in api_client.get("transactions")["results"]] == [1, 2]
    assert [row["matchType"] for row in read_export_rows("aliases")] == ["PREFIX", "EXACT"]


def test_load_without_match_type_column_keeps_match_type(load_files):
    create_merchants(("PREFIX", "SQ *TIP"))

    assert_run_succeeded(load_files(aliases="merchantId,alias\n1,SQ *TIP\n1,OTHER\n"))

    assert [row["matchType"] for row in read_export_rows("aliases")] == ["PREFIX", "EXACT"]


@pytest.mark.parametrize("dry_run", [False, True])
def test_load_rejects_duplicate_alias_with_other_match_type(load_files, dry_run):
    run = load_files(
        merchants=MERCHANTS_CSV,
        aliases="merchantId,alias,matchType\n1,SQ *TIP,EXACT\n1,SQ *TIP,PREFIX\n1,OTHER,EXACT\n1,OTHER,\n",
        dry_run=dry_run,
    )

    assert get_problem_messages(run) == [
        "aliases.csv, line 3: Line 2 has the same alias, but other values. Keep one of them."
    ]


def test_preview_reports_changed_match_type(load_files):
    create_merchants(("EXACT", "SQ *TIP"))

    run = load_files(aliases="merchantId,alias,matchType\n1,SQ *TIP,PREFIX\n", dry_run=True)

    [changed_row] = assert_run_succeeded(run)["aliases"]["sample"]["changed"]
    assert changed_row["differences"] == [{"label": "Match type", "before": "Exact", "after": "Prefix"}]
