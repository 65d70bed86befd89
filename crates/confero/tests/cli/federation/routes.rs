//! The public routes, byte by byte. tests/test_hub_clients.py puts real clients against them.

use std::sync::mpsc;

use confero_table::{Column, Feature, Kind, Table};
use serde_json::{Value, json};

use super::{mock::Mock, rig::Rig};
use crate::support::assert_mentions;

const INFER: &str = "/v2/models/confero/infer";

fn tensor(name: &str, shape: Value, data: Value) -> Value {
    json!({"name": name, "datatype": "FP64", "shape": shape, "data": data})
}

#[test]
fn nulls_nans_and_unbounded_intervals_survive_json() {
    let rig = Rig::plain("");
    let _site = rig.site("north", Mock::new(10.0));
    for empty in ["null", "NaN", "-Infinity"] {
        let body =
            format!(r#"{{"inputs": [{{"name": "a", "datatype": "FP64", "shape": [2], "data": [1, {empty}]}}]}}"#);
        assert_eq!(rig.request(&format!("POST {INFER}")).send(body).json()["outputs"][0]["data"], json!([11.0, 10.0]));
        let response = rig.request("POST /v1/predict").send(format!(r#"{{"rows": [{{"a": {empty}}}]}}"#)).json();
        assert_eq!(response["predictions"][0]["prediction"], 10.0);
    }
    // The mock's 19 residuals are 1 to 19: they bound 90% by the 18th, and say nothing of 99%.
    let at = |level| rig.post("/v1/predict", &json!({"rows": [{"a": 0}], "parameters": {"level": level}})).json();
    let bounds = |response: Value| json!(["prediction", "lower", "upper"].map(|key| &response["predictions"][0][key]));
    assert_eq!([bounds(at(0.9)), bounds(at(0.99))], [json!([10.0, -8.0, 28.0]), json!([10.0, null, null])]);
}

#[test]
fn every_form_of_request_reaches_the_site_as_the_same_table() {
    let (rig, (sender, seen)) = (Rig::plain(""), mpsc::channel());
    let mut model = Mock::new(0.0).with(move |rows, _| sender.send(rows.clone()).unwrap());
    let feature = |name: &str, kind| Feature { name: name.into(), kind };
    model.profile.columns.extend([feature("ward", Kind::Level), feature("day", Kind::Date)]);
    let _site = rig.site("north", model);
    let expected = Table::new([
        ("a", Column::Numbers(vec![1.5, f64::NAN])),
        ("ward", Column::Levels([Some("9007199254740993"), Some("Süd \"2\"")].into_iter().collect())),
        ("day", Column::Dates(vec![86_400.0, f64::NAN])),
    ])
    .unwrap();
    let (id, text) = (9_007_199_254_740_993_u64, "Süd \"2\"");

    let rows = json!([{"DAY": "1970-01-02", "a": "1.5", "ward": id, "name": "Erika"}, {" Ward": text, "day": ""}]);
    let matrix = tensor("x", json!([2, 3]), json!([[1.5, id, "1970-01-02"], [null, text, null]]));
    let columns = [
        tensor("a", json!([2, 1]), json!([[1.5], [null]])),
        tensor("name", json!([2]), json!(["Erika", "Max"])),
        tensor("ward", json!([2]), json!([id, text])),
        tensor("day", json!([2]), json!(["1970-01-02T00:00:00Z", null])),
    ];
    for (path, body) in [
        ("/v1/predict", json!({"rows": rows})),
        (INFER, json!({"inputs": [matrix]})),
        (INFER, json!({"inputs": columns})),
    ] {
        rig.post(path, &body).json();
        assert_eq!(seen.try_recv().unwrap(), expected, "{body}");
    }
}

#[test]
fn wrong_requests_are_told_what_is_wrong() {
    let rig = Rig::plain("");
    rig.post("/v1/predict", &json!({"rows": []})).assert_refusal(503, &["no site has served"]);
    let _site = rig.site("north", Mock::new(0.0));
    assert_eq!(rig.post("/v1/predict", &json!({"rows": []})).json()["predictions"], json!([]));
    let with = |parameters| json!({"rows": [{"a": 1}], "parameters": parameters});
    for (body, mention) in [
        (json!({"rows": [{"a": 1}, {"a": "one"}]}), "\"one\" in column \"a\" in row 1 (from 0) is no number"),
        (json!({"rows": [{"a": "1,500"}]}), "could be a fraction or thousands: write it as in"),
        (json!({"rows": [{"a": [1]}]}), "a list or an object"),
        (json!({"rows": [{"a": 1, "A": 2}]}), "twice"),
        (json!({"rows": [{"b": 1}]}), "no column \"a\""),
        (json!({"rows": [], "rule": "mean"}), "unknown field `rule`"),
        (with(json!({"quorom": 2})), "no parameter \"quorom\""),
        (with(json!({"rule": "best"})), "d-ens-norm"),
        (with(json!({"level": 90})), "between 0 and 1"),
        (with(json!({"deadline": 1e300})), "at most 120"),
    ] {
        rig.post("/v1/predict", &body).assert_refusal(400, &[mention]);
    }
    let encoded = |content_type: &str, cell: &str| {
        let parameters = json!({"content_type": content_type});
        json!({"name": "a", "datatype": "BYTES", "shape": [1], "parameters": parameters, "data": [cell]})
    };
    let good = tensor("a", json!([1]), json!([1]));
    for (body, mention) in [
        (json!({"inputs": []}), "no inputs"),
        (json!({"inputs": [tensor("a", json!([3]), json!([1, 2]))]}), "3 values"),
        (json!({"inputs": [tensor("x", json!([1, 2]), json!([1, 2]))]}), "shape [1, 1]"),
        (json!({"inputs": [tensor("floor", json!([1]), json!([1]))]}), "no column \"a\""),
        (json!({"inputs": [encoded("zip", "1")]}), "content type \"zip\""),
        (json!({"inputs": [encoded("base64", "1.5")]}), "in base64 at position 0"),
        (json!({"inputs": [encoded("pd_json", "[1]")]}), "one JSON text"),
        (json!({"inputs": [good], "parameters": {"content_type": "base64"}}), "give it per input"),
        (json!({"inputs": [good, good]}), "two columns"),
        (json!({"inputs": [good], "outputs": [{"name": "y"}]}), "no output \"y\""),
        (
            json!({"inputs": [{"name": "a", "datatype": "FP64", "shape": [1], "parameters": {"binary_data_size": 8}}]}),
            "more bytes",
        ),
    ] {
        rig.post(INFER, &body).assert_refusal(400, &[mention]);
    }
    rig.request(&format!("POST {INFER}"))
        .header("inference-header-content-length", 3)
        .send("{}")
        .assert_refusal(400, &["Length"]);
    rig.post("/v2/models/other/infer", &json!({})).assert_refusal(404, &["confero"]);
    rig.request(&format!("GET {INFER}")).send("").assert_refusal(405, &["method"]);
}

#[test]
fn a_guess_at_a_cell_and_a_column_that_is_filled_in_are_told() {
    let rig = Rig::plain("");
    let _site = rig.site("north", Mock::new(0.0));
    rig.operate("schema --add b:number --optional b");
    for (cell, reading) in [("F", "0"), ("none", "missing"), ("55%", "0.55")] {
        let warnings = rig.post("/v1/predict", &json!({"rows": [{"a": cell}]})).json()["warnings"].to_string();
        assert_mentions(&warnings, &[&format!("was read as {reading}"), "no column"]);
    }
}

#[test]
fn a_name_stays_text_in_the_metrics() {
    let rig = Rig::plain("");
    let _site = rig.site(r#"a"}\b"#, Mock::new(0.0));
    assert_mentions(
        rig.request("GET /metrics").send("").text(),
        &[r#"confero_site_online{site="a\"}\\b"} 1"#, "# EOF"],
    );
    let refused = rig.command("hub invite --state hub").arg("two\nlines").output().unwrap();
    assert_eq!(refused.status.code(), Some(2));
}
