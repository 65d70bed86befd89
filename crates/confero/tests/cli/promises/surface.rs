//! Flags, routes and output columns, each as a list of facts that may lose one only with an upgrade step.

use std::{collections::BTreeSet, env, fs};

use serde_json::{Value, json};

use super::released;
use crate::{
    federation::rig::Rig,
    study::sites_csv,
    support::{Folder, assert_mentions, site_csv},
};

type Facts = BTreeSet<String>;

/// Whether the newest release in `changelog` has a line "- Removed `NAME`: STEP", or "Changed", for `fact` or for what
/// it is a part of.
fn has_upgrade_step(changelog: &str, fact: &str) -> bool {
    let newest = changelog.split("\n## ").nth(1).unwrap_or_default();
    let entries =
        newest.lines().filter_map(|line| line.strip_prefix("- Removed `").or(line.strip_prefix("- Changed `")));
    let steps = entries.filter_map(|entry| entry.split_once("`: ")).filter(|(_, step)| !step.trim().is_empty());
    steps
        .filter_map(|(name, _)| fact.strip_prefix(name))
        .any(|rest| rest.is_empty() || rest.starts_with([' ', ':', '.', '[']))
}

#[test]
fn only_a_name_with_an_upgrade_step_in_the_newest_release_may_go() {
    let changelog = "# Changelog\n## 3\n- Removed `train --p`: use `--rate`.\n- Removed `train --seed`: \n\
                     ## 2\n- Removed `train --width`: drop it.";
    let facts = ["train --p: Set", "train --passes: Set", "train --seed: Set", "train --width: Set"];
    assert_eq!(facts.map(|fact| has_upgrade_step(changelog, fact)), [true, false, false, false]);
}

#[track_caller]
fn assert_as_released(name: &str, facts: &Facts) {
    let recorded: Facts = fs::read_to_string(released(name)).unwrap().lines().map(str::to_owned).collect();
    let changelog = include_str!("../../../../../CHANGELOG.md");
    let lost: Vec<_> = recorded.difference(facts).filter(|fact| !has_upgrade_step(changelog, fact)).collect();
    assert!(lost.is_empty(), "these are gone, and CHANGELOG.md has no \"- Removed `NAME`: STEP\": {lost:#?}");
    if env::var_os("CONFERO_RECORD").is_some() {
        fs::write(released(name), facts.iter().map(|fact| format!("{fact}\n")).collect::<String>()).unwrap();
    } else {
        let new: Vec<_> = facts.difference(&recorded).collect();
        assert!(new.is_empty(), "these are new; if they are to stay for good, run with CONFERO_RECORD=1: {new:#?}");
    }
}

fn add_flags(facts: &mut Facts, path: &str, command: &clap::Command) {
    let required = command.get_arguments().filter(|flag| flag.is_required_set()).map(name_of);
    facts.insert(format!("{path} requires [{}]", required.collect::<Vec<_>>().join(" ")));
    for flag in command.get_arguments().filter(|flag| flag.get_id() != "help") {
        let name = format!("{path} {}", name_of(flag));
        facts.insert(format!("{name}: {:?}", flag.get_action()));
        facts.extend(flag.get_possible_values().iter().map(|value| format!("{name} takes {}", value.get_name())));
        facts.extend(flag.get_default_values().iter().map(|value| format!("{name} defaults to {}", value.display())));
    }
    for command in command.get_subcommands().filter(|command| command.get_name() != "help") {
        add_flags(facts, &format!("{path} {}", command.get_name()), command);
    }
}

fn name_of(flag: &clap::Arg) -> String {
    flag.get_long().map_or_else(|| format!("<{}>", flag.get_index().unwrap()), |long| format!("--{long}"))
}

/// The path to every value. `plots` is documented as free to change.
fn add_keys(facts: &mut Facts, path: &str, value: &Value) {
    match value {
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(key, _)| *key != "plots");
            fields.for_each(|(key, value)| add_keys(facts, &format!("{path}.{key}"), value));
        }
        Value::Array(items) => items.iter().for_each(|item| add_keys(facts, &format!("{path}[]"), item)),
        _ => {}
    }
    facts.insert(path.to_owned());
}

