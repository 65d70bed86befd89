use serde_json::json;

use super::{change_targets, evaluate, folder_of, rmse, verdict};
use crate::support::assert_mentions;

#[test]
fn a_site_whose_target_is_in_another_unit_is_named_and_gets_no_weight() {
    for factor in [1.0 / 7.0, 7.0] {
        let folder = folder_of(&[("north", 60, 0.0), ("daily", 60, 0.013), ("south", 60, 0.026), ("west", 60, 0.039)]);
        change_targets(&folder, |_, site, y| (30.0 + 4.0 * y) * if site == "daily" { factor } else { 1.0 });
        let found = evaluate(&folder, "--site-column site --seeds 2");
        let warning = found["warnings"][0].as_str().unwrap();
        assert_mentions(warning, &["site \"daily\" may have the target in another unit", "--accept-units"]);
        assert_mentions(&verdict(&found), &["Check the units", "\"daily\""]);
        let [doubt] = &found["unit_doubts"].as_array().unwrap()[..] else { panic!("{}", found["unit_doubts"]) };
        assert!((doubt["factor"].as_f64().unwrap() / factor - 1.0).abs() < 0.15, "{doubt}");
        assert!(found["plots"]["weights"][0][1].as_f64().unwrap() < 0.01);
        assert!(rmse(&found, "own-site") < 3.0 * factor.max(1.0));

        let accepted = evaluate(&folder, "--site-column site --seeds 1 --accept-units daily");
        assert_eq!([&accepted["warnings"], &accepted["unit_doubts"]], [&json!([]); 2]);
    }
}
