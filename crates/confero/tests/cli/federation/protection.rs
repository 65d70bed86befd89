//! What a hub keeps from leaving: exact answers if it is told to, and a column that only one site has.

use std::sync::mpsc;

use confero_answers::{Guarantee, Protection};
use confero_table::{Column, Feature, Kind};
use serde_json::{Value, json};

use super::{
    mock::{Mock, counting},
    relay::{Relay, find},
    rig::{Rig, wait_until},
};
use crate::support::{Printed, assert_mentions};

fn with_protection(protection: Protection) -> Mock {
    let mut model = Mock::new(1.0);
    model.profile.protection = protection;
    model
}

#[test]
fn the_hub_shows_who_shares_exact_answers_and_can_refuse_them() {
    let rig = Rig::plain("");
    let bold = rig.site("bold", with_protection(Protection::Exact));
    let _careful = rig.site("careful", with_protection(Protection::default()));
    let told = |list: &Value| json!([list[0]["protection"], list[1]["protection"]]);
    let status: Value = serde_json::from_str(&rig.operate("status --json")).unwrap();
    assert_eq!(told(&status["accounts"]), json!(["exact", "protected"]));
    assert_eq!(told(&rig.request("GET /v1/status").send("").json()["sites"]), json!(["exact", "protected"]));
    assert!(rig.operate("status").lines().any(|line| line.starts_with("bold") && line.ends_with("exact")));

    rig.operate("exact refuse");
    assert_mentions(&bold.outcome().unwrap_err().to_string(), &["without --share exact"]);
    assert_eq!(rig.ask(&counting(1)).answered, ["careful"]);
    rig.operate("exact allow");
    let bold = rig.start_site("bold", with_protection(Protection::Exact));
    wait_until("it is back", || bold.control.is_online());
}

#[test]
fn the_hub_shows_each_epsilon_and_refuses_a_larger_one_or_none() {
    let rig = Rig::plain("");
    let private = |epsilon| with_protection(Protection::Differential(Guarantee { epsilon, delta: 1e-7 }));
    let served = [rig.site("loose", private(8.0)), rig.site("measured", with_protection(Protection::default()))];
    let _strict = rig.site("strict", private(3.0));
    let told = |list: &Value| Value::from_iter((0..3).map(|at| json!([list[at]["epsilon"], list[at]["delta"]])));
    let expected = json!([[8.0, 1e-7], [null, null], [3.0, 1e-7]]);
    let status: Value = serde_json::from_str(&rig.operate("status --json")).unwrap();
    let sites = status["accounts"].as_array().unwrap().iter().filter(|account| account["role"] == "site");
    assert_eq!(told(&sites.cloned().collect()), expected);
    assert_eq!(told(&rig.request("GET /v1/status").send("").json()["sites"]), expected);
    assert!(rig.operate("status").lines().any(|line| line.starts_with("loose") && line.ends_with("epsilon 8")));

    rig.operate("epsilon 3");
    for site in served {
        assert_mentions(&site.outcome().unwrap_err().to_string(), &["--epsilon 3 or less"]);
    }
    assert_mentions(&rig.start_site("loose", private(3.01)).outcome().unwrap_err().to_string(), &["--epsilon 3"]);
    assert_eq!(rig.ask(&counting(1)).answered, ["strict"]);
    assert_eq!(rig.request("GET /v1/status").send("").json()["most_epsilon"], 3.0);
    assert_mentions(&rig.folder.refused("hub epsilon 0 --state hub"), &["must be positive"]);
    assert_mentions(&rig.operate("status"), &["an epsilon of at most 3"]);

    rig.operate("epsilon");
    let loose = rig.start_site("loose", private(8.0));
    wait_until("it is back", || loose.control.is_online());
}

#[test]
fn a_policy_that_asks_for_more_persons_stops_a_model_at_once() {
    let rig = Rig::plain("");
    let _site = rig.site("north", with_protection(Protection::default()));
    rig.folder.write("north/policy.toml", "version = 1\nfewest_persons = 10");
    assert!(rig.ask(&counting(1)).answered.is_empty());
    let error = rig.start_site("north", with_protection(Protection::Exact)).outcome().unwrap_err();
    assert_mentions(&error.to_string(), &["shares its exact part", "--fewest-persons 10"]);
}

#[test]
fn a_column_that_only_the_first_site_has_is_not_sent_until_the_operator_confirms_it() {
    let ((rig, relay), (sender, heard)) = (Relay::before_hub("http"), mpsc::channel());
    let mut careless = Mock::new(1.0).with(move |rows, _| sender.send(rows.get("record").unwrap().kind()).unwrap());
    let feature = |name: &str, kind| Feature { name: name.into(), kind };
    careless.profile.columns.extend([feature("record", Kind::Level), feature("note", Kind::Empty)]);
    let _sites = [rig.site("first", careless), rig.site("second", Mock::new(3.0))];
    let mut rows = counting(1);
    for name in ["record", "note"] {
        rows.push(name, Column::Levels([Some("Erika")].into_iter().collect())).unwrap();
    }
    rig.folder.write("queries.csv", "a,record,note\n0,Erika,Erika\n");
    let named = ["only site \"first\" has column \"record\"", "--confirm"];

    assert_eq!(rig.ask(&rows).forecast.mean, [2.0]);
    assert_mentions(&Printed::expecting(0, rig.predict("queries.csv")).stderr, &named);
    assert!(relay.requests().iter().all(|(_, body)| find(body, "Erika").is_none()));
    let response = rig.post("/v1/predict", &json!({"rows": [{"a": 0, "record": "Erika"}]})).json();
    assert_mentions(response["warnings"][0].as_str().unwrap(), &named);
    assert_eq!(heard.try_iter().collect::<Vec<_>>(), [Kind::Empty; 3]);
    assert_eq!(rig.request("GET /v1/status").send("").json()["columns"].as_array().unwrap().len(), 1);
    assert_mentions(&rig.operate("status"), &named);

    rig.operate("schema --confirm RECORD");
    rig.ask(&rows);
    assert_eq!(heard.try_recv(), Ok(Kind::Level));
}
