//! What the state folders, answers and replies of release 0.3 must still do.

use serde_json::Value;

use super::stored::{assert_same_audit, assert_same_cells, stored, stored_hub_at, text};
use crate::support::{Printed, assert_mentions};

const MEMBER: &str = "learn member.csv --dictionary dictionary.json --width 8 --depth 1";
/// Stored answers belong to the hub's address.
const PORT: u16 = 29_471;

#[test]
fn a_hub_and_its_sites_go_on_with_their_dictionary_demands_spending_and_answers() {
    let rig = stored_hub_at("state-3", PORT);
    assert_mentions(&rig.operate("status"), &["Exact answers: refused", "8"]);
    assert_same_audit(&rig.folder, "south");

    // No site is online, so all answers come from the file.
    let learn = format!("{MEMBER} --queries public.csv --hub {} --ca hub/ca.pem --out learned.model --json", rig.url);
    let summary: Value = serde_json::from_str(&Printed::expecting(0, rig.output(&learn)).stdout).unwrap();
    assert_eq!((summary["teachers"].as_array().unwrap().len(), &summary["queries"]), (2, &138.into()));

    // A second model would pass the sites' total of 4, so these must count as paid for.
    let _sites = ["south", "east"].map(|site| rig.serve_model(site));
    let served = Printed::expecting(0, rig.predict("queries.csv --explain")).stdout;
    assert_same_cells(&served, &text(&rig.folder, "through-hub.csv"));
}

#[test]
fn a_reply_still_teaches() {
    let printed = stored("state-3").run(&format!("{MEMBER} --queries public.csv --reply reply.json --out mine.model"));
    assert_mentions(&printed.stdout, &["138 queries"]);
}

#[test]
fn queries_are_drawn_again_from_the_summary_that_was_paid_for() {
    let folder = stored("state-3");
    folder.run(&format!("{MEMBER} --epsilon 1 --state member --budget 100 --dry-run again.csv"));
    assert_same_cells(&text(&folder, "again.csv"), &text(&folder, "drawn.csv"));
    assert_eq!(text(&folder, "confero-sent.jsonl").lines().count(), 4);
}
