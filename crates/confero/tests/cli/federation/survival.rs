//! Times to an event through a hub.

use std::fmt::Write;

use confero::{Fusion, Hub, Table};
use serde_json::{Value, json};

use super::{
    mock::Mock,
    rig::{Process, Rig},
};
use crate::support::{Printed, assert_mentions};

const DICTIONARY: &str = r#"{"fields": [
    {"name": "a", "type": "number", "constraints": {"minimum": -2, "maximum": 2}},
    {"name": "days", "type": "number", "role": "target", "constraints": {"minimum": 0, "maximum": 400}},
    {"name": "died", "type": "boolean", "role": "event"}
]}"#;
const QUICK: &str = "--dictionary dictionary.json --width 8 --epochs 10";
const FILES: &str = "predict rows.csv --model long.model --model short.model";

/// The hazard grows with `a`, and follow-up ends on the day `end`.
fn cohort(rows: u32, end: f64) -> String {
    (1..=rows).fold(String::from("a,days,died\n"), |mut csv, row| {
        let [a, chance] = [0.618_034, 0.414_214].map(|step| (f64::from(row) * step + end / 7.0).fract());
        let (a, days) = (2.0 * a - 1.0, -chance.ln() * 150.0 * (1.5 - 3.0 * a).exp());
        writeln!(csv, "{a:.3},{:.1},{}", days.min(end), u8::from(days < end)).unwrap();
        csv
    })
}

/// One site has followed its rows for 200 days, and the other for 300.
fn federation(flags: &str) -> (Rig, [Process; 2]) {
    let rig = Rig::plain(flags);
    rig.folder.write("dictionary.json", DICTIONARY);
    rig.folder.write("rows.csv", "a\n-0.8\n0.8\n");
    assert_mentions(&rig.operate("schema --dictionary dictionary.json"), &["Columns: a:number\n", "Task: survival"]);
    let sites = [("long", 300.0), ("short", 200.0)].map(|(name, end)| {
        rig.folder.write("site.csv", cohort(200, end));
        rig.folder.run(&format!("train site.csv --name {name} --out {name}.model {QUICK}"));
        rig.join(name);
        rig.serve_model(name)
    });
    (rig, sites)
}

/// The cell in the first row of a CSV file, as JSON has it.
fn first_cell(csv: &str, column: &str) -> Value {
    let [names, cells] = [0, 1].map(|line| csv.lines().nth(line).unwrap().split(','));
    names.zip(cells).find(|&(name, _)| name == column).unwrap().1.parse::<f64>().ok().into()
}

#[test]
fn every_route_gives_the_risks_that_the_files_give() {
    let (rig, _sites) = federation("");
    let flags = "--horizon 250 --horizon 45.5 --horizon 301 --explain";
    let files = rig.folder.run(&format!("{FILES} {flags}")).stdout;
    assert_eq!(Printed::expecting(0, rig.predict(&format!("rows.csv {flags}"))).stdout, files);
    assert_eq!(Printed::expecting(0, rig.predict("rows.csv")).stdout, rig.folder.run(FILES).stdout);
    let risks = ["risk:45.5", "risk:250", "risk:301"].map(|column| first_cell(&files, column).as_f64());
    assert!(risks[0].unwrap() < risks[1].unwrap() && risks[2].is_none(), "{risks:?}");

    let parameters = json!({"horizons": [250, 45.5, 301], "explain": true});
    let plain = rig.post("/v1/predict", &json!({"rows": [{"a": -0.8}, {"a": 3}], "parameters": parameters})).json();
    let inputs = json!([{"name": "a", "datatype": "FP64", "shape": [1], "data": [-0.8]}]);
    let request = json!({"inputs": inputs, "parameters": {"horizons": "[250, 45.5, 301]"}});
    let tensors = rig.post("/v2/models/confero/infer", &request).json();
    let [row, refused] = [0, 1].map(|row| &plain["predictions"][row]);
    for column in ["risk:45.5", "risk:250", "risk:301", "lower:250", "upper:45.5", "median"] {
        let tensor = tensors["outputs"].as_array().unwrap().iter().find(|output| output["name"] == column).unwrap();
        assert_eq!([&row[column], &tensor["data"][0]], [&first_cell(&files, column); 2], "{column}");
        assert_eq!(refused[column], Value::Null);
    }
    assert_eq!([0, 1].map(|site| row["shares"][site]["mean:250"].is_null()), [false, true]);

    let (hub, queries) = (Hub::connect(&rig.url, &rig.token, None).unwrap(), Table::read(rig.folder.path("rows.csv")));
    let fused = hub.predict(&queries.unwrap(), &Fusion::default().horizon(250.0).horizon(45.5)).unwrap().risks.unwrap();
    assert_eq!((fused.horizons, &fused.risks[0]), (vec![45.5, 250.0], &risks.into_iter().flatten().collect()));

    let status = rig.request("GET /v1/status").send("").json();
    assert_eq!((&status["horizons"], &status["classes"]), (&json!([50.0, 100.0, 200.0]), &json!([])));
    assert_eq!([0, 1].map(|site| status["sites"][site]["follow_up"].as_f64()), [Some(300.0), Some(200.0)]);
    assert_eq!(rig.request("GET /v2/models/confero").send("").json()["outputs"][0]["name"], "risk:50");
}

#[test]
fn a_member_learns_through_the_hub_what_it_learns_from_the_files() {
    let (rig, _sites) = federation("");
    rig.folder.write("member.csv", cohort(60, 250.0));
    let learn = format!("learn member.csv --name member --budget 500 {QUICK}");
    Printed::expecting(0, rig.output(&format!("{learn} --out hub.model --hub {}", rig.url)));
    rig.folder.run(&format!("{learn} --out files.model --model long.model short.model"));
    let [hub, files] =
        ["hub", "files"].map(|name| rig.folder.run(&format!("predict rows.csv --model {name}.model")).stdout);
    assert_eq!(hub, files);
    assert!(first_cell(&hub, "risk:100").as_f64().unwrap() < 0.4, "{hub}");
}

#[test]
fn bad_horizons_are_refused_before_any_site_is_asked() {
    let (rig, _sites) = federation("--max-memory-bytes 2000000");
    let ask = |horizons: Value| {
        rig.post("/v1/predict", &json!({"rows": vec![json!({"a": 0}); 50], "parameters": {"horizons": horizons}}))
    };
    ask(json!([5, -1])).assert_refusal(400, &["a horizon is -1"]);
    ask(json!([])).assert_refusal(400, &["from 1 to 1000 horizons"]);
    ask(json!("2,5")).assert_refusal(400, &["horizons must be numbers"]);
    ask(Value::from_iter(1..=1000)).assert_refusal(413, &["--max-memory-bytes"]);
    assert_eq!(rig.request("GET /v1/status").send("").json()["sites"][0]["jobs"]["answered"], 0);
    assert!(ask(json!(30)).json()["predictions"][0]["risk:30"].is_number());
    assert_mentions(&rig.folder.refused("hub schema --task regression --state hub"), &["has an event"]);
}

#[test]
fn numbers_have_no_horizons() {
    let rig = Rig::plain("");
    let _site = rig.site("north", Mock::new(0.0));
    let request = json!({"rows": [{"a": 0}], "parameters": {"horizons": [5]}});
    rig.post("/v1/predict", &request).assert_refusal(400, &["have no horizons"]);
}
