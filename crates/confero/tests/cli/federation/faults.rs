//! What networks and sites do wrong.

use std::{sync::atomic::Ordering::SeqCst, thread, time::Duration};

use confero_fusion::{Absence, Predictions};
use confero_wire::{Code, QueryOptions};
use serde_json::json;

use super::{
    mock::{Mock, counting, tallied},
    relay::Relay,
    rig::{Rig, ask_meanwhile, wait_until},
};
use crate::support::{Printed, assert_mentions};

pub fn reason<'a>(predictions: &'a Predictions, name: &str) -> &'a str {
    &predictions.absent.iter().find(|absence| absence.site == name).unwrap().reason
}

#[test]
fn a_slow_site_costs_the_deadline_and_is_named() {
    let (rig, (stuck, gate)) = (Rig::plain(""), Mock::new(100.0).gated());
    let _sites = [rig.site("one", Mock::new(1.0)), rig.site("slow", stuck), rig.site("three", Mock::new(3.0))];
    let (client, options) = (rig.client(), QueryOptions { deadline: Some(1.0), ..Default::default() });

    let predictions = client.predict(&counting(1), &options).unwrap();
    assert_eq!(predictions.forecast.mean, [2.0]);
    assert_eq!(predictions.answered, ["one", "three"]);
    assert_eq!(reason(&predictions, "slow"), "it missed the deadline of 1 s");

    let error = client.predict(&counting(1), &QueryOptions { quorum: Some(3), ..options }).unwrap_err();
    assert_mentions(&error.to_string(), &["quorum is 3", "only 2", "\"slow\""]);

    // Its late reply to the first job is not taken for one to the next.
    drop(gate);
    let predictions = rig.ask(&counting(3).take([2]));
    assert_eq!(predictions.answered.len(), 3);
    assert!((predictions.forecast.mean[0] - (2.0 + 104.0 / 3.0)).abs() < 1e-9);
    assert_eq!(rig.request("GET /v1/status").send("").json()["sites"][1]["jobs"]["late"], 2);
}

#[test]
fn idle_links_may_be_cut_between_queries_and_during_long_work() {
    let (rig, relay) = Relay::before_hub("https");
    *relay.conduct.idle_limit.lock().unwrap() = Some(Duration::from_secs(2));
    let (model, gate) = Mock::new(1.0).gated();
    let (_site, client) = (rig.site("north", model), rig.client());
    wait_until("the site's and the client's links are cut", || relay.conduct.cuts.load(SeqCst) >= 3);

    // The work outlasts the relay's patience. This client goes round the relay.
    let direct = format!("https://127.0.0.1:{}", rig.port);
    let direct = confero_wire::Client::connect(&direct, &rig.token, Some(&rig.folder.path("hub/ca.pem"))).unwrap();
    let long = thread::spawn(move || {
        direct.predict(&counting(1), &QueryOptions { deadline: Some(60.0), ..Default::default() })
    });
    gate.wait_for_query();
    thread::sleep(Duration::from_secs(3));
    drop(gate);
    assert_eq!(long.join().unwrap().unwrap().forecast.mean, [1.0]);
    assert_eq!(client.predict(&counting(2), &QueryOptions::default()).unwrap().forecast.mean, [1.0, 2.0]);
}

#[test]
fn a_job_or_a_reply_that_is_lost_on_the_way_is_sent_again_and_charged_once() {
    let ((rig, relay), (model, calls)) = (Relay::before_hub("http"), tallied(1.0));
    let _site = rig.site("north", model);
    // Connected first, since the schema holds one of the marks too.
    let client = rig.client();
    for (lost, mark) in ["\"uncompared\"", "\"answers\""].into_iter().enumerate() {
        *relay.conduct.swallow.lock().unwrap() = Some(mark);
        assert_eq!(client.predict(&counting(1), &QueryOptions::default()).unwrap().forecast.mean, [1.0]);
        assert_eq!((*relay.conduct.swallow.lock().unwrap(), calls.get()), (None, lost + 1));
    }
}

