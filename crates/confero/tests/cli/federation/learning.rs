//! `confero learn` through a hub.

use std::sync::{Arc, Mutex};

use confero_task::{Classes, TargetSummary};
use serde_json::Value;

use super::{mock::Mock, rig::Rig};
use crate::support::{Printed, assert_mentions, site_csv};

fn member_of(rig: &Rig) -> String {
    rig.folder.write("member.csv", site_csv(40, 0.0));
    format!("learn member.csv --target y --out learned.model --hub {} --width 8 --epochs 5 --json", rig.url)
}

/// Also keeps every cell that it is asked about.
fn listening(offset: f64) -> (Mock, Arc<Mutex<Vec<f64>>>) {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let kept = Arc::clone(&heard);
    let mock = Mock::new(offset).with(move |rows, _| kept.lock().unwrap().extend(&*rows.get("a").unwrap().numbers()));
    (mock, heard)
}

#[test]
fn sites_hear_the_dry_run_and_those_that_drop_out_are_named() {
    let rig = Rig::plain("");
    let (open, heard) = listening(1.0);
    let (own, heard_by_own) = listening(2.0);
    let (late, gate) = Mock::new(3.0).gated();
    let _sites = [rig.site("open", open), rig.site("member", own), rig.site("poor", Mock::new(4.0))];
    let late = rig.site("late", late);
    rig.folder.write("poor/policy.toml", "version = 1\nbudget.total = 10");
    let line = member_of(&rig) + " --budget 600 --deadline 3";

    Printed::expecting(0, rig.output(&format!("{line} --dry-run sent.csv")));
    assert!(heard.lock().unwrap().is_empty());
    let printed = Printed::expecting(0, rig.output(&line));
    let listed: Vec<f64> =
        str::from_utf8(&rig.folder.read("sent.csv")).unwrap().lines().skip(1).map(|a| a.parse().unwrap()).collect();
    assert_eq!(*heard.lock().unwrap(), listed);
    assert!((550..=600).contains(&listed.len()) && heard_by_own.lock().unwrap().is_empty());
    assert_mentions(&printed.stderr, &["\"late\" is left out", "\"poor\" is left out: its query budget is spent"]);
    let summary: Value = serde_json::from_str(&printed.stdout).unwrap();
    assert_eq!(summary["teachers"].as_array().unwrap().len(), 1);
    assert!(!rig.folder.path("learned.model.answers").exists());
    drop(gate);
    drop(late);
}

/// Kills the command in its third batch. `go_on` gets that command's line, and returns how many queries it learned
/// from.
fn assert_goes_on_within_budget(go_on: impl Fn(&Rig, &str) -> usize) {
    let rig = Rig::plain("");
    let (site, heard) = listening(1.0);
    let (site, gate) = site.gated_at(3);
    let _site = rig.site("north", site);
    let line = member_of(&rig) + " --budget 1200";
    let first = rig.spawn("first", &line);
    gate.wait_for_query();
    drop(first);
    drop(gate);

    let queries = go_on(&rig, &line);
    let mut heard = heard.lock().unwrap().clone();
    let paid = heard.len();
    heard.sort_by(f64::total_cmp);
    heard.dedup();
    assert!(heard.len() == paid && (1150..=1200).contains(&paid), "{paid}");
    assert_eq!(queries, paid - 250);
    assert!(!rig.folder.path("learned.model.answers").exists());
}

#[test]
fn a_run_that_is_killed_goes_on_and_keeps_to_its_budget() {
    assert_goes_on_within_budget(|rig, line| {
        let summary: Value = serde_json::from_str(&Printed::expecting(0, rig.output(line)).stdout).unwrap();
        summary["queries"].as_u64().unwrap() as usize
    });
}

#[test]
fn a_rust_program_goes_on_from_the_answers_of_the_command() {
    assert_goes_on_within_budget(|rig, _| {
        let _own = rig.site("member", Mock::new(2.0));
        let out = rig.folder.path("learned.model");
        let table = confero::Table::read(rig.folder.path("member.csv")).unwrap();
        let hub = confero::Hub::connect(&rig.url, &rig.token, None).unwrap();
        let learning = confero::Learning::new(confero::Training::new("member", "y").width(8).epochs(5));
        let learned = learning.budget(1200).out(&out).from_hub(&table, &hub).unwrap();
        assert_eq!(learned.teachers, ["north"]);
        assert_eq!(learned.absent[0].site, "member");
        confero_model::Model::load(&out).unwrap().lineage().unwrap().queries as usize
    });
}

#[test]
fn with_no_other_site_it_fails_and_leaves_nothing() {
    let rig = Rig::plain("");
    let _own = rig.site("member", Mock::new(1.0));
    rig.folder.write("learned.model", "earlier");
    let printed = Printed::expecting(2, rig.output(&member_of(&rig)));
    assert_mentions(&printed.stderr, &["no other site", "it is the member's own"]);
    assert_eq!(rig.folder.read("learned.model"), b"earlier");
    assert!(!rig.folder.path("learned.model.answers").exists());
}

#[test]
fn a_site_that_stops_early_and_a_skip_of_nobody_are_named() {
    let rig = Rig::plain("");
    let (skipped, heard) = listening(2.0);
    let _sites = [rig.site("poor", Mock::new(1.0)), rig.site("north", skipped)];
    rig.folder.write("poor/policy.toml", "version = 1\nbudget.total = 300");
    let printed = Printed::expecting(0, rig.output(&(member_of(&rig) + " --skip NORTH --skip nowhere")));
    let early = "only 250 queries are used, since site \"poor\" stopped early";
    assert_mentions(&printed.stderr, &[early, "no site named \"nowhere\""]);
    assert!(heard.lock().unwrap().is_empty());
}

#[test]
fn a_classifier_learns_another_class_and_goes_on_from_its_journal() {
    let rig = Rig::plain("");
    let (site, heard) = listening(0.0);
    let site = site.with(|_, answers| {
        let chances = answers.mean.iter().map(|a| 0.99 / (1.0 + (-3.0 * a).exp()));
        answers.mean = chances.flat_map(|chance| [chance, 0.99 - chance, 0.01]).collect();
    });
    let (mut site, gate) = site.gated_at(2);
    let names = ["HIGH", "low", "odd"].map(String::from).into();
    site.profile.summary = TargetSummary::Classification(Classes { names, counts: vec![50, 49, 1] });
    let _site = rig.site("north", site);
    let line = member_of(&rig) + " --budget 700";
    let row =
        |row: i32| format!("{},{}\n", f64::from(row).sin(), if f64::from(row).sin() > 0.0 { "high" } else { "low" });
    rig.folder.write("member.csv", format!("a,y\n{}", (1..=40).map(row).collect::<String>()));
    let first = rig.spawn("first", &line);
    gate.wait_for_query();
    drop(first);
    drop(gate);

    let summary: Value = serde_json::from_str(&Printed::expecting(0, rig.output(&line)).stdout).unwrap();
    assert_eq!(summary["queries"], heard.lock().unwrap().len() - 250);
    assert!(summary["verdict"]["log_loss_learned"].as_f64().unwrap() < 0.4, "{summary}");
    assert_mentions(&rig.folder.run("inspect learned.model").stdout, &[r#""high" ("#, r#""odd" (0 rows)"#]);
}
