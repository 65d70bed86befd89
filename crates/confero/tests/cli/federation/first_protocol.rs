//! What today's site and client do for themselves, or go without, at a hub of protocol 1.

use std::{fs, sync::atomic::Ordering::SeqCst};

use confero_wire::{Client, SiteSummary};
use serde_json::{Value, json};

use super::{
    mock::counting,
    recording::{RecordedHub, Recording},
    replay::{joined, json_of, serve_recorded_jobs},
    rig::{Rig, wait_until},
    traffic::sections,
};
use crate::support::{Printed, assert_mentions, site_csv};

#[test]
fn a_reply_that_protocol_1_cannot_get_past_a_proxy_is_dropped_and_logged() {
    RecordedHub::play(0, |hub| {
        hub.longest_poll.store(200, SeqCst);
        let log = serve_recorded_jobs(hub);
        assert_eq!(log.matches("dropped a reply that is too long").count(), 2, "{log}");
        let heads = hub.bodies("/wire/poll").into_iter().map(|body| json_of(sections(sections(&body)[0])[0]));
        let reasons: Vec<Value> = heads.map(|head| head["abstains"].clone()).collect();
        assert_eq!(json!(reasons), json!(["failed", "failed", {"missing_columns": ["gappy"]}, "budget_spent"]));
    });
}

#[test]
fn at_the_released_hub_the_site_itself_holds_back_a_model_that_jumps() {
    RecordedHub::play(0, |hub| {
        let rig = joined(hub);
        for (name, centre) in [("north", 5.0), ("large", 50.0)] {
            rig.folder.write("rows.csv", site_csv(120, centre).replacen("a,b,", "size,gappy,", 1));
            rig.folder.run(&format!("train rows.csv --target y --out {name}.model --recipe thesis --epochs 1"));
        }
        let site = rig.serve_model("north");
        wait_until("the model has answered", || !hub.bodies("/wire/poll").is_empty());
        let check = Printed::expecting(2, rig.output("site check --state north --model large.model"));
        assert_mentions(&check.stdout, &["units        FAILED", "the target is about", "times larger"]);

        fs::rename(rig.folder.path("large.model"), rig.folder.path("north.model")).unwrap();
        site.wait_for_log("looks to be in another unit");
        assert_eq!(hub.bodies("/wire/hello").len(), 1);
    });
}

#[test]
fn a_model_that_reads_bounds_gets_them_through_this_hub_and_is_not_served_through_the_released_one() {
    let train = |rig: &Rig| {
        let row = |size| if size < 10 { "<10,10\n".to_owned() } else { format!("{size},{size}\n") };
        rig.folder.write("rows.csv", format!("size,y\n{}", (0..80).map(row).collect::<String>()));
        rig.folder.run("train rows.csv --target y --out north.model --recipe thesis --epochs 1");
    };
    let rig = Rig::plain("");
    train(&rig);
    rig.join("north");
    let _site = rig.serve_model("north");
    rig.folder.write("queries.csv", "size\n<10\n10\n");
    let served = Printed::expecting(0, rig.predict("queries.csv")).stdout;
    assert_eq!(served.lines().nth(1).unwrap(), served.lines().nth(2).unwrap());

    RecordedHub::play(0, |hub| {
        let rig = joined(hub);
        train(&rig);
        assert_mentions(
            &rig.folder.refused("site serve --state north --model north.model"),
            &["protocol 1", "upgrade"],
        );
        assert!(hub.bodies("/wire/hello").is_empty());
    });
}

#[test]
fn the_released_hub_tells_each_sites_own_answers_as_its_shares() {
    let recording = Recording::load();
    let explained = recording.runs()[1]["stdout"].as_str().unwrap();
    let column = |name: &str| -> Vec<f64> {
        let mut lines = explained.lines().map(|line| line.split(',').collect::<Vec<_>>());
        let position = lines.next().unwrap().iter().position(|cell| *cell == name).unwrap();
        lines.map(|cells| cells[position].parse().unwrap()).collect()
    };
    RecordedHub::play(1, |hub| {
        let client = Client::connect(&hub.url, "token", None).unwrap();
        let model = json_of(&recording.last("/wire/hello").request_body())["hash"].as_str().unwrap().to_owned();
        let north = SiteSummary { name: "north".into(), rows: 60, model, target: None, classes: None };
        assert_eq!(client.sites().unwrap(), std::slice::from_ref(&north));

        let round = client.ask_sites(&counting(3), &["south".into()], None).unwrap();
        let [answers] = &round.answers[..] else { panic!("{round:?}") };
        assert_eq!((&answers.site, &answers.mean), (&north, &column("mean:north")));
        assert_eq!((&answers.uncertainty, &answers.log_density), (&Some(column("uncertainty:north")), &None));
        assert_eq!(round.absent, []);
        let head = json_of(sections(&hub.bodies("/wire/query")[0])[0]);
        assert_eq!((&head["options"]["fusion"]["explain"], &head["skip"]), (&json!(true), &json!(["south"])));
    });
}
