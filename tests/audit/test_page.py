"""The page, in Chromium."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import shadowcheck as sc
from shadowcheck.report.audit_figures import drawn_rows
from shadowcheck.report.audit_page import audit_html
from tests.browser import open_page

MARKUP = "</script><b>%{x}</b> &amp;"
RINGS = "element => element.data.filter(t => t.name == 'collapsed').map(t => [t.visible, t.x.length])[0]"


def hover(page, trace, point):
    """The label that appears with the mouse on a point of the first map."""
    plot = page.locator(".maps .plot").first
    plot.scroll_into_view_if_needed()
    x, y = plot.evaluate(
        """(plot, [trace, i]) => {
            const {xaxis, yaxis} = plot._fullLayout, {x, y} = plot.data[trace];
            const box = plot.getBoundingClientRect();
            return [box.x + xaxis._offset + xaxis.l2p(x[i]), box.y + yaxis._offset + yaxis.l2p(y[i])];
        }""",
        [trace, point],
    )
    page.mouse.move(x, y)
    page.wait_for_selector(".hovertext")
    return page.locator(".hovertext tspan.line").all_text_contents()


def test_findings_hover_and_rings(sheet):
    ids = [f"p{i}" for i in range(119)] + [MARKUP]
    ids[0] = "<u>first</u>"
    results = sc.compare(
        sheet[0], {"<i>heap</i>": np.load("heaped.npy") * 1e200, "line": sheet[1][:, 0]}, ids=ids
    )
    Path("p.html").write_text(audit_html(results), encoding="utf-8")
    with open_page(Path("p.html")) as page:
        assert page.locator("h2").all_inner_texts()[:3] == ["Findings", "Scores", "Map"]
        assert "<u>first</u>" in page.inner_text(".findings")
        assert page.locator("main i, main u, main b").count() == 0
        assert page.locator(".js-plotly-plot").count() == 5
        assert "<i>heap</i>" in page.locator(".legendtext").all_text_contents()
        plot = page.locator(".maps .plot").first
        assert hover(page, 1, 119) == [MARKUP, f"reliability {results['<i>heap</i>'].reliability[119]:.2f}"]
        assert plot.evaluate(RINGS) == [True, 10]
        drawn = plot.locator(".scatterlayer .point").count()
        plot.locator(".legend .traces", has_text="collapsed").locator(".legendtoggle").click()
        page.wait_for_function(
            "n => document.querySelectorAll('.maps figure:first-child .point').length == n", arg=drawn - 10
        )


def test_a_notebook_shows_the_page_in_a_frame(sheet):
    Path("p.html").write_text('<meta charset="utf-8">' + sc.audit(*sheet)._repr_html_(), encoding="utf-8")
    with open_page(Path("p.html"), plots=False) as page:
        frame = page.frame_locator("iframe")
        frame.locator("body[data-drawn]").wait_for()
        assert frame.locator(".maps .scatterlayer .point").count() == 120


def test_thinning_keeps_the_scored_rows_and_some_of_each_finding(sheet):
    audit = sc.audit(sheet[0], np.load("heaped.npy"))
    audit = replace(audit, reliability=np.where(np.arange(120) < 100, np.nan, 1))
    rows = set(drawn_rows(audit, 40))
    assert len(rows) == 40
    assert rows >= set(range(100, 120))
    assert len(rows & set(range(10))) >= 2


@pytest.mark.slow
def test_100_000_points_are_all_drawn_and_answer_the_mouse():
    flat = np.random.default_rng(0).uniform(size=(100_000, 2))
    flat[0] = 1.2
    Path("p.html").write_text(audit_html(sc.compare(flat, {"map": flat})), encoding="utf-8")
    with open_page(Path("p.html")) as page:
        sizes = page.locator(".maps .plot").evaluate("plot => plot.data.map(trace => trace.x.length)")
        assert sum(sizes[:2]) == 100_000
        first = page.locator(".maps .plot").evaluate("plot => plot.data.findIndex(t => t.text[0] == 'row 0')")
        assert hover(page, first, 0)[0] == "row 0"
