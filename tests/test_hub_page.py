"""The hub's web page, in Chromium."""

import re
import shutil
import signal
from contextlib import contextmanager

import pytest
from federation_rig import Caller, Rig, program, read_csv, simulated_rows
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


@contextmanager
def opened(browser, rig, **options):
    page, faults = browser.new_page(ignore_https_errors=True, **options), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(rig.url) or faults.append(request))
    page.goto(rig.url)
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def page(rig, browser):
    with opened(browser, rig) as page:
        yield page


@contextmanager
def frozen(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def refresh(page):
    """As when the visitor comes back to the tab, which saves the wait for the next turn."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def predict(page):
    page.get_by_role("button", name="Predict").click()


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
    predict(page)

    assert 1 <= float(files["upper"]) - float(files["lower"]) < 10, (
        "so that two decimals show three digits of the width"
    )
    prediction, lower, upper = (f"{float(files[name]):.2f}" for name in ["prediction", "lower", "upper"])
    expect(page.locator("#prediction")).to_have_text(prediction)
    expect(page.locator("#interval")).to_have_text(f"80% interval: {lower} to {upper}")
    drawn = {}
    for line in page.locator("#shares .share").all():
        bar, track = (line.locator(part).bounding_box()["width"] for part in [".bar", ".track"])
        drawn[line.locator("th").inner_text()] = bar / track
    assert drawn == pytest.approx({site: float(files[f"weight:{site}"]) for site in SITES}, abs=0.01)

    expect(page.locator("#result h2")).to_have_text(TARGET)
    expect(page.locator("#result")).to_contain_text('none knows this level of "soil"')
    refresh(page)
    expect(page.locator("#sites tr").first).to_contain_text(" ms")
    assert page.locator("body :is(img, b, i, script)").count() == 0


def test_a_cell_that_cannot_be_read_marks_its_field(rig, page):
    sign_in(page, rig.token)
    field = page.get_by_label("x1")
    for cell, complaint in [*((it, "is no number") for it in ["F", "none", "55%"]), ("8,500", "could be a fraction")]:
        field.fill(cell)
        predict(page)
        expect(field).to_have_accessible_description(re.compile(f'^"{cell}" in column "x1" {complaint}'))
        expect(field).to_be_focused()
        expect(page.locator("#result")).to_be_hidden()
    field.fill("1.368")
    expect(page.locator("[aria-invalid]")).to_have_count(0)
    predict(page)
    expect(page.locator("#result")).to_contain_text("read as a fraction near 1, and not as 1368")


def test_a_double_click_is_one_query_and_a_cap_marks_its_result(rig, page):
    queries = []
    page.on("request", lambda request: request.url.endswith("predict") and queries.append(request))
    sign_in(page, rig.token)
    page.get_by_role("button", name="Predict").dblclick(delay=100)
    expect(page.locator("#prediction")).to_be_visible()
    expect(page.locator("#outdated")).to_be_hidden()
    rig.operate("cap", "north", "0.5")
    expect(page.locator("#outdated")).to_be_visible()
    rig.operate("cap", "north", "1")
    assert len(queries) == 1


def test_a_reload_in_an_outage_keeps_the_token(rig, page):
    sign_in(page, rig.token)
    expect(page.locator("#sites")).to_contain_text("north")
    page.route("**/v1/status", lambda route: route.fulfill(status=502))
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("502")
    page.unroute_all()
    expect(page.locator("#sites")).to_contain_text("north")


def test_a_token_is_taken_without_its_quotes_and_nothing_else_is_sent(rig, page):
    sign_in(page, "tök en")
    expect(page.get_by_role("alert")).to_contain_text("That is no token")
    sign_in(page, f" “{rig.token}” ")
    expect(page.locator("#sites")).to_contain_text("north")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_nothing_outlives_a_sign_out(rig, page):
    sign_in(page, rig.token)
    page.get_by_label("x1").fill("0.25")
    page.locator("#level").select_option("50%")
    with frozen(rig.processes["north"]):
        predict(page)
        with page.expect_event("requestfailed", lambda request: request.url.endswith("predict")):
            page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("alert")).to_be_hidden()
        sign_in(page, rig.operate("token", "next"))
    expect(page.get_by_label("x1")).to_have_value("")
    expect(page.locator("#level")).to_have_value("0.9")
    expect(page.locator("#result")).to_be_empty()


def test_a_frozen_hub_shows_no_site_as_online_and_keeps_no_token_of_a_failed_sign_in(rig, page):
    sign_in(page, rig.token)
    predict(page)
    expect(page.locator("#prediction")).to_be_visible()
    with frozen(rig.processes["hub"]):
        expect(page.locator("#sites .state")).to_have_text(["unknown"] * 3)
        expect(page.get_by_role("alert")).to_contain_text("did not reply within 3 s")
    refresh(page)
    expect(page.locator("#sites .state")).to_have_text(["online"] * 3)
    expect(page.locator("#outdated")).to_be_visible()

    page.get_by_role("button", name="Sign out").click()
    page.route("**/v1/status", lambda route: route.abort())
    sign_in(page, rig.token)
    expect(page.get_by_role("alert")).to_contain_text("You are not signed in: the hub cannot be reached")
    assert page.evaluate("sessionStorage.length") == 0


def test_a_result_goes_with_the_row_or_the_schema_that_it_was_for(rig, page):
    sign_in(page, rig.token)
    predict(page)
    expect(page.locator("#prediction")).to_be_visible()
    page.get_by_label("x1").fill("0.25")
    expect(page.locator("#result")).to_be_hidden()

    def with_another_column(route):
        status = route.fetch().json()
        route.fulfill(json={**status, "columns": [{"name": "rain", "kind": "number"}, *status["columns"]]})

    predict(page)
    expect(page.locator("#prediction")).to_be_visible()
    page.route("**/v1/status", with_another_column)
    refresh(page)
    expect(page.get_by_label("rain")).to_be_visible()
    expect(page.locator("#result")).to_be_hidden()
    expect(page.get_by_label("x1")).to_have_value("0.25")
    page.unroute_all(behavior="ignoreErrors")


def test_an_error_goes_when_the_hub_is_back(rig, page):
    sign_in(page, rig.token)
    expect(page.locator("#sites")).to_contain_text("north")
    page.route("**/v1/*", lambda route: route.abort())
    predict(page)
    expect(page.locator("#result")).to_have_text("The hub cannot be reached.")
    refresh(page)
    expect(page.locator("#summary")).to_have_text("Status unknown")
    page.unroute_all()
    refresh(page)
    expect(page.locator("#result")).to_be_hidden()


def test_digits_follow_the_width_of_the_interval(page):
    cases = {
        (101_336.4, 101_333.4, 101_339.4): "101,336.40",
        (2_345_678.9, 1e6, 4e6): "2,345,679",
        (0.000_123_456, 0.000_1, 0.000_15): "0.0001235",
        (-0.000_1, -2, 2): "0.00",
        (1.234_56e-14, 1e-14, 2e-14): "1.23e-14",
        (101_336.44, None, None): "101,336.4",
    }
    write = """async ([prediction, lower, upper]) =>
        (await import("./page/figures.js")).figuresFor({ prediction, lower, upper })(prediction)"""
    assert {case: page.evaluate(write, list(case)) for case in cases} == cases


def test_a_site_that_withholds_what_it_knows_makes_no_row_unknown(rig, page):
    policy = rig.folder / "south" / "policy.toml"
    usual = policy.read_text()
    sign_in(page, rig.token)
    page.get_by_label("x1").fill("40")
    predict(page)
    expect(page.locator("#result")).to_contain_text("No site vouches for this row")
    expect(page.locator("#result")).to_contain_text("Is its unit right?")
    policy.write_text("version = 1\ntell_log_density = false\n")
    predict(page)
    expect(page.locator("#result")).to_contain_text("it withholds the log-density")
    page.get_by_label("soil").fill("lome")
    predict(page)
    expect(page.locator("#result")).to_contain_text('tell their levels, none knows this level of "soil"')
    policy.write_text(usual)
    expect(page.locator("#result")).not_to_contain_text(re.compile("vouches|unit"))


def test_a_site_that_leaves_shows_as_offline_and_is_named_in_the_result(rig, page):
    sign_in(page, rig.token)
    expect(page.locator("#summary")).to_have_text(f"Predicts {TARGET} · 3 of 3 sites online")
    page.get_by_label("x1").fill("0.25")
    rig.processes["south"].kill()
    predict(page)
    expect(page.locator("#result")).to_contain_text('Site "south" was left out')
    expect(page.locator("#sites tr", has_text="south")).to_contain_text("offline")
    expect(page.get_by_label("x1")).to_have_value("0.25")
    expect(page.locator("#outdated")).to_be_hidden()

    rig.processes["south"].wait()
    rig.start_site("south")
    expect(page.locator("#summary")).to_contain_text("3 of 3")
    expect(page.locator("#outdated")).to_be_visible()


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """Thirty sites with long names and one model, but for the last, whose target is in thousands."""
    sites = [f"University Hospital of North Rhine-Westphalia, campus {number:02}" for number in range(28)]
    sites += ["W" * 60, "北京大学第三医院心血管内科"]
    with Rig(program("debug"), tmp_path_factory.mktemp("crowd")) as rig:
        rig.start_hub()
        rows = simulated_rows(100, centre=0, seed=0)
        rig.train(sites[0], rows)
        for site in sites[1:-1]:
            shutil.copy(rig.folder / f"{sites[0]}.model", rig.folder / f"{site}.model")
        rig.train(sites[-1], [{**row, "y": row["y"] / 1000} for row in rows], share="exact")
        rig.serve(sites)
        yield rig


# What sticks out of the window sideways, or out of its own box.
CLIPPED = """() => [...document.querySelectorAll("body :not(svg *, option, input)")]
    .filter((node) => node.getBoundingClientRect().right > innerWidth || node.scrollWidth > node.clientWidth + 1)
    .filter((node) => node.clientWidth > 0 && !node.querySelector("svg"))
    .map((node) => node.outerHTML.slice(0, 100))"""


@pytest.mark.parametrize(("width", "scheme"), [(1000, "light"), (390, "dark")])
def test_thirty_long_names_fit_and_the_result_comes_into_view(crowd, browser, width, scheme):
    with opened(browser, crowd, viewport={"width": width, "height": 600}, color_scheme=scheme) as page:
        sign_in(page, crowd.token)
        expect(page.locator("#doubts")).to_contain_text(
            '北京大学第三医院心血管内科" may have the target in another unit'
        )
        expect(page.locator("#doubts")).to_contain_text(re.compile('share exact answers.*: "北京'))
        button = page.get_by_role("button", name="Predict")
        button.press("Enter")
        expect(page.locator("#prediction")).to_be_in_viewport(ratio=1)
        expect(page.locator("#result .notes")).to_contain_text("times smaller")
        expect(button).to_be_focused()
        expect(page.locator("#shares .share")).to_have_count(29)
        expect(page.locator("#sites td:visible")).to_have_count(30 * 11)
        assert page.evaluate(CLIPPED) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_refresh_keeps_a_selection(crowd, browser):
    with opened(browser, crowd) as page:
        sign_in(page, crowd.token)
        cell = page.locator("#sites [data-heading=Model]").first
        cell.select_text()
        answered = page.locator("#sites [data-heading=Answered]").first
        before = answered.text_content()
        Caller(crowd).call("/v1/predict", {"rows": simulated_rows(1, centre=0, seed=1)})
        refresh(page)
        expect(answered).not_to_have_text(before)
        assert page.evaluate("getSelection().toString()") == cell.text_content()
