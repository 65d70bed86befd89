"""Opens the reports of `evaluate` and `study` in a real browser."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
CONFERO = Path(os.environ.get("CONFERO", ROOT / "target/debug/confero")).resolve()
MARKUP = "<img src=x onerror=f()>"
PLAN = f"""
title = "{MARKUP}"
seeds = 2
noises = ["dropout", "gaussian"]
thesis-tables = true
training = {{ recipe = "thesis", width = 16, epochs = 20, learning-rate = 0.01 }}

[[dataset]]
name = "{MARKUP}"
file = "farms.csv"
target = "harvest"
site-column = "farm"
"""
COMMANDS = {
    "evaluate": "evaluate farms.csv --target harvest --site-column farm --width 16 --epochs 20 --report report.html",
    "study": "study plan.toml --data . --out .",
}
CUT_OFF_SHAPES = """() => [...document.querySelectorAll('svg > *')].filter(shape => {
    const [inner, outer] = [shape, shape.parentNode].map(element => element.getBoundingClientRect());
    return inner.left < outer.left - 1 || inner.right > outer.right + 1
        || inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1;
}).map(shape => shape.outerHTML)"""


@pytest.fixture(scope="module", params=COMMANDS)
def opened(request, tmp_path_factory):
    """The report's page, and the addresses that it asked for and the messages that it logged."""
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "farms.csv").write_text((ROOT / "examples/farms.csv").read_text().replace("Coast", MARKUP))
    (folder / "plan.toml").write_text(PLAN)
    subprocess.run([CONFERO, *COMMANDS[request.param].split()], cwd=folder, check=True, timeout=300)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, events = browser.new_page(offline=True), []
        page.on("request", lambda asked: events.append(asked.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto((folder / "report.html").as_uri())
        yield page, events
        browser.close()


def test_needs_no_other_file_and_logs_no_error(opened):
    page, events = opened
    assert events == [page.url]


def test_draws_errors_weights_and_uncertainty(opened):
    page, _ = opened
    for heading, shape in [("Who gets the weight", "rect"), ("Uncertainty against error", "circle")]:
        section = page.locator("section", has=page.get_by_role("heading", name=heading))
        assert section.locator(f"svg {shape}").count() >= 4
    assert page.locator("svg circle").count() > 20
    assert "NaN" not in page.content()


def test_users_text_stays_text(opened):
    page, _ = opened
    assert page.locator("img").count() == 0
    assert page.locator("td", has_text=MARKUP).count() > 0
    assert page.locator("svg text", has_text=MARKUP).count() > 0


@pytest.mark.parametrize("width", [1280, 390])
def test_nothing_is_cut_off(opened, width):
    page, _ = opened
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate(CUT_OFF_SHAPES) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
