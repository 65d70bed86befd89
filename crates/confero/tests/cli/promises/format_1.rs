//! What the files of format 1 must still do.

use super::stored::{assert_same_audit, assert_same_cells, serve_as_exact, stored, stored_hub, text};
use crate::support::{Printed, assert_mentions};

/// What release 0.2, which kept the arithmetic of 0.1, printed for `north.model` at level 0.5.
const ALONE: &str = "\
prediction,lower,upper,familiar,answered
0.01022874967302001,-0.18257999087871504,0.20303749022475506,true,1
4.1842336665146105,3.8028464913865516,4.565620841642669,false,1
3.5159739436782074,3.198406400451566,3.8335414869048487,true,1
3.407000490687116,3.096500433115081,3.7175005482591508,false,1
";

#[test]
fn a_lone_model_gives_the_predictions_and_intervals_that_it_gave() {
    assert_same_cells(&stored("format-1").run("predict queries.csv --model north.model --level 0.5").stdout, ALONE);
}

#[test]
fn fused_models_each_give_the_answers_that_they_gave() {
    let folder = stored("format-1");
    let printed = folder.run("predict queries.csv --model north.model --model south.model --explain --level 0.5");
    let own_answers = |csv: &str| {
        let names = csv.lines().next().unwrap().split(',').cycle();
        let cells = csv.lines().flat_map(|line| line.split(',')).zip(names);
        let own = cells.filter(|(_, name)| name.starts_with("mean:") || name.starts_with("uncertainty:"));
        own.map(|(cell, _)| cell).collect::<Vec<_>>().join(",")
    };
    assert_same_cells(&own_answers(&printed.stdout), &own_answers(&text(&folder, "predictions.csv")));
}

#[test]
fn a_hub_and_its_site_go_on_with_their_credentials_cap_budget_and_audit() {
    let rig = stored_hub("format-1");
    assert_mentions(&rig.operate("status"), &["north", "analyst", "south", "0.75", "colour"]);
    assert_same_audit(&rig.folder, "north");
    rig.operate("token guest --valid-for 1d");

    // The budget is ten rows, and the four queries were asked once before the state was stored.
    assert_mentions(&rig.folder.refused("site serve --state north --model north.model"), &["train it again"]);
    let _site = serve_as_exact(&rig, "north");
    let served = Printed::expecting(0, rig.predict("queries.csv")).stdout;
    assert_eq!(served, rig.folder.run("predict queries.csv --model north.model").stdout);
    assert_mentions(str::from_utf8(&rig.predict("queries.csv").stderr).unwrap(), &["budget is spent"]);
}
