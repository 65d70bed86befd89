//! A site stays in charge of what leaves it.

use confero_columns::ColumnScale;
use confero_fusion::{FusionOptions, Predictions};
use confero_wire::QueryOptions;
use serde_json::{Value, json};

use super::{
    faults::reason,
    mock::{Mock, counting},
    rig::{Rig, wait_until},
};
use crate::support::{Printed, assert_mentions, site_csv};

fn by_mean(rig: &Rig, rows: u32) -> Predictions {
    let fusion = FusionOptions { rule: "mean".parse().ok(), ..Default::default() };
    rig.client().predict(&counting(rows), &QueryOptions { fusion, ..Default::default() }).unwrap()
}

#[test]
fn budgets_hold_per_client_and_in_total_and_the_audit_shows_it() {
    let rig = Rig::plain("");
    let _site = rig.site("north", Mock::new(1.0));
    rig.folder.write("north/policy.toml", "version = 1\n[budget]\ntotal = 15\nper_client = 10");
    let (analyst, intern) = (rig.client(), rig.client_with(&rig.operate("token intern")));
    for (client, rows, answered) in
        [(&analyst, 9, 1), (&analyst, 2, 0), (&analyst, 1, 1), (&intern, 6, 0), (&intern, 5, 1)]
    {
        assert_eq!(client.predict(&counting(rows), &QueryOptions::default()).unwrap().answered.len(), answered);
    }

    let audit = rig.audit("north");
    let totals = |entry: &Value| json!(["client", "queries", "rows_answered", "rows_declined"].map(|key| &entry[key]));
    assert_eq!(
        [0, 1].map(|n| totals(&audit["clients"][n])),
        [json!(["analyst", 3, 10, 2]), json!(["intern", 2, 5, 6])]
    );
    assert_eq!(
        audit["fields"],
        json!({"abstention:budget_spent": 8, "familiar": 15, "far_out": 15, "log_density": 15, "mean": 15, "uncertainty": 15})
    );
    let asked: jiff::Timestamp = audit["clients"][0]["last"].as_str().unwrap().parse().unwrap();
    assert!(jiff::Timestamp::now().duration_since(asked).as_mins() < 3);
    let text = rig.folder.run("site audit --state north").stdout;
    assert_mentions(&text, &["15 rows in total", "intern", "log_density", "residuals"]);
}

#[test]
fn the_budget_survives_sigkill() {
    let rig = Rig::tls();
    rig.train("north", 0.0, "");
    rig.join("north");
    rig.folder.write("north/policy.toml", "version = 1\nbudget.total = 10");
    rig.folder.write("queries.csv", site_csv(6, 0.0));
    for answered in [",1", ",0"] {
        let _killed_at_once = rig.serve_model("north");
        let printed = Printed::expecting(0, rig.predict("queries.csv"));
        assert!(printed.stdout.lines().nth(1).unwrap().ends_with(answered), "{}", printed.stdout);
    }
}

#[test]
fn a_site_that_withholds_its_density_is_left_out_of_familiarity_only() {
    let rig = Rig::plain("");
    let _sites = [rig.site("open", Mock::new(1.0)), rig.site("shy", Mock::new(3.0))];
    rig.folder.write("shy/policy.toml", "version = 1\ntell_log_density = false");
    let predictions = rig.ask(&counting(1));
    assert_eq!(predictions.forecast.mean, [1.0]);
    assert_mentions(reason(&predictions, "shy"), &["withholds the log-density"]);
    assert_eq!(by_mean(&rig, 1).forecast.mean, [2.0]);
    assert_eq!(rig.audit("shy")["fields"], json!({"mean": 2, "uncertainty": 2}));
}

#[test]
fn the_columns_scales_leave_only_if_the_policy_tells_of_the_population_and_each_form_is_on_record() {
    let rig = Rig::plain("");
    let mut model = Mock::new(1.0);
    model.profile.scales = vec![ColumnScale { column: "a".into(), centre: 70.0, sd: 12.0 }];
    rig.join("north");
    for policy in ["tell_log_density = false", "tell_far_out = false", "", ""] {
        rig.folder.write("north/policy.toml", format!("version = 1\n{policy}"));
        let site = rig.start_site("north", model.clone());
        wait_until("the site is online", || site.control.is_online());
        site.control.stop();
        site.outcome().unwrap();
    }
    let audit = rig.audit("north");
    let scales: Vec<_> = audit["profiles"].as_array().unwrap().iter().map(|sent| &sent["profile"]["scales"]).collect();
    assert_eq!(json!(scales), json!([null, [{"column": "a", "centre": 70.0, "spread": 12.0}]]));
}

#[test]
fn rounding_and_far_out_columns_follow_the_file_and_a_broken_file_lets_nothing_out() {
    let rig = Rig::plain("");
    let site = rig.site("north", Mock::new(1.23456));
    assert_eq!(by_mean(&rig, 102).far_out[0].rows, [101]);
    rig.folder.write("north/policy.toml", "version = 1\nsignificant_digits = 3\ntell_far_out = false");
    let predictions = by_mean(&rig, 102);
    assert_eq!(
        (predictions.forecast.mean[0], predictions.forecast.mean[101], predictions.far_out.len()),
        (1.23, 102.0, 0)
    );

    rig.folder.write("north/policy.toml", "version = 1\nsignificant_digit = 3");
    assert_eq!(by_mean(&rig, 1).answered.len(), 0);
    assert_mentions(&rig.folder.run("site audit --state north").stdout, &["unusable", "line 2", "analyst"]);
    drop(site);
    let error = rig.start_site("north", Mock::new(1.0)).outcome().unwrap_err();
    assert_mentions(&error.to_string(), &["policy.toml", "significant_digit`", "line 2"]);
}

#[test]
fn inspect_shows_what_the_audit_then_records_under_the_same_policy() {
    let rig = Rig::plain("");
    rig.train("north", 0.0, "");
    rig.join("north");
    let inspect = |flags: &str| rig.folder.run(&format!("inspect north.model {flags}")).stdout;
    assert_mentions(&inspect("--state north"), &["far_out", "unseen", "error_scales", ", about "]);

    rig.folder.write("north/policy.toml", "version = 1\ntell_far_out = false\nsignificant_digits = 3");
    let text = inspect("--state north");
    assert_mentions(&text, &["to 3 significant digits", "log_density"]);
    assert!(!text.contains("unseen") && !text.contains(", about "), "{text}");

    let _site = rig.serve_model("north");
    Printed::expecting(0, rig.predict("north.csv"));
    let (shown, audit) = (serde_json::from_str::<Value>(&inspect("--state north --json")).unwrap(), rig.audit("north"));
    assert_eq!(shown["answer_fields"], json!(["mean", "uncertainty", "log_density", "familiar"]));
    assert_eq!(shown["answer_fields"], audit["activity"][0]["fields"]);
    assert_eq!(shown["profile"], audit["profiles"][0]["profile"]);
    let text = rig.folder.run("site audit --state north").stdout;
    assert_mentions(&text, &["withholds scales, trends, error_law, far_out, unseen, error_scales"]);
}
