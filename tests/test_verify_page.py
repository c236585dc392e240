"""The report in a real browser."""

import numpy as np
import plotly.express as px
import pytest

from shadowcheck.claims import Figure, Section, Study, corrects
from shadowcheck.report.verify_reports import html
from shadowcheck.studies import tesseract
from tests.browser import CAMERA_AT_REST, DESKTOP, PHONE, open_page

SCENE = "document.querySelector('.film .plot')._fullLayout.scene._scene"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    figure = Figure(
        "An author's plots",
        [{"data": [{"type": "heatmap", "z": np.eye(3)}]}, px.scatter(x=[0, 1], y=[1, 0])],
        place="key",
    )
    kinds = Section("Kinds", "", [corrects("slip", "A slip.", "Its correction.", True, 1), figure])
    path = tmp_path_factory.mktemp("report") / "report.html"
    study = Study("tesseract", tesseract.ARTICLE, [tesseract.turning.six_planes(), kinds])
    path.write_text(html([study]), encoding="utf-8")
    with open_page(path) as opened:
        yield opened


def drawn_lengths(page):
    """The length of an edge along x, y, z and w, as the parallel picture now draws it."""
    strokes = (
        page.locator(".film .plot")
        .nth(1)
        .evaluate(
            "plot => plot._fullData.slice(0, 4).map(line => [line.x, line.y, line.z].map(axis => axis[1] - "
            "axis[0]))"
        )
    )
    return np.linalg.norm(strokes, axis=1)


@pytest.mark.parametrize(
    ("plane", "lengths"), [("wx", [1, 2, 2, 3**0.5]), ("wz", [2, 2, 1, 3**0.5]), ("xy", [2, 2, 2, 0])]
)
def test_the_menu_and_slider_choose_the_rotation(page, plane, lengths):
    page.get_by_label("Frame").fill("12")
    page.get_by_label("Plane").select_option(plane)
    assert page.locator(".film output").inner_text() == "60°"
    assert drawn_lengths(page) == pytest.approx(lengths, abs=2e-3)


def test_play_turns_the_tesseract_until_paused(page):
    page.get_by_label("Plane").select_option("wx")
    page.get_by_label("Frame").fill("0")
    page.get_by_role("button", name="Play").click()
    page.wait_for_function("document.querySelector('.film input').valueAsNumber > 1")
    page.get_by_role("button", name="Pause").click()
    angle = np.radians(5 * int(page.get_by_label("Frame").input_value()))
    page.wait_for_timeout(400)
    assert drawn_lengths(page) == pytest.approx(2 * np.abs([np.cos(angle), 1, 1, np.sin(angle)]), abs=2e-3)


def test_dragging_moves_the_camera_and_the_next_frame_leaves_it_there(page):
    def eye():
        return np.array(list(page.evaluate(f"{SCENE}.getCamera().eye").values()))

    plot = page.locator(".film .plot").first
    page.get_by_label("Frame").fill("1")
    page.wait_for_function(CAMERA_AT_REST, arg=plot.element_handle())
    before = eye()
    plot.hover(position={"x": 200, "y": 200})
    page.mouse.down()
    plot.hover(position={"x": 320, "y": 230})
    page.mouse.up()
    page.wait_for_timeout(400)
    dragged = eye()
    page.get_by_label("Frame").fill("30")
    page.wait_for_timeout(400)
    assert np.linalg.norm(dragged - before) > 0.3
    assert eye() == pytest.approx(dragged, abs=0.05)


def test_a_choice_in_the_legend_outlasts_the_frame(page):
    plot = page.locator(".film .plot").first
    plot.locator(".legendtoggle").first.click()
    page.wait_for_function("document.querySelector('.film .plot').data[0].visible == 'legendonly'")
    page.get_by_label("Frame").fill("7")
    page.wait_for_function("document.querySelector('.film output').value == '35°'")
    assert plot.evaluate("plot => plot.data.map(trace => trace.visible)")[:2] == ["legendonly", True]


def test_plotlys_own_figures_are_drawn(page):
    figure = page.locator("#tesseract-key-1")
    assert [figure.locator(shape).count() for shape in (".hm image", ".scatterlayer .point")] == [1, 2]


def test_it_opens_with_a_picture_and_the_lesson_and_ends_with_the_ledger(page):
    parts = [".film", ".front .lesson", "#tesseract-key-1", "#exceptions", "#ledger", ".claims"]
    tops = [page.locator(part).first.bounding_box()["y"] for part in parts]
    assert tops == sorted(tops)
    page.locator("#exceptions a").click()
    assert "Its correction." in page.inner_text(":target")


def test_on_a_phone_only_a_table_scrolls_sideways(page):
    page.set_viewport_size(PHONE["viewport"])
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
    page.wait_for_selector(".scroll[data-more]")
    page.set_viewport_size(DESKTOP["viewport"])
    page.wait_for_function("!document.querySelector('.scroll[data-more]')")


def test_no_table_is_cut_off(page):
    hidden = page.locator(".scroll").evaluate_all("boxes => boxes.map(b => b.scrollWidth - b.clientWidth)")
    assert set(hidden) == {0}
