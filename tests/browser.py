"""Opening a generated page in headless Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--enable-unsafe-swiftshader",  # WebGL without a graphics card
]


@contextmanager
def open_page(path, *, plots=True):
    """The page, once its plots are drawn. A script error or a request for any other file fails the test."""
    playwright = pytest.importorskip("playwright.sync_api")
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("Chromium is not on PATH; install it or set CHROMIUM")
    address = path.resolve().as_uri()
    errors, requests = [], []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=FLAGS)
        page = browser.new_page(viewport={"width": 1200, "height": 900}, offline=True)
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        if plots:
            page.wait_for_selector("body[data-drawn]")
        yield page
        browser.close()
    assert errors == []
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [address]
