"""The same cells give the same predictions from a file, a data frame, JSON, tensors and the page's form."""

import base64
import json
import random
import shutil
import ssl

import numpy as np
import pandas as pd
import tritonclient.http as triton
from federation_rig import Caller, Rig, program, read_csv
from playwright.sync_api import expect, sync_playwright

import confero

NAMES = ["dose", "ward", "day"]
# Each row as people write it, and as it is meant. The model was told that -999 is missing.
CELLS = [
    (["2,5", " icu ", "31.03.2024"], [2.5, "ICU", "2024-03-31"]),
    (["NA", "nan", "NaT"], [None, None, None]),
    (["-999", "None", "3 Apr 2024"], [None, None, "2024-04-03"]),
    (["150%", "N/A", "9999-12-31"], [1.5, None, "9999-12-31"]),
    (["(0,5)", "01", ""], [-0.5, "1", None]),
    (["yes", "Süd", "2024-03-31T02:00+02:00"], [1, "süd", "2024-03-31"]),
]
# The form asks whoever typed them what they mean.
NO_PLAIN_NUMBERS = ["NA", "150%", "(0,5)"]
WRITTEN, MEANT = ([dict(zip(NAMES, row[side], strict=True)) for row in CELLS] for side in (0, 1))


def train(rig):
    draw, rows = random.Random(0), []
    for number in range(200):
        dose, ward = draw.uniform(-1, 3), draw.choice(["ICU", "1", "Süd", ""])
        y = 10 + 2 * dose + len(ward)
        day = f"2024-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"
        rows.append({"dose": round(dose, 2) if number % 10 else -999, "ward": ward, "day": day, "y": y})
    rig.write("north.csv", rows)
    flags = ["--recipe=thesis", "--epochs=5", "--missing=-999", "--share=exact"]
    rig.run("train", "north.csv", "--target=y", "--out=north.model", *flags)


def from_file(rig, rows):
    rig.write("queries.csv", rows)
    printed = rig.predict_with_files("queries.csv", ["north"])
    assert rig.predict_with_hub("queries.csv") == printed
    return [float(row["prediction"]) for row in read_csv(printed)]


def from_frame(rig):
    here = confero.SiteRegressor.load(rig.folder / "north.model").predict(pd.DataFrame(WRITTEN)).tolist()
    assert confero.Hub(rig.url, token=rig.token, ca=rig.ca).predict(pd.DataFrame(WRITTEN)).tolist() == here
    return here


def from_json(rig):
    return [row["prediction"] for row in Caller(rig).call("/v1/predict", {"rows": WRITTEN})[1]["predictions"]]


def from_tritonclient(rig):
    """It sends the gaps of a column of objects as the words None and nan."""
    frame = pd.DataFrame(WRITTEN, dtype=object)
    frame.loc[1, "ward"], frame.loc[2, "ward"] = np.nan, None
    inputs = [triton.InferInput(name, [len(frame)], "BYTES") for name in NAMES]
    for tensor in inputs:
        tensor.set_data_from_numpy(frame[tensor.name()].to_numpy())
    context = ssl.create_default_context(cafile=rig.ca)
    with triton.InferenceServerClient(
        f"localhost:{rig.port}", ssl=True, ssl_context_factory=lambda **_: context
    ) as hub:
        result = hub.infer("confero", inputs, headers={"Authorization": f"Bearer {rig.token}"})
    return result.as_numpy("prediction").tolist()


def from_tensors(rig, content_type, encode):
    """In the form that MLServer's codecs give a request."""
    common = {"shape": [len(WRITTEN), 1], "datatype": "BYTES", "parameters": {"content_type": content_type}}
    inputs = [{"name": name, "data": [encode(row[name]) for row in WRITTEN], **common} for name in NAMES]
    request = {"parameters": {"content_type": "pd"}, "inputs": inputs}
    return Caller(rig).call("/v2/models/confero/infer", request)[1]["outputs"][0]["data"]


def from_page(rig):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(ignore_https_errors=True)
        page.goto(rig.url)
        page.get_by_label("Token").fill(rig.token)
        page.keyboard.press("Enter")
        predictions = []
        for row, meant in zip(WRITTEN, MEANT, strict=True):
            for name, cell in row.items():
                page.get_by_label(name, exact=True).fill(cell)
            page.keyboard.press("Enter")
            if row["dose"] in NO_PLAIN_NUMBERS:
                expect(page.locator("#complaint")).to_contain_text("write a plain number")
                page.get_by_label("dose", exact=True).fill(str(meant["dose"] or ""))
                page.keyboard.press("Enter")
            predictions.append(float(page.locator("#result dt").first.text_content().removeprefix("prediction: ")))
        return predictions


def test_every_way_in_reads_the_cells_as_they_are_meant(tmp_path):
    with Rig(program("debug"), tmp_path) as rig:
        rig.start_hub()
        train(rig)
        rig.serve(["north"])
        # The id keeps a row of gaps from being an empty line.
        meant = from_file(rig, [{**row, "id": "x"} for row in MEANT])
        assert len(set(meant)) == len(CELLS)
        ways = {
            "file": from_file(rig, WRITTEN),
            "frame": from_frame(rig),
            "JSON": from_json(rig),
            "tritonclient": from_tritonclient(rig),
            "str": from_tensors(rig, "str", str),
            "base64": from_tensors(rig, "base64", lambda cell: base64.b64encode(cell.encode()).decode()),
            "pd_json": from_tensors(rig, "pd_json", json.dumps),
            "page": from_page(rig),
        }
        assert ways == dict.fromkeys(ways, meant)
