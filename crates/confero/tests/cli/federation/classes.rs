//! Classes through a hub.

use std::sync::Arc;

use confero_answers::Answerer;
use confero_fusion::{Federation, FusionOptions};
use confero_task::{Classes, TargetSummary};
use confero_wire::QueryOptions;
use serde_json::json;

use super::{
    mock::{Mock, counting, residuals},
    rig::Rig,
};
use crate::support::{Printed, assert_mentions};

/// Gives the last of its classes the probability `a / 100`, and the others the rest in equal parts.
fn classifier(names: &[&str]) -> Mock {
    let mut mock = Mock::new(0.0);
    let others = names.len() - 1;
    let classes = Classes { names: names.iter().map(|&name| name.to_owned()).collect(), counts: vec![20; names.len()] };
    mock.profile.errors.residuals = residuals(25.0);
    mock.profile.summary = TargetSummary::Classification(classes);
    let row = move |a: &f64| [vec![(1.0 - a / 100.0) / others as f64; others], vec![a / 100.0]].concat();
    mock.with(move |_, answers| answers.mean = answers.mean.iter().flat_map(row).collect())
}

fn refusal_of(rig: &Rig, name: &str, model: Mock) -> String {
    rig.join(name);
    rig.start_site(name, model).outcome().unwrap_err().to_string()
}

#[test]
fn a_table_in_parts_gets_the_bits_that_the_same_sites_give_in_one_process() {
    let rig = Rig::plain("--max-rows 10");
    let named = |name: &str, classes: &[&str]| {
        let mut mock = classifier(classes);
        mock.profile.name = name.to_owned();
        mock
    };
    let mocks = [named("north", &["cold", "FLU"]), named("south", &["cold", "flu", "mumps"])];
    let _sites = mocks.clone().map(|mock| rig.site(&mock.profile.name.clone(), mock));
    let fusion = FusionOptions { explain: true, ..FusionOptions::default() };
    let served = rig.client().predict(&counting(25), &QueryOptions { fusion, ..QueryOptions::default() }).unwrap();
    let federation = Federation::new(mocks.map(|mock| Arc::new(mock) as Arc<dyn Answerer>).into()).unwrap();
    let local = federation.predict(&counting(25), &fusion.check().unwrap()).unwrap();
    // As text, in which NaN equals itself.
    assert_eq!(format!("{:?}", served.table(&served.answered)), format!("{:?}", local.table(&local.answered)));

    let round = rig.client().ask_sites(&counting(25), &[], None).unwrap();
    assert_eq!(round.answers[1].site.summary.labels(), ["cold", "flu", "mumps"]);
    assert_eq!(round.answers[1].mean[3 * 20..][..3], [0.4, 0.4, 0.2]);
}

#[test]
fn predict_writes_classes_as_text_and_measures_them() {
    let rig = Rig::plain("");
    let _site = rig.site("north", classifier(&["=1+1", "None"]));
    rig.folder.write("rows.csv", "a,y\n75,none\n12.5,=1+1\n12.5,mumps\n50,\n");
    let printed = Printed::expecting(0, rig.predict("rows.csv --explain --truth y"));
    let lines: Vec<&str> = printed.stdout.lines().collect();
    let explained = "weight:north,mean:=1+1:north,mean:None:north,uncertainty:north";
    assert_eq!(lines[0], format!("prediction,probability:=1+1,probability:None,set,familiar,answered,{explained}"));
    assert_eq!(lines[1], "None,0.25,0.75,None,true,1,1.0,0.25,0.75,1.0");
    assert_eq!(lines[4], "'=1+1,0.5,0.5,'=1+1|None,true,1,1.0,0.5,0.5,1.0");
    assert_mentions(&printed.stderr, &["no site knows in 1 of 3 rows", "log loss", "coverage of 0.667"]);

    let refusal = |flags| Printed::expecting(2, rig.predict(flags)).stderr;
    assert_mentions(&refusal("rows.csv --rule global-mean"), &["makes no sense for classification", "majority"]);
    assert_mentions(&refusal("rows.csv --keep set"), &["two columns named \"set\""]);
}

#[test]
fn the_routes_name_the_classes() {
    let rig = Rig::plain("");
    let _site = rig.site("north", classifier(&["no", "yes"]));
    let status = rig.request("GET /v1/status").send("").json();
    assert_eq!((&status["task"], &status["classes"]), (&json!("classification"), &json!(["no", "yes"])));
    assert_eq!(status["rules"].as_array().unwrap().last().unwrap(), "majority");
    let expected = json!({
        "prediction": "yes", "probability:no": 0.25, "probability:yes": 0.75, "set": "yes", "familiar": true, "far_out": [],
    });
    assert_eq!(rig.post("/v1/predict", &json!({"rows": [{"a": 75}]})).json()["predictions"][0], expected);
}

#[test]
fn a_site_rounds_its_probabilities_and_counts_them_against_its_budget() {
    let rig = Rig::plain("");
    let _sites = [rig.site("poor", classifier(&["a", "b", "c"])), rig.site("rich", classifier(&["a", "b"]))];
    rig.folder.write("poor/policy.toml", "version = 1\nsignificant_digits = 1\nbudget.total = 59");
    let round = rig.client().ask_sites(&counting(25), &[], None).unwrap();
    assert_eq!(round.answers[0].mean[3 * 24..], [0.4, 0.4, 0.2]);
    let audit = rig.audit("poor");
    assert_eq!(audit["fields"]["probabilities"], 25);

    // Two numbers tell each row, so 50 are spent. Only this site knows class c.
    rig.folder.write("rows.csv", "a\n1\n2\n3\n4\n5\n");
    let printed = Printed::expecting(0, rig.predict("rows.csv"));
    assert_mentions(&printed.stdout, &["probability:c"]);
    assert_mentions(&printed.stderr, &["budget is spent", "no site that answered knows the class \"c\""]);
}

#[test]
fn the_limit_on_memory_counts_classes() {
    let rig = Rig::plain("--max-memory-bytes 2000000");
    let names: Vec<String> = (0..100).map(|class| format!("c{class}")).collect();
    let _site = rig.site("north", classifier(&names.iter().map(String::as_str).collect::<Vec<_>>()));
    let rows = json!({"rows": vec![json!({"a": 1}); 200]});
    rig.post("/v1/predict", &rows).assert_refusal(413, &["--max-memory-bytes"]);
    rig.folder.write("rows.csv", format!("a\n{}", "1\n".repeat(200)));
    assert_eq!(Printed::expecting(0, rig.predict("rows.csv")).stdout.lines().count(), 201);
    assert_mentions(&refusal_of(&rig, "south", classifier(&["c0", "other"])), &["101 classes"]);
}

#[test]
fn a_model_that_does_not_fit_is_refused_with_its_cause() {
    let rig = Rig::plain("");
    assert_mentions(&refusal_of(&rig, "joined", classifier(&["a|b", "c"])), &["\"a|b\" has a \"|\""]);
    let north = rig.site("north", classifier(&["no", "yes"]));
    let mixed = refusal_of(&rig, "south", Mock::new(0.0));
    assert_mentions(&mixed, &["trained for regression, and the hub is for classification"]);

    assert_mentions(&rig.operate("schema --target y --column a:number --column b:level"), &["Task: classification"]);
    assert_mentions(&rig.operate("schema --task regression"), &["Task: regression"]);
    assert_mentions(&north.outcome().unwrap_err().to_string(), &["the hub is for regression"]);
}
