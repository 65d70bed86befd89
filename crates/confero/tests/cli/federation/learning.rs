//! `confero learn` through a hub.

use std::sync::{Arc, Mutex};

use confero_task::{Classes, TargetSummary};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{
    mock::Mock,
    rig::{Rig, wait_until},
};
use crate::support::{Printed, assert_mentions, site_csv};

fn member_of(rig: &Rig) -> String {
    rig.folder.write("member.csv", site_csv(40, 0.0));
    format!("learn member.csv --target y --out learned.model --hub {} --width 8 --epochs 5 --json", rig.url)
}

fn log(rig: &Rig) -> Vec<Value> {
    let text = String::from_utf8(rig.folder.read("confero-sent.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn summary(rig: &Rig, line: &str) -> Value {
    serde_json::from_str(&Printed::expecting(0, rig.output(line)).stdout).unwrap()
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
    let line = member_of(&rig) + " --budget 600 --deadline 2";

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
    let to_open = log(&rig).into_iter().filter(|line| line["sites"].as_array().unwrap().contains(&"open".into()));
    assert_eq!(to_open.map(|line| line["rows"].as_u64().unwrap()).sum::<u64>(), listed.len() as u64);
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
    let paid = heard.lock().unwrap().len();
    assert!((1150..=1200).contains(&paid), "{paid}");
    assert_eq!(queries, paid - 250);
    assert!(!rig.folder.path("learned.model.answers").exists());
}

#[test]
fn a_run_that_is_killed_goes_on_and_keeps_to_its_budget() {
    assert_goes_on_within_budget(|rig, line| summary(rig, line)["queries"].as_u64().unwrap() as usize);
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
    let line = member_of(&rig) + " --budget 1400";
    let row =
        |row: i32| format!("{},{}\n", f64::from(row).sin(), if f64::from(row).sin() > 0.0 { "high" } else { "low" });
    rig.folder.write("member.csv", format!("a,y\n{}", (1..=40).map(row).collect::<String>()));
    let first = rig.spawn("first", &line);
    gate.wait_for_query();
    drop(first);
    drop(gate);

    let summary: Value = serde_json::from_str(&Printed::expecting(0, rig.output(&line)).stdout).unwrap();
    // An answer of three classes counts twice against the budget.
    assert_eq!((heard.lock().unwrap().len(), &summary["queries"]), (700, &450.into()));
    assert!(summary["verdict"]["log_loss_learned"].as_f64().unwrap() < 0.4, "{summary}");
    assert_mentions(&rig.folder.run("inspect learned.model").stdout, &[r#""high" ("#, r#""odd" (0 rows)"#]);
}

#[test]
fn paid_answers_outlast_absent_sites_a_second_run_a_quorum_and_another_seed() {
    let rig = Rig::plain("");
    let (mock, heard) = listening(1.0);
    let (mock, gate) = mock.gated_at(2);
    let site = rig.site("north", mock.clone());
    let line = member_of(&rig);
    let first = rig.spawn("first", &line);
    gate.wait_for_query();
    assert_eq!(log(&rig).len(), 2, "a batch is logged before it is answered");
    assert_mentions(&Printed::expecting(1, rig.output(&format!("{line} --seed 1"))).stderr, &["another run"]);
    drop(first);
    drop(gate);
    site.control.stop();
    site.outcome().unwrap();

    assert_mentions(&Printed::expecting(1, rig.output(&line)).stderr, &["\"north\"", "answers are kept"]);
    assert!(!rig.folder.path("learned.model").exists());
    let site = rig.start_site("north", mock);
    wait_until("the site is online", || site.control.is_online());
    Printed::expecting(1, rig.output(&format!("{line} --quorum 2")));
    summary(&rig, &format!("{line} --seed 1 --budget 100"));

    let before = heard.lock().unwrap().len();
    let queries = summary(&rig, &line.replace(&rig.url, &format!("{}/", rig.url)))["queries"].as_u64().unwrap();
    assert!(queries > 4900 && heard.lock().unwrap().len() - before == queries as usize - 250, "{queries}");
    assert!(!rig.folder.path("learned.model.answers").exists());
}

#[test]
fn a_site_that_misses_a_deadline_is_asked_again() {
    let rig = Rig::plain("");
    let (mock, gate) = Mock::new(1.0).gated_at(2);
    let _sites = [rig.site("north", mock), rig.site("south", Mock::new(2.0))];
    let line = member_of(&rig) + " --deadline 2";
    let summary = std::thread::scope(|scope| {
        let learning = scope.spawn(|| summary(&rig, &line));
        gate.wait_for_query();
        wait_until("the batch is sent again", || log(&rig).len() > 2);
        drop(gate);
        learning.join().unwrap()
    });
    assert!(summary["queries"].as_u64().unwrap() > 4900 && summary["absent"] == json!([]), "{summary}");
}

#[test]
fn replies_by_file_give_the_model_of_a_hub_and_wrong_ones_are_named() {
    let rig = Rig::plain("");
    let _sites = [("north", 0.3), ("south", 0.7)].map(|(site, centre)| {
        rig.train(site, centre, "");
        rig.join(site);
        rig.serve_model(site)
    });
    rig.folder.write("member.csv", site_csv(40, 0.0));
    let line = "learn member.csv --target y --width 8 --epochs 5 --budget 400";
    let learn = |flags: &str| rig.command(&format!("{line} {flags}")).env("SOURCE_DATE_EPOCH", "0").output().unwrap();
    Printed::expecting(0, learn(&format!("--out hub.model --hub {}", rig.url)));
    Printed::expecting(0, learn("--dry-run queries.csv"));
    rig.folder.run("site answer queries.csv --model north.model --state by-file --out north.json");
    let [queries, state, out] = ["queries.csv", "from-rust", "south.json"].map(|name| rig.folder.path(name));
    let south = confero::Model::load(rig.folder.path("south.model")).unwrap();
    rig.folder.write("narrow.csv", "a,colour\n1,red\n");
    assert_mentions(&south.answer(rig.folder.path("narrow.csv"), &state, &out).unwrap()[0], &["no column \"b\""]);
    assert!(south.answer(queries, state, out).unwrap().is_empty());
    Printed::expecting(0, learn("--out files.model --reply south.json north.json"));
    assert!(rig.folder.read("files.model") == rig.folder.read("hub.model"));

    rig.folder.write("again.json", rig.folder.read("north.json"));
    rig.folder.write("cut.json", &rig.folder.read("north.json")[..2000]);
    for (flags, parts) in [
        ("north.json --seed 1", ["north.json", "other queries"]),
        ("north.json again.json", ["again.json", "repeats"]),
        ("south.json cut.json", ["cut.json", "damaged"]),
    ] {
        assert_mentions(&Printed::expecting(2, learn(&format!("--out no.model --reply {flags}"))).stderr, &parts);
    }
}

#[test]
fn the_answers_that_release_0_2_left_are_used_and_its_queries_are_not_sent_again() {
    // What its dry run wrote for the table below, with a budget of 200.
    let earlier: Vec<f64> = include_str!("queries-of-0.2.csv").lines().skip(1).map(|a| a.parse().unwrap()).collect();
    let rig = Rig::plain("");
    let (mock, heard) = listening(1.0);
    let _site = rig.site("north", mock);
    let line = member_of(&rig) + " --budget 200";
    let row = |row: u32| format!("{},{}\n", f64::from(row * row % 41) / 10.0, row * row % 41 / 10 + row % 3);
    rig.folder.write("member.csv", format!("a,y\n{}", (0..40).map(row).collect::<String>()));

    let mut queries = Sha256::new().chain_update("\"a\"");
    earlier.iter().for_each(|a| queries.update(a.to_le_bytes()));
    let key = format!("{:x}", Sha256::new().chain_update(&rig.url).chain_update(queries.finalize()).finalize());
    let answers = json!({ "site": "north", "model": "old", "rows": 100, "target_spread": 1.0,
        "mean": earlier[..80], "log_density": null, "unseen_levels": vec![0; 80] });
    let batch = json!({ "answered": { "start": 0, "rows": 80, "answers": [answers], "absent": [] } });
    let lines = [json!({ "confero_answers": 1, "key": key }), json!({ "sent": { "rows": 80 } }), batch];
    rig.folder.write("learned.model.answers", lines.map(|line| format!("{line}\n")).concat());

    let queries = summary(&rig, &line)["queries"].as_u64().unwrap();
    let heard = heard.lock().unwrap();
    assert!(queries as usize == 80 + heard.len() && (100..=120).contains(&heard.len()), "{queries}");
    assert!(heard.iter().all(|a| !earlier.contains(a)) && !rig.folder.path("learned.model.answers").exists());
}
