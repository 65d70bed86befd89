//! What the files of format 1 must still do.

use super::stored::{assert_same_audit, assert_same_cells, stored, stored_hub, text};
use crate::support::{Printed, assert_mentions};

#[test]
fn models_give_the_answers_that_they_gave() {
    let folder = stored("format-1");
    let printed = folder.run("predict queries.csv --model north.model --model south.model --explain --level 0.5");
    assert_same_cells(&printed.stdout, &text(&folder, "predictions.csv"));
}

#[test]
fn a_hub_and_its_site_go_on_with_their_credentials_cap_budget_and_audit() {
    let rig = stored_hub("format-1");
    assert_mentions(&rig.operate("status"), &["north", "analyst", "south", "0.75", "colour"]);
    assert_same_audit(&rig.folder);

    // The budget is ten rows, and the four queries were asked once before the state was stored.
    let _site = rig.serve_model("north");
    let served = Printed::expecting(0, rig.predict("queries.csv")).stdout;
    assert_eq!(served, rig.folder.run("predict queries.csv --model north.model").stdout);
    assert_mentions(str::from_utf8(&rig.predict("queries.csv").stderr).unwrap(), &["budget is spent"]);
}
