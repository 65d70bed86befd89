"""tritonclient and curl against a real hub with TLS, and the OpenAPI description against its real responses."""

import json
import ssl

import jsonschema
import numpy as np
import pytest
import tritonclient.http as triton
from federation_rig import Caller, Rig, program, read_csv, simulated_rows
from openapi_spec_validator import OpenAPIV31SpecValidator
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

ROWS = simulated_rows(6, centre=0, seed=100)
ROWS[1]["x3"], ROWS[2]["soil"] = float("nan"), "Löss"
COLUMNS = [name for name in ROWS[0] if name != "y"]


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with Rig(program("debug"), tmp_path_factory.mktemp("hub")) as rig:
        rig.start_hub()
        rig.sites = rig.serve_simulated(2)
        rig.join("absent")
        rig.write("queries.csv", ROWS)
        yield rig


@pytest.fixture
def client(rig):
    def context(**_):
        return ssl.create_default_context(cafile=rig.ca)

    with triton.InferenceServerClient(f"localhost:{rig.port}", ssl=True, ssl_context_factory=context) as client:
        yield client


def bearer(rig):
    """A new dictionary each time: tritonclient writes headers of its own into it."""
    return {"Authorization": f"Bearer {rig.token}"}


def expected(rig, *flags, queries="queries.csv"):
    rows = read_csv(rig.predict_with_files(queries, rig.sites, *flags))
    return {name: [row[name] == "true" if name == "familiar" else float(row[name]) for row in rows] for name in rows[0]}


def tensor(name, array, **options):
    tensor = triton.InferInput(name, list(array.shape), np_to_triton_dtype(array.dtype))
    tensor.set_data_from_numpy(array, **options)
    return tensor


def tensors(**options):
    arrays = {name: np.array([row[name] for row in ROWS], object if name == "soil" else float) for name in COLUMNS}
    return [tensor(name, array, **options) for name, array in reversed(arrays.items())]


def outputs(result):
    return {output["name"]: result.as_numpy(output["name"]).tolist() for output in result.get_response()["outputs"]}


def test_health_and_metadata(rig, client):
    assert client.is_server_live()
    assert client.is_server_ready()
    assert client.is_model_ready("confero")
    assert not client.is_model_ready("other")
    assert "binary_tensor_data" in client.get_server_metadata(bearer(rig))["extensions"]
    metadata = client.get_model_metadata("confero", headers=bearer(rig))
    assert [(t["name"], t["datatype"]) for t in metadata["inputs"]][-2:] == [("x7", "FP64"), ("soil", "BYTES")]
    assert [t["name"] for t in metadata["outputs"]] == list(expected(rig))
    with pytest.raises(InferenceServerException, match="Bearer"):
        client.get_model_metadata("confero")


def test_the_default_binary_call_gives_what_the_files_give(rig, client):
    result = client.infer("confero", tensors(), headers=bearer(rig), request_id="seven")
    assert outputs(result) == expected(rig)
    response = result.get_response()
    assert response["id"] == "seven"
    assert response["parameters"]["partial"] is True
    assert json.loads(response["parameters"]["absent"]) == [{"site": "absent", "reason": "it is not connected"}]


def test_json_tensors_with_parameters_and_chosen_outputs(rig, client):
    wanted = [triton.InferRequestedOutput("weight:site1", binary_data=False), triton.InferRequestedOutput("upper")]
    parameters = {"rule": "d-ens-norm", "level": 0.8, "explain": True}
    result = client.infer(
        "confero", tensors(binary_data=False), outputs=wanted, parameters=parameters, headers=bearer(rig)
    )
    files = expected(rig, "--rule", "d-ens-norm", "--level", "0.8", "--explain")
    assert outputs(result) == {name: files[name] for name in ["weight:site1", "upper"]}


def test_an_unbounded_interval_is_infinite_in_binary(rig, client):
    result = outputs(client.infer("confero", tensors(), parameters={"level": 0.9999}, headers=bearer(rig)))
    assert (result["lower"], result["upper"]) == ([-np.inf] * len(ROWS), [np.inf] * len(ROWS))


@pytest.mark.parametrize("dtype", ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"])
def test_one_matrix_of_any_datatype(rig, client, dtype):
    matrix = (np.arange(18).reshape(2, 9) % 4 - (dtype[0] in "if")).astype(dtype)
    rig.write("matrix.csv", [dict(zip(COLUMNS, row, strict=True)) for row in matrix.astype(int).tolist()])
    result = client.infer("confero", [tensor("rows", matrix)], headers=bearer(rig))
    assert outputs(result) == expected(rig, queries="matrix.csv")


def test_refusals_reach_the_caller_as_messages(rig, client):
    with pytest.raises(InferenceServerException, match="quorum is 3"):
        client.infer("confero", tensors(), parameters={"quorum": 3}, headers=bearer(rig))
    with pytest.raises(InferenceServerException, match="compressed"):
        client.infer("confero", tensors(), request_compression_algorithm="gzip", headers=bearer(rig))


def test_a_batch_in_another_unit_and_an_unseen_level_are_named(rig):
    rows = [{**row, "x2": row["x2"] / 10 + 2.5} for row in simulated_rows(12, centre=0, seed=100)]
    rows[1]["soil"] = "lome"
    response = Caller(rig).call("/v1/predict", {"rows": rows})[1]
    one_sided = 'column "x2" lies above every site\'s usual values in 12 of 12 rows: check its unit or its codes'
    assert response["warnings"] == [one_sided]
    assert [row.get("unseen") for row in response["predictions"][:3]] == [None, ["soil"], None]

    data = [[row[name] for name in COLUMNS] for row in rows]
    matrix = {"name": "rows", "shape": [12, 9], "datatype": "BYTES", "data": data}
    response = Caller(rig).call("/v2/models/confero/infer", {"inputs": [matrix]})[1]
    first, second = json.loads(response["parameters"]["warnings"])
    assert first == one_sided
    assert second.startswith('column "soil" has a level that no site has learned in 1 of 12 rows, such as "lome"')


def test_every_route_behaves_as_the_openapi_description_says(rig):
    caller = Caller(rig)
    api = caller.call("/openapi.json")[1]
    OpenAPIV31SpecValidator(api).validate()
    assert caller.call("/v2/") == caller.call("/v2")
    parameters = {"explain": True, "level": 0.9999, "rule": "mean"}
    matrix = {"name": "rows", "shape": [1, 9], "datatype": "FP64", "data": [0] * 9}
    bodies = {
        "/v1/predict": {"rows": ROWS[:1], "parameters": parameters},
        "/v2/models/confero/infer": {"inputs": [matrix], "parameters": parameters},
    }

    def validate(value, described):
        schema = described["content"]["application/json"]["schema"]
        jsonschema.validate(value, {**schema, "components": api["components"]})

    assert bodies.keys() < api["paths"].keys()
    del api["paths"]["/metrics"]
    for path, methods in api["paths"].items():
        operation = methods["post" if path in bodies else "get"]
        if path in bodies:
            validate(bodies[path], operation["requestBody"])
        status, response = caller.call(path, bodies.get(path))
        assert status == 200, path
        if response is not None:
            validate(response, operation["responses"]["200"])

        stranger = Caller(rig)
        stranger.headers.clear()
        status, response = stranger.call(path, bodies.get(path))
        assert status == (200 if operation.get("security") == [{}] else 401), path
        if status == 401:
            validate(response, operation["responses"]["401"])
