"""The Unmatched pages in a real browser."""

from playwright.sync_api import expect

from tests.support.browser import open_admin_page
from tests.support.data import SAMPLE_FILES
from tests.support.installation import upload_and_wait

TRANSACTIONS_CSV = (
    "transactionId,customerId,businessName,amount,occurredAt\n"
    "A,1,SQ *TIP BISTRO 0421 LONDON,100,2026-01-01\nB,2,SQ *TIP CAFE 7,100,2026-01-01\n"
)


def test_prefix_alias_form_returns_report_of_matched_purchases(live_installation, browser):
    upload_and_wait(live_installation, **SAMPLE_FILES, transactions=TRANSACTIONS_CSV)
    with open_admin_page(browser, live_installation) as page:
        page.goto("/admin/unmatched/")
        page.get_by_role("link", name="SQ *TIP BISTRO 0421 LONDON").click()
        page.locator(".select2-selection").click()
        page.get_by_role("option", name="Corner Cafe").click()
        page.fill("[name=alias_prefix]", "SQ *TIP")
        expect(page.locator("#coverage")).to_contain_text("It covers 2 ", timeout=30_000)

        page.get_by_role("button", name="Save and match again").click()

        expect(page.locator("#report")).to_contain_text("Paid in 2 rewards20.00", timeout=30_000)
