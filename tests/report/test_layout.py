import pytest
from playwright.sync_api import sync_playwright

from leafly_crawler.errors import InputError
from leafly_crawler.publish.report.page import write_report
from leafly_crawler.spiders.browser.chromium import find_chromium
from tests.report.support import finished_run, store
from tests.summaries.support import random_products

MEASURE = """() => {
    document.querySelectorAll("details").forEach(table => table.open = true);
    const parts = [...document.querySelectorAll("svg, svg text:first-of-type")];
    const heights = parts.map(part => part.getBoundingClientRect().height);
    return [document.documentElement.scrollWidth, Math.min(...heights)];
}"""


def test_the_page_fits_a_phone_and_a_desktop_and_fetches_nothing(tmp_path):
    try:
        chromium = find_chromium()
    except InputError:
        pytest.skip("no Chromium is installed")
    stores = [store("s0", "failed", name="W" * 200, city="W" * 200, latitude=36.0, longitude=-115.0)]
    url = write_report(finished_run(tmp_path, random_products(300), stores, warnings=["W" * 200])).as_uri()
    with sync_playwright() as playwright:
        page, requests = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        for width in 360, 1280:
            page.set_viewport_size({"width": width, "height": 800})
            page_width, smallest = page.evaluate(MEASURE)
            assert page_width <= width
            assert smallest >= 10
    assert requests == [url]
