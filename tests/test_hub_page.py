"""The hub's web page, in Chromium."""

import shutil

import pytest
from federation_rig import Rig, program, read_csv, simulated_rows
from playwright.sync_api import expect, sync_playwright

SITES = ["<img src=x onerror=alert(1)>", "north", "south"]
COLUMN, TARGET = "<b>x0</b>", "<i>y</i>"


def with_markup(rows):
    return [{{"x0": COLUMN, "y": TARGET}.get(name, name): cell for name, cell in row.items()} for row in rows]


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with Rig(program("debug"), tmp_path_factory.mktemp("hub")) as rig:
        rig.start_hub()
        for number, site in enumerate(SITES):
            rig.train(site, with_markup(simulated_rows(200, centre=number, seed=number)), target=TARGET)
        rig.serve(SITES)
        yield rig


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(rig, browser):
    page, faults = browser.new_page(ignore_https_errors=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(rig.url) or faults.append(request))
    page.goto(rig.url)
    yield page
    page.close()
    assert faults == []


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Sign in").click()


def test_only_a_valid_token_sees_anything(rig, page):
    sign_in(page, "guess")
    expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")
    assert "north" not in page.content()

    sign_in(page, rig.operate("token", "visitor"))
    expect(page.locator("#sites")).to_contain_text("north")
    page.reload()
    expect(page.locator("#sites")).to_contain_text("north")
    rig.operate("revoke", "visitor")
    expect(page.get_by_label("Token")).to_be_visible()
    assert "north" not in page.content()


def test_a_query_shows_the_prediction_its_interval_and_each_share(rig, page):
    [row] = with_markup(simulated_rows(1, centre=1, seed=100))
    del row[TARGET]
    row["soil"], row["x5"] = "<script>alert(1)</script>", ""
    rig.write("query.csv", [row])
    [files] = read_csv(rig.predict_with_files("query.csv", SITES, "--explain", "--level=0.8", "--rule=d-ens-norm"))

    sign_in(page, rig.token)
    for name, cell in row.items():
        page.get_by_label(name, exact=True).fill(str(cell))
    page.locator("#rule").select_option("d-ens-norm")
    page.locator("#level").select_option("80%")
    page.get_by_role("button", name="Predict").click()

    prediction, lower, upper = (f"{float(files[name]):.5g}" for name in ["prediction", "lower", "upper"])
    expect(page.locator("#prediction")).to_have_text(prediction)
    expect(page.locator("#interval")).to_have_text(f"80% interval: {lower} to {upper}")
    drawn = {}
    for line in page.locator("#shares .share").all():
        bar, track = (line.locator(part).bounding_box()["width"] for part in [".bar", ".track"])
        drawn[line.locator("th").inner_text()] = bar / track
    assert drawn == pytest.approx({site: float(files[f"weight:{site}"]) for site in SITES}, abs=0.01)

    expect(page.locator("#result h2")).to_have_text(TARGET)
    expect(page.locator("#sites tr").first).to_contain_text(" ms")
    assert page.locator("body :is(img, b, i, script)").count() == 0


def test_a_decimal_comma_is_refused_and_not_dropped(rig, page):
    sign_in(page, rig.token)
    page.get_by_label("x1").press_sequentially("8,5")
    page.get_by_role("button", name="Predict").click()
    expect(page.locator("body")).to_contain_text('column "x1" takes a number')


def test_a_site_that_leaves_shows_as_offline_and_is_named_in_the_result(rig, page):
    sign_in(page, rig.token)
    expect(page.locator("#summary")).to_have_text(f"Predicts {TARGET} · 3 of 3 sites online")
    page.get_by_label("x1").fill("0.25")
    rig.processes["south"].terminate()
    expect(page.locator("#sites tr", has_text="south")).to_contain_text("offline")
    expect(page.get_by_label("x1")).to_have_value("0.25")
    page.get_by_role("button", name="Predict").click()
    expect(page.locator("#result")).to_contain_text("south was left out: it is not connected.")

    rig.processes["south"].wait()
    rig.start_site("south")
    expect(page.locator("#summary")).to_contain_text("3 of 3")
