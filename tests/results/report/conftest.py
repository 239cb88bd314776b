import shutil

import pytest
from playwright.sync_api import sync_playwright

from cdecr.results.report.page import write_report


@pytest.fixture(scope="module")
def browser_context():
    chromium_path = shutil.which("chromium")
    if chromium_path is None:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path, args=["--disable-gpu", "--disable-quic"])
        yield browser.new_context(offline=True, timezone_id="America/Los_Angeles")


@pytest.fixture
def open_report(browser_context, tmp_path):
    """Yield a function that opens a result's report. The test fails if the page logs an error or sends a request."""
    page = browser_context.new_page()
    errors = []
    report_urls = set()

    def record_console_error(message):
        if message.type == "error":
            errors.append(message.text)

    def record_external_request(request):
        if request.url.partition("#")[0] not in report_urls:
            errors.append(request.url)

    def open_page(result, route="", width=1400, file_name="report.html"):
        path = tmp_path / file_name
        if path.exists():
            page.goto("about:blank")  # a navigation to the same file would only change the hash
        report_urls.add(path.as_uri())
        write_report(result, path)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri() + route)
        return page

    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", record_console_error)
    page.on("request", record_external_request)
    yield open_page
    page.close()
    assert errors == []