fn add_columns(facts: &mut Facts, path: &str, csv: &str) {
    let names = csv.lines().next().unwrap().split(',');
    facts.extend(names.enumerate().map(|(place, name)| format!("{path} column {place:02} is {name}")));
}

fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

#[test]
fn flags() {
    let (mut facts, mut command) = (Facts::new(), confero::cli::definition());
    command.build();
    add_flags(&mut facts, "confero", &command);
    assert_as_released("flags.txt", &facts);
}

#[test]
fn completions_offer_the_flags() {
    for shell in ["bash", "fish", "zsh"] {
        assert_mentions(&Folder::new().run(&format!("completions {shell}")).stdout, &["site-column", "d-ens-norm"]);
    }
}

#[test]
fn outputs() {
    let (folder, mut facts) = (Folder::new(), Facts::new());
    let quick = "--target y --recipe thesis --epochs 1 --width 8";
    folder.write("rows.csv", sites_csv(&[("north", 60, 0.0), ("south", 60, 4.0), ("tiny", 3, 8.0)]));
    folder.run(&format!("train rows.csv {quick} --name SITE --out a.model"));
    for flags in ["", " --keep a", " --explain"] {
        let printed = folder.run(&format!("predict rows.csv --model a.model{flags}")).stdout;
        add_columns(&mut facts, &format!("predict{flags}"), &printed);
    }
    folder.run("train rows.csv --target site --recipe thesis --epochs 1 --width 8 --name SITE --out classes.model");
    let printed = folder.run("predict rows.csv --model classes.model --explain").stdout;
    add_columns(&mut facts, "predict --explain, for classes", &printed);
    let lines = folder.run("predict rows.csv --model a.model --explain --format jsonl").stdout;
    add_keys(&mut facts, "predict --format jsonl ", &parsed(lines.lines().next().unwrap()));
    add_keys(&mut facts, "inspect --json ", &parsed(&folder.run("inspect a.model --json").stdout));
    folder.write("other.csv", sites_csv(&[("east", 50, 1.0)]));
    folder.run(&format!("train other.csv {quick} --out b.model"));
    let learn = format!("learn rows.csv {quick} --model a.model b.model --budget 100 --out c.model --json");
    add_keys(&mut facts, "learn --json ", &parsed(&folder.run(&learn).stdout));
    add_keys(&mut facts, "inspect --json ", &parsed(&folder.run("inspect c.model --json").stdout));
    add_keys(&mut facts, "inspect --json ", &parsed(&folder.run("inspect classes.model --json").stdout));
    let of_classes = "--target colour --recipe thesis --epochs 1 --width 8";
    folder.run(&format!("train other.csv {of_classes} --out colours.model"));
    let learn = format!("learn rows.csv {of_classes} --model colours.model --budget 100 --out d.model --json");
    add_keys(&mut facts, "learn --json ", &parsed(&folder.run(&learn).stdout));
    let validate = "validate rows.csv --truth y --model a.model c.model --by site --budget 2000 --max-error 99 --json";
    add_keys(&mut facts, "validate --json ", &parsed(&folder.run(validate).stdout));
    let validate = "validate rows.csv --truth colour --model colours.model --by site --budget 0 --json";
    add_keys(&mut facts, "validate --json ", &parsed(&folder.run(validate).stdout));
    for flags in [quick, &format!("{of_classes} --budget 100")] {
        let evaluation = folder.run(&format!("evaluate rows.csv {flags} --site-column site --seeds 1 --json")).stdout;
        add_keys(&mut facts, "evaluate --json ", &parsed(&evaluation));
    }
    for (target, path) in [("y", "results.csv"), ("colour", "results.csv, for classes")] {
        let plan = format!(
            "training = {{ recipe = 'thesis', epochs = 1, width = 8 }}
             dataset = [{{ name = 'rows', file = 'rows.csv', target = '{target}', site-column = 'site' }}]"
        );
        folder.write("plan.toml", plan);
        folder.run("study plan.toml --data . --out out");
        add_columns(&mut facts, path, str::from_utf8(&folder.read("out/results.csv")).unwrap());
    }
    assert_as_released("outputs.txt", &facts);
}

