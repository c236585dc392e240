"""The page, in Chromium."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from shadowcheck import audit, compare
from shadowcheck.auditing.results import Curve
from shadowcheck.report.audit_data import audit_document
from shadowcheck.report.audit_page import audit_html, curve_figure, figures_html
from shadowcheck.report.audit_points import drawn_rows
from shadowcheck.report.gathered import as_entries, write_report
from tests.audit.cell_types import MARKUP, STRAY, cell_types
from tests.browser import open_page, swipe

GOOD, BAD = 0, 1
COLOURED, RINGS = 2, 3  # traces


def saved(html, path=Path("p.html")):
    path.write_text(html, encoding="utf-8")
    return path


def points_in(html):
    return json.loads(re.search(r'<script type="application/json">(\{"drawn".*?)</script>', html)[1])


def on_screen(page, number, Y):
    """Where the rows of Y should be on a map, from its axes alone."""
    unit = 1e6 * (Y - Y.min(axis=0)) / np.ptp(Y, axis=0).max()
    plot = page.locator(".maps .plot").nth(number)
    (left, right), (bottom, top) = plot.evaluate("plot => [plot.layout.xaxis.range, plot.layout.yaxis.range]")
    box = plot.locator(".nsewdrag").bounding_box()
    shares = (unit - [left, top]) / [right - left, bottom - top]
    return [box["x"], box["y"]] + shares * [box["width"], box["height"]]


def centres(elements):
    boxes = [element.bounding_box() for element in elements.all()]
    return np.array([[box["x"] + box["width"] / 2, box["y"] + box["height"] / 2] for box in boxes])


def trace(page, number, which):
    return page.locator(".maps .plot").nth(number).evaluate("(plot, which) => plot.data[which]", which)


def tip(page):
    return page.inner_text(".tip:visible").splitlines()


@pytest.fixture(scope="module")
def labelled_page(tmp_path_factory):
    return saved(audit_html(cell_types().audits), tmp_path_factory.mktemp("page") / "p.html")


class TestOnADesktop:
    @pytest.fixture(scope="class")
    @classmethod
    def opened(cls, labelled_page):
        with open_page(labelled_page) as page:
            yield page

    @pytest.fixture
    def page(self, opened):
        opened.evaluate("document.querySelector('.choice button').click()")
        opened.click("fieldset [value=group]")
        opened.evaluate("scrollTo(0, 0)")
        return opened

    def test_the_first_screen_has_the_answers_and_the_maps(self, page):
        cells = cell_types()
        answers = [answer.answer for result in cells.audits.values() for answer in result.answers]
        assert page.locator(".overview td").all_inner_texts() == answers
        assert cells.audits["bad"].answers[2].reason in page.inner_text("#answers-2")
        for plot in page.locator(".maps .plot").all():
            box = plot.bounding_box()
            assert box["y"] + box["height"] < page.viewport_size["height"]

    def test_labels_and_ids_stay_text(self, page):
        assert page.locator(".key button").all_inner_texts() == [MARKUP, "=B", "NK", "T"]
        assert MARKUP in page.locator(".names text").all_text_contents()
        assert MARKUP in page.inner_text(".groups")
        assert page.locator(".legendtext").all_text_contents() == ["good", "bad"]
        assert "<u>0" in page.locator(".findings").inner_text()
        assert page.locator("main b, main u").count() == 0

    def test_each_point_has_the_colour_of_its_label_or_its_reliability(self, page):
        cells, dots = cell_types(), page.locator(".maps .plot").first.locator(".point")
        colours = dots.evaluate_all("dots => dots.map(dot => getComputedStyle(dot).fill)")
        places = dots.evaluate_all("dots => dots.map(dot => dot.getBoundingClientRect().toJSON())")
        drawn = [[box["x"] + box["width"] / 2, box["y"] + box["height"] / 2] for box in places]
        rows = cdist(drawn, on_screen(page, GOOD, cells.maps["good"])).argmin(axis=1)
        key = page.locator(".key button").evaluate_all(
            "keys => keys.map(key => [key.textContent, getComputedStyle(key, '::before').color])"
        )
        assert set(zip(cells.labels[rows], colours, strict=True)) == set(map(tuple, key))

        page.click("fieldset [value=reliability]")
        shown = trace(page, BAD, COLOURED)["marker"]["color"]
        assert sorted(shown) == pytest.approx(sorted(100 * cells.audits["bad"].reliability), abs=0.5)
        assert page.is_visible(".scale")
        assert not page.is_visible(".key")

    def test_pointing_near_a_ring_names_its_row_and_shows_its_true_neighbours(self, page):
        cells = cell_types()
        places = on_screen(page, BAD, cells.maps["bad"])
        pointer = places[STRAY] + [4, 3]
        assert cdist([pointer], places).argmin() != STRAY
        page.mouse.move(*pointer)
        name, label, reliability, findings, neighbours = tip(page)
        assert (name, label, reliability) == ("<u>0", "T", "reliability 0%")
        assert "misplaced" in findings
        assert neighbours.endswith("10 \N{MULTIPLICATION SIGN} T")
        nearest = np.argsort(cdist(cells.X[[STRAY]], cells.X)[0])[1:11]
        for number, Y in enumerate(cells.maps.values()):
            marks = centres(page.locator(".links").nth(number).locator("circle"))
            assert marks == pytest.approx(on_screen(page, number, Y)[[*nearest, STRAY]], abs=1)
        page.mouse.move(0, 0)
        assert page.locator(".links circle, .tip:visible").count() == 0

    def test_choosing_a_finding_shows_its_groups_in_every_map(self, page):
        page.click("figcaption [value=merged]")
        assert "drawn on each other" in page.inner_text(".choice")
        for number in (GOOD, BAD):
            assert len(trace(page, number, COLOURED)["x"]) == 90 + 80
            assert set(page.locator(".names").nth(number).locator("text").all_text_contents()) == {"T", "=B"}
        page.click("figcaption [value=merged]")
        assert len(trace(page, BAD, COLOURED)["x"]) == 300

    def test_every_row_of_a_finding_can_be_listed_and_shown(self, page):
        cells, finding = cell_types(), page.locator(".finding[data-code=merged]")
        finding.locator("summary").click()
        page.wait_for_function("() => document.querySelector('[data-code=merged] textarea').value")
        listed = finding.locator("textarea").input_value().splitlines()
        assert sorted(listed) == sorted(f"{cells.ids[row]}\t{cells.labels[row]}" for row in range(170))

        page.click(".finding[data-code=misplaced] button")
        (misplaced,) = (each for each in cells.audits["bad"].findings if each.code == "misplaced")
        assert len(trace(page, GOOD, RINGS)["x"]) == len(misplaced.rows)
        assert 0 <= page.locator(".maps .plot").last.bounding_box()["y"] < 450

    def test_a_zoom_outlasts_a_change_of_colour_and_pointing_follows_it(self, page):
        Y, plot = cell_types().maps["bad"], page.locator(".maps .plot").last
        before = on_screen(page, BAD, Y)
        page.mouse.move(*before[STRAY] - 30)
        page.mouse.down()
        page.mouse.move(*before[STRAY] + 30, steps=3)
        page.mouse.up()
        page.wait_for_function("plot => !plot.layout.xaxis.autorange", arg=plot.element_handle())
        page.click("fieldset [value=reliability]")
        after = on_screen(page, BAD, Y)
        assert np.ptp(after) > 3 * np.ptp(before)
        page.mouse.move(*after[STRAY])
        assert tip(page)[0] == "<u>0"
        plot.evaluate("plot => Plotly.relayout(plot, {'xaxis.autorange': true, 'yaxis.autorange': true})")

    def test_the_wheel_over_a_map_scrolls_the_page(self, page):
        page.locator(".maps .plot").first.hover()
        page.mouse.wheel(0, 300)
        page.wait_for_function("scrollY > 250", timeout=20_000)

    def test_scores_are_grouped_explained_and_marked(self, page):
        assert page.locator(".family").all_inner_texts() == ["Neighbourhoods", "Distances", "Labels"]
        row = page.locator(".scores tr", has_text=re.compile(r"^stress"))
        assert "relative error of the distances" in row.inner_text()
        assert row.locator(".best").all_inner_texts() == [row.locator("td").first.inner_text()]
        assert "chance" not in page.inner_text(".scores thead")


def test_on_a_phone_the_page_fits_scrolls_and_answers_a_tap(labelled_page):
    with open_page(labelled_page, phone=True) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        plot = page.locator(".maps .plot").first
        assert plot.bounding_box()["y"] + plot.bounding_box()["height"] < 800
        spilt = "cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth + 1).length"
        assert page.locator(".overview th, .overview td").evaluate_all(spilt) == 0
        assert page.locator(".scores tr:has(td) td.first:not(.reference).cut").count() == 0
        page.touchscreen.tap(*on_screen(page, GOOD, cell_types().maps["good"])[-1])
        assert tip(page)[1] == MARKUP
        assert swipe(page, plot, up=150) > 100


def test_a_notebook_shows_the_answers_without_scripts_and_the_rest_in_a_frame(sheet):
    result = audit(sheet[0], 1e200 * sheet[1][:, 0])
    with open_page(saved('<meta charset="utf-8">' + result._repr_html_()), plots=False) as page:
        assert page.locator("td").all_inner_texts() == [answer.answer for answer in result.answers]
        frame = page.frame_locator("iframe")
        frame.locator("body[data-drawn]").wait_for()
        assert frame.locator("[value=reliability]").get_attribute("aria-pressed") == "true"
        assert frame.locator(".maps .trace").first.locator(".point").count() == 120


def test_failed_rules_come_before_all_else():
    audits = cell_types().audits
    document = audit_document(audits)
    rule = {"embedding": "bad", "detail": "", "subject": "stress", "causes": []}
    gate = [rule | {"rule": "kept-rule", "passed": True}, rule | {"rule": "broken-rule", "passed": False}]
    cause = {"code": "torn", "message": "the-cause", "advice": "", "groups": [], "row_count": 0}
    gate.append(rule | {"rule": "telling-rule", "passed": False, "causes": [cause]})
    html = audit_html(audits, document | {"gate": gate, "passed": False})
    assert html.index("telling-rule") < html.index("the-cause") < html.index("broken-rule")
    assert html.index("broken-rule") < html.index("kept-rule") < html.index('class="overview')


def test_thinning_keeps_the_scored_rows_and_the_worst_of_each_finding(sheet):
    result = audit(sheet[0], np.load("heaped.npy"))
    result = replace(result, reliability=np.where(np.arange(120) < 100, np.nan, 1))
    rows = set(drawn_rows([result], 40))
    assert len(rows) == 40
    assert rows >= set(range(100, 120))
    assert all(rows >= set(finding.rows[:2]) for finding in result.findings)


def test_a_thinned_map_still_knows_where_true_neighbours_lie():
    cells = cell_types()
    points = points_in(figures_html(cells.audits, 30))
    rows = np.array(points["rows"])
    assert points["drawn"] == len(points["neighbors"]) == 30
    for point, near in points["neighbors"].items():
        distances = cdist(cells.X[[rows[int(point)]]], cells.X)[0]
        assert rows[near].tolist() == np.argsort(distances)[1:11].tolist()


@pytest.mark.slow
def test_100_000_points_in_500_groups_are_all_drawn_and_answer_the_mouse():
    rng, labels = np.random.default_rng(0), np.arange(100_000) % 500
    flat = rng.uniform(0, 100, size=(500, 2))[labels] + rng.normal(size=(100_000, 2))
    flat[0] = 120
    path = saved(audit_html(compare(flat, {"map": flat}, labels=labels)))
    assert path.stat().st_size < 15e6
    with open_page(path) as page:
        assert page.evaluate("document.querySelector('.maps .plot').data[2].x.length") == 100_000
        assert page.locator(".groups tr:visible").count() < 20
        page.mouse.move(*on_screen(page, 0, flat)[0])
        assert tip(page)[:2] == ["row 0", "0"]


def test_the_names_of_maps_stay_text(sheet):
    html = audit_html(compare(sheet[0], {"<i>heap</i>": np.load("heaped.npy"), "good": sheet[1]}))
    assert "<i>heap" not in html
    assert r"\u003ci\u003eheap" not in html.partition("<h2>Distances")[2]  # plotly would draw it as markup
    assert "&lt;i&gt;heap" in html


def test_the_curve_keeps_small_sizes_beside_large_ones():
    result = replace(cell_types().audits["good"], curve=Curve(np.array([20, 999_998]), np.array([0.5, 0.1])))
    assert curve_figure({"map": result})["data"][0]["x"].tolist() == [20, 999_998]


def test_in_a_pytest_report_each_audit_has_its_own_controls():
    entries = [
        entry
        for name, result in cell_types().audits.items()
        for entry in as_entries([replace(result, name="map")], test=name, outcome="passed")
    ]
    write_report(entries, Path("p.html"), Path("p.json"))
    with open_page(Path("p.html")) as page:
        page.click(".finding[data-code=merged] button")
        assert [len(trace(page, number, COLOURED)["x"]) for number in (0, 1)] == [90 + 80, 300]
