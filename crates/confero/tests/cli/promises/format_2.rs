//! What the files of format 2 must still do.

use std::{collections::BTreeSet, fs, path::Path};

use serde_json::{Map, Value, json};

use super::stored::{
    assert_same_audit, assert_same_cells, assert_same_predictions, models, serve_as_exact, stored, stored_hub, text,
};
use crate::support::{Printed, assert_mentions};

#[test]
fn models_give_the_answers_that_they_gave() {
    assert_same_predictions("format-2");
}

/// Read here without the program's own decoder.
fn header_of(model: &Path) -> Map<String, Value> {
    let bytes = fs::read(model).unwrap();
    let (length, rest) = bytes.split_first_chunk().unwrap();
    let container: Value = serde_json::from_slice(&rest[..u64::from_le_bytes(*length) as usize]).unwrap();
    serde_json::from_str(container["__metadata__"]["confero"].as_str().unwrap()).unwrap()
}

#[test]
fn every_part_of_the_header_is_filled_in_a_sample_of_each_task_that_has_it() {
    let headers: Vec<_> = models("format-2").iter().map(|model| header_of(model)).collect();
    assert!(headers.iter().all(|header| header["version"] == 2));
    let parts: BTreeSet<&str> = headers.iter().flat_map(Map::keys).map(String::as_str).collect();
    let unfilled = |task: &str| -> Vec<&str> {
        let is_filled = |value: &Value| ![json!(null), json!([]), json!({})].contains(value);
        let of_task = || headers.iter().filter(|header| header["framing"]["task"] == task);
        parts.iter().copied().filter(|part| !of_task().filter_map(|header| header.get(*part)).any(is_filled)).collect()
    };
    assert_eq!(unfilled("regression"), ["classifier"]);
    assert_eq!(unfilled("classification"), ["errors"]);
}

#[test]
fn an_acceptance_still_holds() {
    let folder = stored("format-2");
    let warnings =
        || folder.run("predict queries.csv --model north.model --model south.model --model west.model").stderr;
    assert!(!warnings().contains("may have the target in another unit"));
    fs::remove_file(folder.path("west.model.accepted")).unwrap();
    assert_mentions(&warnings(), &["\"west\" may have the target in another unit"]);
}

#[test]
fn a_hub_and_its_sites_go_on_with_their_units_schema_tokens_budget_and_audit() {
    let mut rig = stored_hub("format-2");
    assert_mentions(&rig.operate("status"), &["which is held", "accepted: west", "Optional in queries: gappy"]);
    assert_same_audit(&rig.folder, "north");

    // These answers depend on the cap, the acceptance, the optional column and the policy.
    let _sites = ["north", "south", "west"].map(|site| serve_as_exact(&rig, site));
    let served = Printed::expecting(0, rig.predict("no-gappy.csv --explain")).stdout;
    assert_same_cells(&served, &text(&rig.folder, "through-hub.csv"));
    // The budget is ten rows, and the four queries were asked once before the state was stored.
    assert_mentions(str::from_utf8(&rig.predict("no-gappy.csv").stderr).unwrap(), &["budget is spent"]);

    rig.token = text(&rig.folder, "expired-token");
    assert_mentions(&Printed::expecting(2, rig.predict("no-gappy.csv")).stderr, &["expired"]);
}