/// What a hub predicts for rows and for a tensor. `label` tells the tensors of one task from those of another.
fn add_predictions(facts: &mut Facts, rig: &Rig, label: &str, row: &Value) {
    let parameters = json!({
        "explain": true, "rule": "d-ens", "alpha": 1, "target_scale": 1, "level": 0.5, "deadline": 60, "quorum": 1,
    });
    let rows = json!({"rows": [row], "parameters": parameters});
    add_keys(facts, "POST /v1/predict ", &rig.post("/v1/predict", &rows).json());
    let matrix = json!({"name": "x", "datatype": "FP64", "shape": [1, 3], "data": [0, 0, 0]});
    let infer = "/v2/models/confero/infer";
    let inferred = rig.post(infer, &json!({"id": "1", "inputs": [matrix], "parameters": parameters})).json();
    add_keys(facts, &format!("POST {infer} "), &inferred);
    let outputs = inferred["outputs"].as_array().unwrap().iter();
    facts.extend(outputs.map(|it| format!("POST {infer}{label} gives {} as {}", it["name"], it["datatype"])));
}

fn add_routes_of_classes(facts: &mut Facts) {
    let rig = Rig::plain("");
    rig.join("SITE");
    rig.folder.write("rows.csv", site_csv(60, 0.0));
    rig.folder.run("train rows.csv --target colour --recipe thesis --epochs 1 --width 8 --out SITE.model");
    let _site = rig.serve_model("SITE");
    add_predictions(facts, &rig, ", for classes,", &json!({"a": 0, "b": 0, "y": 0}));
    add_keys(facts, "GET /v1/status ", &rig.request("GET /v1/status").send("").json());
    add_keys(facts, "site audit --json ", &parsed(&rig.folder.run("site audit --state SITE --json").stdout));
}

#[test]
fn routes() {
    let (rig, mut facts) = (Rig::plain(""), Facts::new());
    rig.join("SITE");
    rig.train("SITE", 0.0, "--target-min -99 --target-max 99");
    let _site = rig.serve_model("SITE");
    let get = |path: &str| rig.request(&format!("GET {path}")).send("");

    let api = get("/openapi.json").json();
    for (path, methods) in api["paths"].as_object().unwrap() {
        facts.extend(methods.as_object().unwrap().keys().map(|method| format!("{} {path}", method.to_uppercase())));
    }
    add_predictions(&mut facts, &rig, "", &json!({"a": 0, "b": 0, "colour": "mauve"}));
    add_routes_of_classes(&mut facts);
    for path in
        ["/v1/status", "/v2", "/v2/health/live", "/v2/health/ready", "/v2/models/confero", "/v2/models/confero/ready"]
    {
        add_keys(&mut facts, &format!("GET {path} "), &get(path).json());
    }
    add_keys(&mut facts, "a refusal ", &parsed(get("/absent").text()));
    let metrics = get("/metrics");
    let kinds = metrics.text().lines().filter_map(|line| line.strip_prefix("# TYPE "));
    facts.extend(kinds.map(|metric| format!("GET /metrics has {metric}")));
    add_keys(&mut facts, "site audit --json ", &parsed(&rig.folder.run("site audit --state SITE --json").stdout));
    // These keys are there only if there is something to warn of, and if a site withholds.
    rig.folder.write("SITE/policy.toml", "version = 1\ntell_log_density = false");
    let far = json!({"rows": vec![json!({"a": 50, "b": 0, "colour": "red"}); 10], "parameters": {"rule": "mean"}});
    add_keys(&mut facts, "POST /v1/predict ", &rig.post("/v1/predict", &far).json());
    assert_as_released("routes.txt", &facts);
}
