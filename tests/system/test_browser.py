"""The admin in a real browser."""

import re

from playwright.sync_api import expect

from tests.support.browser import open_admin_page
from tests.support.data import MERCHANTS_CSV, SAMPLE_FILES, THIRD_PARTY_OFFERS_CSV
from tests.support.installation import upload_and_wait

expect.set_options(timeout=30_000)


def choose_files(page, **files):
    for file_type, text in files.items():
        page.set_input_files(
            f"input[name={file_type}]", {"name": f"{file_type}.csv", "mimeType": "text/csv", "buffer": text.encode()}
        )


def test_upload_preview_confirm_and_comparison_pages_show_results(live_installation, browser):
    with open_admin_page(browser, live_installation) as page:
        page.get_by_role("link", name="Load your merchants").click()
        choose_files(page, merchants="businessName,mccCode\nCafe,none\n")
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("#problems")).to_contain_text('"none" is not an MCC')

        page.get_by_role("link", name="Load files").click()
        choose_files(page, **SAMPLE_FILES)
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("#impact")).to_contain_text("3 customers would gain an offer")
        assert live_installation.api.get("offers").json()["results"] == []
        page.get_by_role("button", name="Confirm and load").click()
        expect(page.locator("#report")).to_contain_text("What was loaded")
        expect(page.locator(".step[data-status=SUCCEEDED]")).to_have_count(4)

        page.get_by_role("link", name="Try a lookup").click()
        expect(page.locator("#result")).to_contain_text("the two responses match")

        page.get_by_role("link", name="Latency").click()
        page.fill("[name=lookups]", "200")
        page.get_by_role("button", name="Run the comparison").click()
        expect(page.locator("#result")).to_contain_text("0 mismatches")
        page.wait_for_function("Object.keys(Chart.instances).length === 2")
        percentages = page.evaluate(
            "Object.values(Chart.instances).flatMap(chart => chart.data.datasets.map(set => set.data))"
        )
        assert [round(sum(series)) for series in percentages] == [100] * 4


def test_load_of_generated_files_shows_progress_and_report(live_installation, browser):
    with open_admin_page(browser, live_installation) as page:
        page.get_by_role("link", name="Generate mock files").first.click()
        page.get_by_role("button", name="Generate").click()
        page.get_by_role("button", name="Load these files").click()
        expect(page.locator("#progress[data-status=RUNNING] .step[data-status=RUNNING]")).to_be_visible()
        expect(page.locator("#report")).to_contain_text("100,000", timeout=120_000)


def test_api_docs_page_lists_endpoints(live_installation, browser):
    with open_admin_page(browser, live_installation) as page:
        page.goto("/api/docs")
        expect(page.locator("[data-path='/api/v1/evaluations/batch']")).to_be_visible()


def download_file(page, link_name):
    with page.expect_download() as download_info:
        page.get_by_role("link", name=link_name).click()
    return download_info.value.path().read_text(encoding="utf-8-sig")


def test_third_party_file_is_mapped_previewed_loaded_and_exported(live_installation, browser):
    upload_and_wait(live_installation, merchants=MERCHANTS_CSV)
    with open_admin_page(browser, live_installation) as page:
        page.goto("/admin/load/")
        choose_files(page, offers=THIRD_PARTY_OFFERS_CSV)
        page.get_by_role("button", name="Preview").click()
        page.get_by_role("link", name="Map the columns of offers.csv").click()
        columns = {
            "title": "Code",
            "merchant_id": "=",
            "reward_type": "Value Type",
            "reward_value": "Value",
            "start_date": "Start",
            "status": "",
        }
        for field, column in columns.items():
            with page.expect_response(lambda response: response.request.method == "POST"):
                page.select_option(f"select[name={field}]", column)
            expect(page.locator(".htmx-request, .htmx-swapping, .htmx-settling")).to_have_count(0)
        page.fill("[name=merchant_id-value]", "1")
        page.get_by_label('"fixed_amount" is').select_option("FLAT")
        page.check("[name=reward_value-negated]")
        page.fill("[name=name]", "Shop discounts")
        page.get_by_role("button", name="Save and preview").click()

        expect(page.locator("#problems")).to_contain_text("This cell needs a value")
        page.get_by_label("Skip rows with problems").check()
        page.get_by_role("button", name="Preview again").click()
        assert download_file(page, "Download the skipped rows").splitlines()[1:] == ["Subtotal,-15.0,,,"]
        page.get_by_role("button", name="Confirm and load").click()
        expect(page.locator("#report")).to_contain_text("What was loaded")

        page.goto("/admin/offers/offer/?reward_type__exact=FLAT")
        exported = download_file(page, "Export as CSV")
        assert [line.split(",")[3:6] for line in exported.splitlines()[1:]] == [["FIVE", "FLAT", "5.00"]]
        assert upload_and_wait(live_installation, offers=exported)["report"]["files"]["offers"]["unchanged"] == 1


def test_rule_editor_shows_match_count_before_save(live_installation, browser):
    upload_and_wait(live_installation, **SAMPLE_FILES)
    with open_admin_page(browser, live_installation) as page:
        page.goto("/admin/offers/audience/add/")
        expect(page.locator("#content")).to_contain_text("age (number)")
        for rule, expected_text in [("age >= 20", "2 of 3 customers"), ("teir = 'gold'", "Did you mean tier?")]:
            page.fill("[name=rule]", rule)
            expect(page.locator("#matches")).to_contain_text(expected_text)


def test_offer_changelist_filters_pauses_and_confirms_deletion(live_installation, browser):
    upload_and_wait(live_installation, **SAMPLE_FILES)
    with open_admin_page(browser, live_installation) as page:
        page.goto("/admin/offers/offer/?state=live")
        page.locator(".filter-open-button").click()
        page.select_option("select[name=reward_type__exact]", "FLAT", force=True)
        page.get_by_role("button", name="Apply Filters").click()
        page.wait_for_url(re.compile("state=live.*FLAT"))
        expect(page.locator("#result_list tbody tr")).to_have_count(1)
        page.goto("/admin/offers/offer/?reward_type__exact=FLAT")
        for action, button in [("pause", None), ("delete_selected", "No, take me back")]:
            page.check("#action-toggle")
            page.select_option("select[name=action]", action)
            page.locator("button[name=index]").click()
            if button:
                page.get_by_text(button).click()
            expect(page.locator("#result_list")).to_contain_text("Paused")
        offers = live_installation.api.get("offers").json()["results"]
        assert [offer["status"] for offer in offers] == ["ACTIVE", "PAUSED"]
        page.goto("/admin/offers/offer/1/delete/")
        expect(page.locator("#content")).to_contain_text("Are you sure")


def test_pages_do_not_overflow_narrow_viewport(live_installation, browser):
    upload_and_wait(live_installation, **SAMPLE_FILES)
    with open_admin_page(browser, live_installation, viewport={"width": 390, "height": 800}) as page:
        for path in ["", "load/", "offers/offer/", "offers/customer/1/change/", "auth/user/1/change/"]:
            page.goto(f"/admin/{path}")
            assert page.evaluate("document.documentElement.scrollWidth") == 390, path
