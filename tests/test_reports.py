"""Opens the reports of `evaluate`, `study`, `validate` and `privacy` in a browser, with 30 sites and long names."""

import functools
import subprocess

import numpy as np
import page_rig as rig
import pandas as pd
import pytest
from page_rig import MARKUP, PAPER_WIDTH, SITES, brightness, shown
from playwright.sync_api import sync_playwright

COLUMN = "Estimated glomerular filtration rate at the last visit, by the CKD-EPI formula of 2021"
VARIANTS = ", ".join(f'{{ name = "{rows} rows a site", rows-per-site = {rows} }}' for rows in range(10, 19))
PLAN = f"""
title = "{MARKUP}"
seeds = 2
thesis-tables = true
training = {{ recipe = "thesis", width = 8, depth = 1, epochs = 5, learning-rate = 0.03, passes = 2 }}
variant = [{VARIANTS}]
dataset = [
    {{ name = "{MARKUP}", file = "sites.csv", target = "cost", site-column = "site" }},
    {{ name = "Pole", file = "sites.csv", target = "cost", clusters = 3, ignore = ["site"] }},
]
"""
QUICK = "--target cost --recipe thesis --width 8 --depth 1 --epochs 30 --learning-rate 0.03 --passes 2"
AXIS_LABELS = "axes => axes.map(axis => [...axis.querySelectorAll('text')].map(text => text.textContent).join())"
OVERLAPPING_TEXTS = """() => [...document.querySelectorAll('svg.lines')].filter(plot => {
    const boxes = [...plot.querySelectorAll('text')].map(text => text.getBoundingClientRect());
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom - 2 && b.top < a.bottom - 2;
    return boxes.some((box, index) => boxes.slice(0, index).some(other => meet(box, other)));
}).map(plot => plot.textContent)"""


def patients(task, seed):
    """The fourth site's rows are harder to predict. Numbers are large, so that their labels are long."""
    random = np.random.default_rng(seed)
    rows = 24 * len(SITES)
    frame = pd.DataFrame({"site": np.repeat(SITES, 24), COLUMN: random.normal(9e5, 4e4, rows).round()})
    frame[MARKUP] = random.choice(SITES[:4], rows)
    frame["seen"] = pd.Timestamp("2031-01-01") + pd.to_timedelta(random.integers(0, 180, rows), "D")
    noise = random.normal(0, 1e4, rows) * np.where(frame.site == SITES[3], 1 + 9 * seed, 1)
    cost = frame[COLUMN] / 2 + 2e4 * (frame[MARKUP] == MARKUP) + noise
    return frame.assign(cost=cost if task == "numbers" else np.array(SITES)[np.digitize(cost, [4.4e5, 4.7e5])])


def write_report(kind, folder):
    def run(line, *words):
        command = [rig.CONFERO, *line.split(), *words]
        subprocess.run(command, cwd=folder, check=True, timeout=300, stdout=subprocess.DEVNULL)

    old = patients("classes" if kind == "card of classes" else "numbers", 0)
    old.drop(columns="seen").to_csv(folder / "sites.csv", index=False)
    if kind == "evaluate":
        run(f"evaluate sites.csv --site-column site --seeds 1 {QUICK} --budget 50 --report report.html")
    elif kind == "study":
        (folder / "plan.toml").write_text(PLAN)
        run("study plan.toml --data . --out .")
    elif kind == "privacy":
        old[::10].to_csv(folder / "old.csv", index=False)
        run(f"train old.csv --out own.model --ignore site --ignore seen {QUICK}", f"--name={MARKUP}")
        run("privacy old.csv --model own.model --report report.html")
    else:
        sites = SITES if kind == "card of numbers" else SITES[:2]
        for position, site in enumerate(sites):
            old[position :: len(sites)].to_csv(folder / "old.csv", index=False)
            run(f"train old.csv --out {position}.model --ignore site --ignore seen {QUICK}", f"--name={site}")
        patients(kind.split()[-1], 1).to_csv(folder / "new.csv", index_label="person")
        models = " ".join(f"--model {position}.model" for position in range(len(sites)))
        by = [f"--by={column}" for column in ["site", "seen", COLUMN]]
        run(f"validate new.csv --truth cost {models} --group person --budget 1000 --report report.html", *by)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    with sync_playwright() as playwright, rig.launch(playwright) as browser:

        @functools.cache
        def page_of(kind):
            folder = tmp_path_factory.mktemp("report")
            write_report(kind, folder)
            return rig.open_page(browser, folder / "report.html")

        yield page_of


@pytest.fixture(params=["evaluate", "study"])
def report(request, pages):
    return pages(request.param)


