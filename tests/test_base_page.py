"""What every page gets from base.html, in Chromium at desktop and phone widths."""

import pytest

from shadowcheck.report.page import _TEMPLATES
from tests.browser import CAMERA_AT_REST, open_page, swipe

PAGE = """{% extends "base.html" %}{% block body %}
<a href="#end">first</a>
{% for columns in (2, 30) %}<div class="scroll" id="columns-{{ columns }}"><table><tr>
{% for _ in range(columns) %}<td>123456</td>{% endfor %}</tr></table></div>{% endfor %}
{% for figure in figures %}{{ plot(figure) }}{% endfor %}
<p style="height: 3000px"><a id="end" href="#end">last</a></p>
{% endblock %}"""
POINTS = {"x": [0, 1, 2], "y": [0, 1, 2], "name": "series", "text": ["a", "middle", "c"]}
FIGURES = [
    {"data": [{"type": "scatter", **POINTS}], "layout": {"showlegend": True, "title": {"text": "Flat"}}},
    {"data": [{"type": "scatter3d", "z": [0, 1, 0], **POINTS}], "layout": {"title": {"text": "Solid"}}},
]
EYE = "plot => plot._fullLayout.scene._scene.getCamera().eye.x"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "page.html"
    path.write_text(_TEMPLATES.from_string(PAGE).render(figures=FIGURES), encoding="utf-8")
    return path


class TestDesktop:
    @pytest.fixture(scope="class")
    @classmethod
    def page(cls, path):
        with open_page(path) as page:
            yield page

    def test_no_button_uploads_the_figure(self, page):
        titles = page.locator(".modebar-btn").evaluate_all("all => all.map(button => button.dataset.title)")
        verbs = {title.split()[0] for title in titles}
        assert verbs == {"Zoom", "Pan", "Reset", "Download", "Turntable"}

    def test_the_toolbars_are_not_tab_stops(self, page):
        page.mouse.move(0, 0)
        page.get_by_text("first").focus()
        for _ in range(2):  # the wide table takes one, so that keys can scroll it
            page.keyboard.press("Tab")
        assert page.evaluate("document.activeElement.id") == "end"

    @pytest.mark.parametrize("place", [0, 1])
    def test_the_wheel_scrolls_the_page_over_a_plot(self, page, place):
        plot = page.locator(".plot").nth(place)
        plot.hover()
        assert plot.locator(".modebar").is_visible()
        before = page.evaluate("scrollY")
        page.mouse.wheel(0, 120)
        page.wait_for_function(f"scrollY > {before} + 100")


class TestPhone:
    @pytest.fixture(scope="class")
    @classmethod
    def page(cls, path):
        with open_page(path, phone=True) as page:
            yield page

    def test_a_tap_reaches_the_legend_and_brings_up_no_toolbar(self, page):
        plot = page.locator(".plot").first
        plot.locator(".legendtoggle").tap()
        page.wait_for_function("document.querySelector('.plot').data[0].visible == 'legendonly'")
        assert not plot.locator(".modebar").is_visible()

    @pytest.mark.parametrize("place", [0, 1])
    def test_a_swipe_scrolls_the_page_over_a_plot(self, page, place):
        assert swipe(page, page.locator(".plot").nth(place), up=120) > 60

    def test_a_sideways_swipe_turns_a_solid(self, page):
        plot = page.locator(".plot").last
        page.wait_for_function(CAMERA_AT_REST, arg=plot.element_handle())
        before = plot.evaluate(EYE)
        swipe(page, plot, right=120)
        assert abs(plot.evaluate(EYE) - before) > 0.1

    def test_a_wide_table_says_so_and_shows_no_part_of_a_number(self, page):
        assert page.locator("#columns-2").get_attribute("data-more") is None
        box = page.locator("#columns-30")
        sharp_and_cut = """box => [...box.querySelectorAll("td")].filter(cell => {
            const text = document.createRange();
            text.selectNodeContents(cell);
            const {left, right} = text.getBoundingClientRect(), edge = box.getBoundingClientRect();
            const cut = [edge.left, edge.right].some(x => left < x && x < right);
            return cut && getComputedStyle(cell).filter == "none";
        }).length"""
        for left, sign in [(0, "more columns →"), (333, "← more columns →"), (9999, "← more columns")]:
            box.evaluate("(box, left) => { box.scrollLeft = left }", left)
            page.wait_for_selector(f"#columns-30[data-more='{sign}']")
            assert box.evaluate(sharp_and_cut) == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 390
