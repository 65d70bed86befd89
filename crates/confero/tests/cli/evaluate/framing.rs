//! Classes, groups and times.

use std::fmt::Write;

use confero_net::Key;
use confero_smooth::standard_normal;

use super::{QUICK, approach, comparison, evaluate, rmse, verdict};
use crate::support::{Folder, assert_mentions};

/// Three sites of 20 persons with `visits` nearly equal rows each. `target` gets the person, a, and their own effect.
fn folder_of_persons(visits: usize, target: impl Fn(usize, f64, f64) -> String) -> Folder {
    let mut rng = Key::new(0).rng();
    let mut csv = String::from("site,person,a,b,y\n");
    for person in 0..60 {
        let own = [(); 3].map(|()| standard_normal(&mut rng));
        for _ in 0..visits {
            let [a, b, effect] = own.map(|own| own + 0.02 * standard_normal(&mut rng));
            writeln!(csv, "s{},p{person},{a},{b},{}", person / 20, target(person, a, effect)).unwrap();
        }
    }
    let folder = Folder::new();
    folder.write("data.csv", csv);
    folder
}

#[test]
fn with_groups_errors_are_those_for_new_persons_and_a_gain_counts_persons() {
    let folder = folder_of_persons(8, |_, a, effect| (a + effect).to_string());
    let by_rows = evaluate(&folder, "--site-column site --seeds 1 --independent");
    let by_persons = evaluate(&folder, "--site-column site --seeds 1");
    assert!(rmse(&by_rows, "own-site") < 0.3 && rmse(&by_persons, "own-site") > 0.6);
    assert_mentions(&by_persons["warnings"].to_string(), &["480 rows are of 60 persons", "--independent"]);

    let gain = &comparison(&by_persons, "familiarity", "pooled-constant")["overall"];
    assert!(gain["upper"].as_f64().unwrap() - gain["lower"].as_f64().unwrap() > 0.3, "{gain}");
    let refusal = folder.refused(&format!("{QUICK} --site-column site --group site"));
    assert_mentions(&refusal, &["both the group and the site column"]);
}

#[test]
fn no_verdict_turns_on_one_person() {
    let folder = folder_of_persons(3, |person, a, _| if person == 7 { 500.0 + a } else { a }.to_string());
    let evaluation = evaluate(&folder, "--site-column site --seeds 1 --group person");
    assert_mentions(&verdict(&evaluation), &["That turns on one group.", "The group of row number 2"]);
    assert_eq!([&evaluation["helps_members"], &evaluation["helps_clients"]], [false; 2]);
}

#[test]
fn classes_are_judged_by_their_probabilities_where_a_site_lacks_one() {
    let class = |person, a: f64, _| match a {
        ..0.0 => "low",
        0.8.. if person >= 20 => "high",
        _ => "middle",
    };
    let folder = folder_of_persons(4, |person, a, effect| class(person, a, effect).to_owned());
    let evaluation = evaluate(&folder, "--site-column site --seeds 2 --ignore person --report report.html");
    assert_eq!(evaluation["classes"], serde_json::json!(["high", "low", "middle"]));
    let figure = |name, metric: &str| approach(&evaluation, name)[metric]["mean"].as_f64().unwrap();
    for name in ["own-site", "learned", "pooled", "fedavg-tuned", "own-linear", "oracle"] {
        assert!(figure(name, "log_loss") < 0.6 * figure("pooled-constant", "log_loss"), "{name}");
        assert!(figure(name, "accuracy") > 0.8 && figure(name, "auc") > 0.9 && figure(name, "brier") < 0.3, "{name}");
    }
    assert_eq!(figure("pooled-constant", "auc"), 0.5);
    let fused = approach(&evaluation, "familiarity");
    assert!(fused["rmse"].is_null() && fused["width"].is_null() && fused["coverage"].as_f64().unwrap() > 0.85);
    assert!(figure("majority", "accuracy") > 0.7);
    let report = String::from_utf8(folder.read("report.html")).unwrap();
    assert_mentions(&report, &["Calibration", "logistic regression", "log loss"]);
    assert!(!report.contains("RMSE"));
}

#[test]
fn classes_that_are_mostly_named_by_numbers_stay_classes_for_fedavg() {
    let class = |a: f64| match a {
        ..0.0 => "1",
        1.0.. => "lost",
        _ => "2",
    };
    let folder = folder_of_persons(4, |_, a, _| class(a).to_owned());
    let evaluation = evaluate(&folder, "--site-column site --seeds 1 --ignore person --task classification");
    let log_loss = |name| approach(&evaluation, name)["log_loss"]["mean"].as_f64().unwrap();
    assert!(log_loss("fedavg-tuned") < 0.7 * log_loss("pooled-constant"), "{}", log_loss("fedavg-tuned"));
}
