"""Chromium, driven through Playwright."""

import contextlib
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@contextlib.contextmanager
def launch_browser():
    """Yield a headless Chromium, or skip the test if none is installed."""
    executable_names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    executable = next(filter(None, map(shutil.which, executable_names)), None)
    if not executable:
        pytest.skip("Chromium is not on the PATH, and CHROMIUM does not name it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=CHROMIUM_ARGUMENTS)


@contextlib.contextmanager
def open_admin_page(browser, installation, **page_options):
    """Yield a logged-in admin page, and fail on any script error, HTTP error or request to another host."""
    errors = []

    def check_request(request):
        if not request.url.startswith((installation.url, "data:", "blob:")):
            errors.append(request.url)

    def check_response(response):
        if response.status >= 400:
            errors.append(f"{response.status} {response.url}")

    with browser.new_page(base_url=installation.url, **page_options) as page:
        page.on("pageerror", lambda error: errors.append(f"{page.url}: {error}"))
        page.on("request", check_request)
        page.on("response", check_response)
        page.goto("/")
        page.fill("[name=username]", "admin")
        page.fill("[name=password]", installation.password)
        page.get_by_role("button", name="Log in").click()
        page.wait_for_url("**/admin/")
        yield page
    assert errors == []
