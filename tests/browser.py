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
# After each redraw plotly glides a 3-D camera upright for half a second, and meanwhile ignores a drag.
CAMERA_AT_REST = "plot => plot._fullLayout.scene._scene.camera.view.lastT() < performance.now()"
DESKTOP = {"viewport": {"width": 1200, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}


@contextmanager
def open_page(path, *, plots=True, phone=False):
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
        page = browser.new_page(offline=True, **(PHONE if phone else DESKTOP))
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


def swipe(page, element, *, right=0, up=0):
    """Draw a finger across a phone's screen, from the middle of `element`. Gives how far the page moved."""
    element.evaluate("element => element.scrollIntoView({block: 'center'})")
    box, screen = element.bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    before = page.evaluate("scrollY")
    for step in range(9):
        finger = {"x": x + right * step / 8, "y": y - up * step / 8}
        kind = "touchMove" if step else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
        page.wait_for_timeout(20)
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_timeout(300)
    return page.evaluate("scrollY") - before
