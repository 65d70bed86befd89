//! `confero site answer`.

use confero_wire::ReplyFile;
use serde_json::{Value, json};

use super::rig::Rig;
use crate::support::{Folder, assert_mentions, site_csv};

const ANSWER: &str = "site answer queries.csv --model north.model --state north --out reply.json";

fn site(flags: &str) -> Folder {
    let folder = Folder::new();
    folder.write("north.csv", site_csv(120, 0.0).replace("green", "+ve"));
    folder.run(&format!("train north.csv --out north.model --recipe thesis --epochs 2 --width 8 {flags}"));
    folder.write("queries.csv", "a,b,colour\n0.25,0.5,'+ve\n1000,,mauve\n");
    folder
}

fn reply(folder: &Folder) -> Value {
    serde_json::from_slice(&folder.read("reply.json")).unwrap()
}

#[test]
fn a_reply_has_what_a_hub_passes_on_under_the_same_policy_and_budget() {
    let rig = Rig::plain("");
    let with_column =
        |csv: String, cell| csv.replace('\n', &format!(",{cell}\n")).replacen(&format!("y,{cell}"), "y,c", 1);
    // The site's column is empty, and that of the queries is not.
    rig.folder.write("north.csv", with_column(site_csv(120, 0.0), ""));
    rig.folder.run("train north.csv --target y --out north.model --recipe thesis --epochs 2 --width 8");
    rig.operate("schema --target y --column a:number --column b:number --column colour:level --column c:number");
    rig.join("north");
    let _site = rig.serve_model("north");
    rig.folder.write("north/policy.toml", "version = 1\nsignificant_digits = 3\nbudget.total = 25");
    rig.folder.write("queries.csv", with_column(site_csv(10, 0.5), "1"));
    let queries = confero_formats::read_table(&rig.folder.path("queries.csv"), &Default::default()).unwrap().table;
    let [through_hub] = &rig.client().ask_sites(&queries, &[], None).unwrap().answers[..] else { panic!() };

    rig.folder.run(&format!("{ANSWER} --client south"));
    let reply = ReplyFile::read(&rig.folder.path("reply.json")).unwrap();
    assert_eq!(reply.require_queries(&queries), Ok(()));
    assert_eq!((&reply.answers.mean, &reply.answers.log_density), (&through_hub.mean, &through_hub.log_density));
    assert_eq!(confero_answers::SiteSummary::of(&reply.profile), through_hub.site);

    let written = rig.folder.read("reply.json");
    assert_mentions(&rig.folder.refused(ANSWER), &["10 more rows", "budget", "policy.toml"]);
    assert_eq!(rig.folder.read("reply.json"), written);
    assert_eq!(rig.audit("north")["clients"][2]["client"], "south");
}

#[test]
fn it_needs_no_hub_and_reads_what_a_spreadsheet_saved() {
    let folder = site("--target y");
    assert_mentions(&folder.run(ANSWER).stderr, &["default policy", "2 rows from the protected part"]);
    let first = reply(&folder);
    assert_eq!(first["answers"]["far_out"], json!([[], ["a"]]));
    assert_eq!(first["answers"]["unseen"], json!([[], ["colour"]]));
    folder.write("queries.csv", "\u{feff}Colour;note;B;A\r\n+ve;x;0,5;0,25\r\nmauve;;;1,00E+03\r\n");
    folder.run(ANSWER);
    assert_eq!(reply(&folder), first);
    assert_mentions(&folder.run("site audit --state north").stdout, &["joined no hub", "by file", "protected"]);

    folder.write("queries.csv", "a\n1\n");
    assert_mentions(&folder.run(ANSWER).stderr, &[r#"no column "b", "colour""#]);
    folder.write("queries.csv", "other\n1\n");
    assert_mentions(&folder.refused(ANSWER), &[r#"no column "a""#]);
    std::fs::remove_file(folder.path("north/policy.toml")).unwrap();
    folder.write("queries.csv", "a\n1\n");
    assert_mentions(&folder.refused(ANSWER), &["policy.toml", "missing"]);
}

#[test]
fn a_classifier_has_a_list_for_each_class() {
    let folder = site("--target colour");
    folder.run(ANSWER);
    let mean = reply(&folder)["answers"]["mean"].take();
    let sum: f64 = ["red", "+ve", "blue"].iter().map(|class| mean[class][1].as_f64().unwrap()).sum();
    assert!((sum - 1.0).abs() < 1e-6, "{mean}");
}

#[test]
fn the_policy_can_ask_for_more_persons_and_keeps_what_only_error_scales_need() {
    let folder = site("--target y");
    folder.run(ANSWER);
    assert!(reply(&folder)["profile"]["errors"]["distribution"].is_object());
    folder.write("north/policy.toml", "version = 1\ntell_far_out = false");
    folder.run(ANSWER);
    assert_eq!(reply(&folder)["profile"]["errors"]["distribution"], json!(null));

    folder.write("north/policy.toml", "version = 1\nfewest_persons = 10");
    assert_mentions(&folder.refused(ANSWER), &["was protected for 5", "--fewest-persons 10"]);
}