#[test]
fn bad_replies_are_dropped_and_counted() {
    let rig = Rig::plain("");
    let _sites = [
        rig.site("good", Mock::new(1.0)),
        rig.site("nan", Mock::new(2.0).with(|_, answers| answers.mean[1] = f64::NAN)),
        rig.site("negative", Mock::new(2.0).with(|_, answers| answers.uncertainty = Some(vec![-1.0; 3]))),
        rig.site("panics", Mock::new(2.0).with(|_, _| panic!("on purpose"))),
        rig.site("short", Mock::new(2.0).with(|_, answers| answers.mean.truncate(2))),
    ];
    let predictions = rig.ask(&counting(3));
    assert_eq!(predictions.forecast.mean, [1.0, 2.0, 3.0]);
    assert_eq!(predictions.answered, ["good"]);
    assert_mentions(reason(&predictions, "nan"), &["dropped", "not finite"]);
    assert_mentions(reason(&predictions, "negative"), &["dropped", "negative"]);
    assert_mentions(reason(&predictions, "panics"), &["its model failed"]);
    assert_mentions(reason(&predictions, "short"), &["dropped", "one value per row"]);

    let metrics = rig.request("GET /metrics").send("");
    for (site, outcome) in [("good", "answered"), ("nan", "malformed"), ("panics", "abstained")] {
        let line = format!("confero_site_jobs_total{{site=\"{site}\",outcome=\"{outcome}\"}} 1");
        assert_mentions(metrics.text(), &[&line]);
    }
}

#[test]
fn when_every_site_abstains_there_is_plainly_no_answer() {
    let rig = Rig::plain("");
    let _site = rig.site("north", Mock::new(1.0));
    rig.folder.write("north/policy.toml", "version = 1\nbudget.total = 0");
    assert_eq!(
        rig.post("/v1/predict", &json!({"rows": [{"a": 1}]})).json(),
        json!({
            "predictions": [{"prediction": null, "lower": null, "upper": null, "familiar": false, "far_out": []}],
            "answered": [],
            "absent": [{"site": "north", "reason": "its query budget is spent"}],
        })
    );
    rig.folder.write("queries.csv", "a\n1\n");
    let printed = Printed::expecting(0, rig.predict("queries.csv"));
    assert!(printed.stdout.lines().nth(1).unwrap().starts_with(",,,"), "{}", printed.stdout);
    assert_mentions(&printed.stderr, &["north", "budget"]);
}

#[test]
fn a_newer_process_replaces_a_site_and_the_older_stays_down() {
    let rig = Rig::plain("");
    let older = rig.site("north", Mock::new(1.0));
    let _newer = rig.start_site("north", Mock::new(2.0));
    let error = older.outcome().unwrap_err();
    assert_mentions(&error.to_string(), &["another process"]);
    // That is exit status 2, after which systemd leaves it down.
    assert!(error.is_input());
    assert_eq!(rig.ask(&counting(1)).forecast.mean, [2.0]);
}

#[test]
fn a_killed_site_soon_costs_nothing() {
    let rig = Rig::plain("");
    drop(rig.trained_site("north", 0.0, ""));
    wait_until("the hub notices", || rig.operate("status").contains("offline"));
    let error = rig.client().predict(&counting(1), &QueryOptions::default()).unwrap_err();
    assert_eq!(error.code(), Some(Code::Unavailable));
    assert_eq!(rig.request("GET /v2/models/confero/ready").send("").status, 503);

    let _other = rig.site("south", Mock::new(1.0));
    assert_eq!(rig.ask(&counting(1)).absent, [Absence { site: "north".into(), reason: "it is not connected".into() }]);
}

#[test]
fn sigterm_finishes_the_queries_in_flight_and_refuses_new_ones() {
    let (mut rig, (model, gate)) = (Rig::plain("--deadline 60"), Mock::new(1.0).gated());
    let (_site, in_flight) = (rig.site("north", model), ask_meanwhile(rig.client()));
    gate.wait_for_query();
    rig.hub().terminate();
    wait_until("the hub is not ready", || rig.request("GET /v2/health/ready").send("").status == 503);
    rig.post("/v1/predict", &json!({"rows": []})).assert_refusal(503, &["shutting down"]);
    drop(gate);
    assert_eq!(in_flight.join().unwrap(), [1.0]);
    assert_eq!(rig.hub.as_mut().unwrap().exit_status(), Some(0));
}

#[test]
fn a_site_that_is_stopped_sends_the_reply_that_it_is_working_on() {
    let (rig, (model, gate)) = (Rig::plain("--deadline 60"), Mock::new(1.0).gated());
    let site = rig.site("north", model);
    let in_flight = ask_meanwhile(rig.client());
    gate.wait_for_query();
    site.control.stop();
    drop(gate);
    assert_eq!(in_flight.join().unwrap(), [1.0]);
    site.outcome().unwrap();
    assert_eq!(rig.request("GET /v1/status").send("").json()["sites"][0]["online"], false);
}
