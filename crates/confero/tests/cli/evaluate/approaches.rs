use serde_json::Value;

use super::{QUICK, approach, change_targets, evaluate, folder_of, rmse};
use crate::support::assert_mentions;

#[test]
fn sites_far_apart_gain_nothing_from_fusing() {
    let folder = folder_of(&[("north", 200, 0.0), ("south", 200, 10.0), ("west", 200, -10.0)]);
    let found = evaluate(&folder, "--site-column site --seeds 2");
    assert_eq!(found["helps"], false);
    let own = rmse(&found, "own-site");
    assert!(own < 0.6 && (rmse(&found, "familiarity") / own - 1.0).abs() < 0.01 && rmse(&found, "oracle") == own);
    assert!(rmse(&found, "mean") > 10.0 * own && rmse(&found, "new-site") > 10.0 * own);
    // Always answering the target's mean would err by 16.
    assert!(rmse(&found, "pooled") < 2.5 && rmse(&found, "fedavg") < 8.0, "{found}");
    let familiarity = approach(&found, "familiarity");
    assert!(familiarity["rmse"]["sd"].is_f64());
    for name in ["familiarity", "own-site", "pooled"] {
        let [coverage, width] = ["coverage", "width"].map(|key| approach(&found, name)[key].as_f64().unwrap());
        assert!((0.84..=0.96).contains(&coverage), "{name} covers {coverage}");
        // Normal errors would need 3.3 times their RMSE.
        assert!((2.3..=4.5).contains(&(width / rmse(&found, name))), "{name} is {width} wide");
    }
    let sent = |name| approach(&found, name)["bytes"]["training"].as_u64().unwrap();
    assert_eq!([sent("own-site"), sent("pooled")], [0, 480 * 4 * 8]);
    assert!(0 < sent("familiarity") && sent("familiarity") < sent("fedavg"));
    // Three cells go to each site. A mean, u, a log-density, three scales and a flag come back.
    assert_eq!(familiarity["bytes"]["per_query"], 3 * (3 * 8 + 6 * 8 + 1));
}

#[test]
fn the_peers_that_are_told_the_site_find_what_no_column_shows() {
    let folder = folder_of(&[("north", 150, 0.0), ("south", 150, 0.013), ("west", 150, 0.026)]);
    change_targets(&folder, |_, site, y| if site == "north" { y + 6.0 } else { y });
    let found = evaluate(&folder, "--site-column site --seeds 1");
    // The offset alone is worth an RMSE of 2.8.
    for blind in ["pooled", "fedavg", "pooled-linear"] {
        assert!((2.6..3.3).contains(&rmse(&found, blind)), "{blind} has {}", rmse(&found, blind));
    }
    for told in ["pooled-with-site", "fedavg-tuned", "learned"] {
        assert!(rmse(&found, told) < 0.5, "{told} has {}", rmse(&found, told));
    }
    // y is 2a + b² + a colour's bonus + noise. A line misses b² and the noise, and a constant misses all.
    assert!((0.26..0.35).contains(&rmse(&found, "own-linear")), "{}", rmse(&found, "own-linear"));
    assert!((1.3..1.6).contains(&rmse(&found, "own-constant")), "{}", rmse(&found, "own-constant"));
}

#[test]
fn others_hear_only_protected_parts_and_a_site_too_small_for_one_still_learns() {
    let folder = folder_of(&[("north", 80, 0.0), ("south", 80, 0.013), ("tiny", 12, 0.026)]);
    let flags = "--site-column site --seeds 1";
    let exact = evaluate(&folder, flags);
    let line = format!("{} {flags} --json --fewest-persons 20", QUICK.replace("--share exact", ""));
    let protected: Value = serde_json::from_str(&folder.run(&line).stdout).unwrap();
    assert_eq!([&protected["share"], &exact["share"]], ["protected", "exact"]);
    for private in ["own-site", "pooled"] {
        assert_eq!(rmse(&protected, private), rmse(&exact, private));
    }
    for shared in ["familiarity", "best-site", "learned"] {
        assert_ne!(rmse(&protected, shared), rmse(&exact, shared));
    }
    assert_mentions(&protected["warnings"].to_string(), &["tiny", "answers nobody"]);
    assert_eq!(protected["plots"]["weights"][2][2], 0.0);
}
