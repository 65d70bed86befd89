//! A released site, client and hub each go on working with today's others, as their recorded traffic shows.

use std::{fs, thread};

use confero_wire::{Client, Invitation, Protocol, Question, Secret, Trust};
use serde_json::{Value, json};

use super::{
    http::Response,
    recording::{Exchange, RecordedHub, Recording, released},
    rig::{Rig, wait_until},
    traffic::sections,
};
use crate::support::{Folder, Printed, assert_mentions};

pub fn json_of(bytes: &[u8]) -> Value {
    serde_json::from_slice(bytes).unwrap()
}

/// The head must be equal. The numbers may differ as much as those of two instruction sets do.
#[track_caller]
fn assert_same_message(found: &[u8], recorded: &[u8]) {
    let [found, recorded] = [found, recorded].map(sections);
    assert_eq!(json_of(found[0]), json_of(recorded[0]));
    assert_eq!(found.len(), recorded.len());
    for (found, recorded) in found.into_iter().zip(recorded).skip(1).filter(|(found, recorded)| found != recorded) {
        assert!(found.len() == recorded.len() && found.len() % 8 == 0, "{found:?} was {recorded:?}");
        for (found, recorded) in found.as_chunks().0.iter().zip(recorded.as_chunks().0) {
            let [found, recorded] = [found, recorded].map(|bytes| f64::from_le_bytes(*bytes));
            assert!((found - recorded).abs() <= 1e-3 * recorded.abs(), "{found} was {recorded}");
        }
    }
}

fn pack(sections: &[&[u8]]) -> Vec<u8> {
    sections.iter().flat_map(|section| [&(section.len() as u32).to_le_bytes()[..], section].concat()).collect()
}

/// Checks the one job in a batch against the recorded one, and returns its id.
fn id_of_same_job(batch: &[u8], recorded: &[u8]) -> Value {
    let [found, recorded] = [batch, recorded].map(|batch| sections(sections(batch)[1]));
    assert!(json_of(sections(batch)[0]).is_u64());
    assert_eq!(found[1..], recorded[1..]);
    let mut head = json_of(recorded[0]);
    head["id"] = json_of(found[0])["id"].clone();
    assert_eq!(json_of(found[0]), head);
    head["id"].take()
}

fn readdressed(replies: &[u8], job: Value) -> Vec<u8> {
    let mut parts = sections(sections(replies)[0]);
    let mut head = json_of(parts[0]);
    head["job"] = job;
    let head = head.to_string();
    parts[0] = head.as_bytes();
    pack(&[&pack(&parts)])
}

/// Sends the recorded request with another body.
#[track_caller]
fn replay_with(rig: &Rig, exchange: &Exchange, credential: &str, session: &Value, body: &[u8]) -> Response {
    let response = exchange.request(rig.port, credential, session).send(body);
    exchange.assert_same_status_and_protocol(&response);
    response
}

#[track_caller]
fn replay(rig: &Rig, exchange: &Exchange, credential: &str) -> Response {
    replay_with(rig, exchange, credential, &Value::Null, &exchange.request_body())
}

/// Joins as the released site did, and returns the credential.
pub fn join_as_released(rig: &Rig, recording: &Recording, name: &str) -> String {
    let invitation: Invitation = rig.operate(&format!("invite {name}")).parse().unwrap();
    let join = recording.last("/wire/join");
    let mut body = json_of(&join.request_body());
    body["invitation"] = json!(invitation.secret);
    let joined = replay_with(rig, &join, "", &Value::Null, body.to_string().as_bytes()).json();
    assert_eq!(joined["name"], name);
    joined["credential"].as_str().unwrap().to_owned()
}

#[test]
fn released_sites_and_clients_get_from_this_hub_what_they_got() {
    Recording::of_one_site().iter().for_each(replay_callers);
}

fn replay_callers(recording: &Recording) {
    let rig = Rig::plain("--deadline 60");
    let [north, south] = ["north", "south"].map(|name| join_as_released(&rig, recording, name));
    let (first, hello) = (&recording.calls("/wire/describe")[0], recording.last("/wire/hello"));
    assert_eq!(replay(&rig, first, &north).body, first.response_body());
    let welcome = replay(&rig, &hello, &north).json();
    assert_eq!(welcome["name"], "north");
    let session = &welcome["session"];
    for check in recording.calls("/wire/units") {
        let site = if check.has_caller_of(&hello) { &north } else { &south };
        assert_eq!(replay(&rig, &check, site).json(), json_of(&check.response_body()));
    }
    assert_eq!(replay(&rig, &recording.description(), &rig.token).body, recording.description().response_body());

    let (queries, wait) = (recording.queries(), recording.batches().swap_remove(0));
    let (port, token) = (rig.port, &rig.token);
    thread::scope(|scope| {
        let client = scope.spawn(|| {
            let ask = |query: &Exchange| query.request(port, token, session).send(query.request_body());
            queries.iter().map(ask).collect::<Vec<_>>()
        });
        let poll = |like: &Exchange, body: &[u8]| replay_with(&rig, like, &north, session, body).body;
        let mut replies = Vec::new();
        for (jobs, reply) in recording.batches().iter().zip(recording.replies()) {
            // A hub may end a poll without jobs, as it does once when the schema is new.
            let batch = Some(poll(&wait, &replies)).filter(|it| !it.is_empty()).unwrap_or_else(|| poll(&wait, b""));
            replies = readdressed(&reply.request_body(), id_of_same_job(&batch, &jobs.response_body()));
        }
        poll(&recording.last("intent=leave"), &replies);
        for (query, response) in queries.iter().zip(client.join().unwrap()) {
            query.assert_same_status_and_protocol(&response);
            match response.status {
                200 => assert_same_message(&response.body, &query.response_body()),
                _ => assert_eq!(json_of(&response.body)["code"], json_of(&query.response_body())["code"]),
            }
        }
    });
}