@pytest.fixture(params=["card of numbers", "card of classes"])
def card(request, pages):
    return pages(request.param)


@pytest.fixture(params=["evaluate", "study", "card of numbers", "card of classes"])
def opened(request, pages):
    return pages(request.param)


def test_needs_no_other_file_and_logs_no_error(opened):
    page, events = opened
    assert events == [page.url]
    assert "NaN" not in page.content()


def test_users_text_stays_text_and_whole(report):
    page = shown(report)
    assert page.locator("img").count() == 0
    assert page.locator(".sheet td", has_text=MARKUP).count() > 0
    assert page.locator(".heatmap").first.locator("bdi").all_inner_texts() == SITES


@pytest.mark.parametrize(("width", "media"), [(1280, "screen"), (390, "screen"), (PAPER_WIDTH, "print")])
def test_nothing_is_cut_off(opened, width, media):
    page = shown(opened, width, media)
    assert page.evaluate(rig.CUT_OFF) == []
    assert page.evaluate(OVERLAPPING_TEXTS) == []
    assert page.evaluate(rig.TOUCHING_TICKS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_paper_holds_every_column_and_keeps_its_colours(opened):
    on_screen = shown(opened).evaluate(rig.CELLS_WITHIN_PAGE)
    page = shown(opened, PAPER_WIDTH, "print", "dark")
    assert page.locator(".paper").count() > 1
    assert page.evaluate(rig.CELLS_WITHIN_PAGE) == on_screen
    assert brightness(page.locator("body"), "backgroundColor") == 1
    assert page.locator("td").last.evaluate("cell => getComputedStyle(cell).printColorAdjust") == "exact"


def test_on_a_phone_figures_stay_on_one_line_and_names_in_view(report):
    page = shown(report, 390)
    widest = page.locator(".sheet .screen").last
    widest.evaluate("box => { box.scrollLeft = box.scrollWidth }")
    name, figure = widest.locator("tbody td").first, widest.locator("tbody td").last
    assert widest.evaluate("box => box.scrollLeft") > 0
    assert 0 <= name.bounding_box()["x"] < 20
    assert figure.evaluate("cell => getComputedStyle(cell).whiteSpace") == "nowrap"


def test_an_audit_opens_with_its_verdict_and_fits_a_phone(pages):
    page = shown(pages("privacy"), 390)
    assert "passes the audit" in page.locator("header .answer").inner_text()
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_dark_mode_is_dark(opened):
    page = shown(opened, scheme="dark")
    assert brightness(page.locator("body"), "backgroundColor") < 0.15
    assert brightness(page.locator("tbody td").first, "color") > 0.85
    assert brightness(page.locator("svg text").first, "fill") > 0.6


def test_the_heatmap_of_thirty_sites_has_shades_and_a_scale(report):
    figure = shown(report).locator("figure:has(.heatmap)").last
    shades = "cells => cells.map(cell => getComputedStyle(cell).backgroundColor)"
    cells = figure.locator(".heatmap").first.locator("td:not(.label)").evaluate_all(shades)
    assert len(set(cells)) >= 3
    assert cells.count("rgb(255, 255, 255)") < 0.6 * len(cells)
    assert figure.locator(".legend > span").count() == 7


def test_panels_share_an_axis_and_series_look_different(report):
    page = shown(report)
    look = "keys => keys.map(key => ['fill', 'stroke', 'rx'].map(name => getComputedStyle(key)[name]).join())"
    for figure in page.locator("figure:has(.marker)").all():
        assert len(set(figure.locator(".axis, .lines").evaluate_all(AXIS_LABELS))) == 1
        looks = figure.locator(".legend .marker").evaluate_all(look)
        assert len(set(looks)) == len(looks)
    assert page.locator(".dots .marker").count() > 30
    assert page.locator(".lines .marker").count() >= 4


def test_a_card_opens_with_its_verdict_and_keeps_names_whole(card):
    page = shown(card, scheme="dark")
    assert page.locator("img").count() == 0
    assert page.locator("header .answer").count() >= 6
    assert page.locator(".diagonal").count() == 2
    assert set(SITES) <= set(page.locator(".dots .label").all_text_contents())
    assert {MARKUP, COLUMN} <= set(page.locator("h4").all_text_contents())
    concern, plain = page.locator(".answer.concern").first, page.locator(".answer:not(.concern)").first
    assert brightness(concern, "backgroundColor") < 0.2 < 0.85 < brightness(concern, "color")
    assert brightness(concern, "borderLeftColor") != brightness(plain, "borderLeftColor")
