"""A hub whose sites predict a time to an event, through Python, tritonclient, its OpenAPI description and Chromium."""

import json
import ssl

import jsonschema
import numpy as np
import pandas as pd
import pytest
import tritonclient.http as triton
from federation_rig import Caller, Rig, program
from page_rig import MARKUP, launch
from playwright.sync_api import expect, sync_playwright

import confero
from simulated import QUICK, cohort

FEATURE = {"type": "number", "constraints": {"minimum": -1, "maximum": 1}}
DICTIONARY = {
    "fields": [
        {"name": "a"} | FEATURE,
        {"name": "b"} | FEATURE,
        {
            "name": "days",
            "type": "number",
            "role": "target",
            "unit": MARKUP,
            "constraints": {"minimum": 0, "maximum": 300},
        },
        {"name": "died", "type": "boolean", "role": "event"},
    ]
}
X, Y = cohort(50, end=300, seed=9)


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    """The first model brings the dictionary. Only the site `long` has followed its rows for over 200 days."""
    with Rig(program("debug"), tmp_path_factory.mktemp("hub")) as rig:
        rig.start_hub()
        for name, end, epsilon in [("short", 200, None), ("long", 300, 8)]:
            site = confero.SiteSurvival(name=name, dictionary=DICTIONARY, epsilon=epsilon, **QUICK)
            site.fit(*cohort(600, end, seed=end)).save(rig.folder / f"{name}.model")
        rig.serve(["short", "long"])
        yield rig


@pytest.fixture(scope="module")
def files(rig):
    return confero.FederatedSurvival.from_models(sorted(rig.folder.glob("*.model")))


def test_pythons_client_gives_what_the_files_give(rig, files):
    hub = confero.Hub(rig.url, token=rig.token, ca=rig.ca)
    pd.testing.assert_frame_equal(hub.explain(X, horizons=[30, 250]), files.explain(X, horizons=[30, 250]))
    assert hub.score(X, Y) == files.score(X, Y)
    assert hub.predict_survival_function(X)[0](250) == files.predict_survival_function(X)[0](250)
    with pytest.raises(TypeError, match="use `predict_risk`"):
        hub.predict_interval(X)


def test_tensors_hold_what_the_files_give(rig, files):
    inputs = [triton.InferInput(name, [len(X)], "FP64").set_data_from_numpy(X[name].to_numpy()) for name in X]
    context, bearer = ssl.create_default_context(cafile=rig.ca), {"Authorization": f"Bearer {rig.token}"}
    with triton.InferenceServerClient(
        f"localhost:{rig.port}", ssl=True, ssl_context_factory=lambda **_: context
    ) as client:
        result = client.infer("confero", inputs, parameters={"horizons": json.dumps([30, 999])}, headers=bearer)
    for name, cells in files.predict_risk(X, [30, 999]).drop(columns="error").items():
        np.testing.assert_array_equal(result.as_numpy(name), cells)


def test_plain_json_is_as_the_openapi_description_says(rig):
    caller = Caller(rig)
    components = caller.call("/openapi.json")[1]["components"]
    request = {"rows": X[:3].to_dict("records"), "parameters": {"explain": True, "horizons": [250, 999]}}
    response = caller.call("/v1/predict", request)[1]
    for name, body in {
        "PredictRequest": request,
        "PredictResponse": response,
        "Status": caller.call("/v1/status")[1],
    }.items():
        jsonschema.validate(body, {"$ref": f"#/components/schemas/{name}", "components": components})
    assert response["predictions"][0]["risk:999"] is None


def test_the_page_shows_the_risk_by_each_horizon_and_each_sites_epsilon(rig, files):
    [risk] = files.predict_risk({"a": [0.3], "b": [0]}, 60)["risk:60"]
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(ignore_https_errors=True)
        page.goto(rig.url)
        page.get_by_label("Token").fill(rig.token)
        page.get_by_role("button", name="Sign in").click()
        for name, cell in {"a": "0.3", "b": "0"}.items():
            page.get_by_label(name, exact=True).fill(cell)
        page.get_by_label("Horizons").fill("2,5")
        page.get_by_role("button", name="Predict").click()
        expect(page.locator("#failure")).to_contain_text('"2,5" is no horizon')
        page.get_by_label("Horizons").fill("250, 60 999")
        page.get_by_role("button", name="Predict").click()
        expect(page.locator("#risks tbody th")).to_have_text(
            [f"{time} {MARKUP}" for time in [60, 250, 999]], timeout=30_000
        )
        assert float(page.locator("#prediction").inner_text().removesuffix("%")) == pytest.approx(100 * risk, abs=0.051)
        expect(page.locator("#risks tbody tr").last).to_contain_text("past the sites' follow-up")
        expect(page.locator("#risk-shares tr", has_text="short")).to_contain_text(f"250 {MARKUP}: unknown")
        assert page.locator("#result dd").all_text_contents()[1].startswith("The lower end")
        assert page.locator("#sites [data-heading=Shares]").all_inner_texts() == ["ε = 8", "protected"]
