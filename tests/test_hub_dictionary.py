"""A hub that holds a data dictionary: its sites, its routes and its page."""

import json
import random
import re
import shutil

import jsonschema
import pytest
from federation_rig import Caller, Rig, program, read_csv
from openapi_spec_validator import OpenAPIV31SpecValidator
from playwright.sync_api import expect, sync_playwright

SEXES = [{"value": 1, "label": "<i>male</i>"}, {"value": 2, "label": "female"}]
WEIGHT = {"name": "weight", "type": "number", "title": "<b>Weight</b>", "unit": "kg"}
FIELDS = [
    WEIGHT | {"constraints": {"minimum": 30, "maximum": 150, "required": True}},
    {"name": "sex", "type": "integer", "title": "Sex", "categories": SEXES},
    {"name": "dose", "type": "number", "title": "Weekly dose", "unit": "mg"},
]


def write_dictionary(rig, name, fields):
    (rig.folder / name).write_text(json.dumps({"fields": fields}))


def train(rig, site, *flags):
    draw = random.Random(site)
    rows = [{"weight": round(draw.uniform(50, 110), 1), "sex": draw.choice([1, 2])} for _ in range(120)]
    rig.write(f"{site}.csv", [row | {"dose": row["weight"] / 3 - 4 * row["sex"] + draw.random()} for row in rows])
    rig.run("train", f"{site}.csv", "--target=dose", f"--out={site}.model", "--recipe=thesis", "--epochs=5", *flags)


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with Rig(program("debug"), tmp_path_factory.mktemp("hub")) as rig:
        rig.start_hub()
        write_dictionary(rig, "agreed.json", FIELDS)
        rig.operate("schema", "--dictionary", "agreed.json", "--target", "dose")
        for site in ["north", "south"]:
            rig.join(site)
            train(rig, site, "--dictionary", f"{site}/dictionary.json")
            rig.start_site(site)
            rig.wait_for_log(site, '"serving"')
        yield rig


def test_a_model_under_another_dictionary_is_refused_with_the_difference(rig):
    def check():
        return rig.run("site", "check", "--state", "west", "--model", "west.model")

    rig.join("west")
    train(rig, "west")
    with pytest.raises(RuntimeError, match=r"dictionary +FAILED.*without a dictionary"):
        check()
    write_dictionary(rig, "pounds.json", [FIELDS[0] | {"unit": "lb"}, *FIELDS[1:]])
    train(rig, "west", "--dictionary", "pounds.json")
    with pytest.raises(RuntimeError, match='"weight" has the unit "kg" here, and the unit "lb" in the model'):
        rig.run("site", "serve", "--state", "west", "--model", "west.model")
    write_dictionary(rig, "retitled.json", [FIELDS[0] | {"title": "Wieght"}, *FIELDS[1:]])
    train(rig, "west", "--dictionary", "retitled.json")
    assert re.search(r"dictionary +ok.*compatible.*Wieght", check())
    rig.operate("revoke", "west")


def test_a_bad_cell_costs_only_its_row_by_every_route(rig):
    cells = [(80, 2), (80, "Female"), (182, 2), (80, "F"), ("F", 1), ("none", 1), ("55%", 1), (None, 1)]
    rows = [{"weight": weight, "sex": sex} for weight, sex in cells]
    caller = Caller(rig)
    told = caller.call("/v1/predict", {"rows": rows})[1]["predictions"]
    numbers = [row["prediction"] for row in told]
    assert numbers == [pytest.approx(19.2, abs=3)] * 2 + [None] * 6
    assert [row.get("invalid") for row in told] == [None, None, ["weight"], ["sex"], *[["weight"]] * 4]
    assert "above the maximum" in told[2]["error"]

    matrix = {"name": "rows", "shape": [len(cells), 2], "datatype": "BYTES", "data": cells}
    outputs = caller.call("/v2/models/confero/infer", {"inputs": [matrix]})[1]["outputs"]
    assert outputs[0]["data"] == numbers
    assert [it["name"] for it in outputs] == [it["name"] for it in caller.call("/v2/models/confero")[1]["outputs"]]
    rig.write("queries.csv", rows)
    by_command = read_csv(rig.predict_with_hub("queries.csv"))
    assert [float(row["prediction"]) if row["prediction"] else None for row in by_command] == numbers


def test_the_openapi_description_has_the_dictionary_for_clients_only(rig):
    caller = Caller(rig)
    api = caller.call("/openapi.json")[1]
    OpenAPIV31SpecValidator(api).validate()
    cells = api["components"]["schemas"]["PredictRequest"]["properties"]["rows"]["items"]["properties"]
    assert [cells["weight"][key] for key in ["title", "x-unit", "maximum"]] == [WEIGHT["title"], "kg", 150]
    assert cells["sex"]["enum"] == [1, 2, None]
    for name, told in [
        ("Status", caller.call("/v1/status")),
        ("PredictResponse", caller.call("/v1/predict", {"rows": [{"weight": 0, "sex": 1}]})),
    ]:
        jsonschema.validate(told[1], {"$ref": f"#/components/schemas/{name}", "components": api["components"]})
    caller.headers.clear()
    assert "Weight</b>" not in json.dumps(caller.call("/openapi.json")[1])


def test_the_page_shows_titles_choices_units_and_ranges_as_text(rig):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(ignore_https_errors=True)
        expect.set_options(timeout=30_000)
        page.goto(rig.url)
        page.get_by_label("Token").fill(rig.token)
        page.get_by_role("button", name="Sign in").click()
        weight = page.get_by_label("<b>Weight</b> (kg)")
        expect(weight).to_have_accessible_description("30 to 150, required")
        page.get_by_label("Sex").select_option(label="<i>male</i>")
        weight.fill("182")
        weight.press("Enter")
        expect(weight).to_have_accessible_description(re.compile("above the maximum"))
        expect(page.locator("#result")).to_be_hidden()

        weight.fill("82")
        weight.press("Enter")
        [told] = Caller(rig).call("/v1/predict", {"rows": [{"weight": 82, "sex": 1}]})[1]["predictions"]
        assert float(page.locator("#prediction").inner_text()) == pytest.approx(told["prediction"], abs=0.05)
        expect(page.locator("#outcome")).to_contain_text(re.compile(r"Weekly dose[\d.]+mg"))
        assert page.locator("body :is(b, i)").count() == 0