/// A folder in which site `north` has joined the recorded hub.
pub fn joined(hub: &RecordedHub) -> Rig {
    let rig = Rig { hub: None, folder: Folder::new(), port: 0, url: hub.url.clone(), token: String::new() };
    let invitation = Invitation { url: hub.url.parse().unwrap(), trust: Trust::System, secret: Secret::new("secret") };
    rig.folder.run(&format!("site join {} --state north", invitation.encode()));
    rig
}

/// Serves the recorded model, under the recorded policy, until the hub has heard a reply to each recorded job.
pub fn serve_recorded_jobs(hub: &RecordedHub) -> String {
    let rig = joined(hub);
    rig.folder.write("north/policy.toml", hub.recording.policy());
    fs::copy(hub.recording.model(), rig.folder.path("north.model")).unwrap();
    assert_mentions(&rig.folder.run("site check --state north").stdout, &["both speak protocol"]);
    let site = rig.serve_model("north");
    wait_until("every job is answered", || hub.bodies("/wire/poll").len() >= hub.recording.queries().len());
    site.log()
}

#[test]
fn this_site_sends_released_hubs_what_released_sites_sent() {
    for recording in Recording::of_one_site() {
        RecordedHub::play_from(recording, 0, |hub| {
            serve_recorded_jobs(hub);
            assert_eq!(hub.bodies("/wire/join"), [br#"{"invitation":"secret"}"#]);
            assert_eq!(hub.bodies("/wire/hello"), [hub.recording.last("/wire/hello").request_body()]);
            for (found, recorded) in hub.bodies("/wire/poll").iter().zip(hub.recording.replies()) {
                assert_same_message(sections(found)[0], sections(&recorded.request_body())[0]);
            }
        });
    }
}

#[test]
fn this_site_asks_a_released_hub_about_units_as_the_released_site_did() {
    RecordedHub::play_from(Recording::named("protocol-2/numbers.json"), 0, |hub| {
        let rig = joined(hub);
        fs::copy(released("format-2/west.model"), rig.folder.path("west.model")).unwrap();
        let check = Printed::expecting(2, rig.output("site check --state north --model west.model"));
        assert_mentions(&check.stdout, &["units        FAILED", "times larger"]);
        assert_eq!(hub.bodies("/wire/units"), [hub.recording.calls("/wire/units")[0].request_body()]);
    });
}

#[test]
fn this_client_sends_released_hubs_what_released_clients_sent_and_prints_the_same() {
    let folder = Folder::new();
    for recording in Recording::of_one_site().into_iter().chain([Recording::named("protocol-2/units.json")]) {
        RecordedHub::play_from(recording, 0, |hub| {
            for run in hub.recording.runs() {
                folder.write("queries.csv", run["rows"].as_str().unwrap());
                let line = format!("predict queries.csv --hub {} {}", hub.url, run["flags"].as_str().unwrap());
                let output = folder.command(&line).env("CONFERO_TOKEN", "token").output().unwrap();
                let printed = Printed::expecting(run["status"].as_i64().unwrap() as i32, output);
                assert_eq!(printed.stdout, run["stdout"]);
                if let Some(warns_of_units) = run["warns_of_units"].as_bool() {
                    assert_eq!(printed.stderr.contains("another unit"), warns_of_units, "{}", printed.stderr);
                }
            }
            let recorded: Vec<_> = hub.recording.calls("/wire/query").iter().map(Exchange::request_body).collect();
            assert_eq!(hub.bodies("/wire/query"), recorded);
        });
    }
}

#[test]
fn this_client_reads_the_answers_that_a_released_hub_gave_to_learn() {
    for (name, journal) in [("numbers", "y"), ("classes", "kind")] {
        let recording = Recording::named(&format!("protocol-2/{name}.json"));
        let question = Question::decode(&recording.last("/wire/answers").request_body(), Protocol::V2).unwrap();
        let journal = fs::read_to_string(released(&format!("format-2/{journal}.answers"))).unwrap();
        let kept = json_of(journal.lines().last().unwrap().as_bytes())["answered"]["answers"][0].take();
        let runs = recording.runs().len();
        RecordedHub::play_from(recording, runs, |hub| {
            let client = Client::connect(&hub.url, "token", None).unwrap();
            let round = client.ask_sites(&question.rows, &[], None).unwrap();
            assert_eq!(json!(round.answers[0].mean), kept["mean"]);
            assert_eq!(round.encode(), hub.recording.last("/wire/answers").response_body());
        });
    }
}
