//! Studies of classes.

use super::{QUICK, RUN, figure, results, text, toy};
use crate::support::{Folder, assert_mentions};

/// The colour follows from the other columns.
fn folder_with(top: &str, rest: &str) -> Folder {
    let folder = toy("");
    let dataset = "[[dataset]]\nname = 'Toy'\nfile = 'toy.csv'\ntarget = 'colour'\nsite-column = 'site'\n";
    folder.write("plan.toml", format!("{top}\n{QUICK}{dataset}{rest}"));
    folder
}

#[test]
fn every_learner_is_scored_by_its_probabilities_and_no_unit_runs_twice() {
    let variants = "[[variant]]\nname = 'passes'\n[[variant]]\nname = 'bags'\nensemble = { members = 2, differ-in = 'rows' }\n\
                    [[check]]\nclaim = 'It learns'\nmeasure = 'accuracy'\nrule = 'familiarity'\nat-least = 0.7\n";
    let folder = folder_with("", variants);
    assert_mentions(&folder.run(RUN).stdout, &["Log loss", "majority", "holds"]);
    let rows = results(&folder);
    for variant in ["passes", "bags"] {
        let of = |column| figure(&rows, &[("variant", variant), ("rule", "familiarity")], column);
        assert!(of("log_loss") < 0.6 && of("auc") > 0.9 && of("coverage") > 0.8 && of("set_size") < 2.5, "{variant}");
    }
    assert!(!text(&folder, "out/report.html").contains("RMSE"));
    assert_mentions(&folder.run(RUN).stderr, &["0 of 2 units"]);
}

#[test]
fn what_makes_no_sense_for_classes_is_refused_before_any_training() {
    let cases = [
        ("rules = ['global-mean']", "", "it compares numbers by their size"),
        ("", "[[variant]]\nname = 'noisy'\ntarget-noise = 1.0", "variant \"noisy\" changes a number"),
        ("", "[[check]]\nclaim = 'c'\nmeasure = 'rmse'\nrule = 'mean'\nat-most = 1.0", "a classification has no rmse"),
        ("version = 1", "task = 'classification'", "give version = 2"),
    ];
    for (top, rest, cause) in cases {
        let folder = folder_with(top, rest);
        assert_mentions(&folder.refused(RUN), &["plan.toml, line", cause]);
        assert!(!folder.path("out").exists());
    }
}
