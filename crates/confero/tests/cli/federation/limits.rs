//! Past each limit, the refusal comes without waiting for the rest of the request, and names the limit.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use confero_answers::FarOut;
use serde_json::{Value, json};

use super::{
    faults::reason,
    http::{Request, Response},
    mock::{Mock, counting},
    rig::{Rig, Site, ask_meanwhile, explaining, wait_until},
};
use crate::support::assert_mentions;

fn rows(count: usize) -> Value {
    json!({"rows": vec![json!({"a": 1}); count]})
}

fn explained(count: usize) -> Value {
    let mut query = rows(count);
    query["parameters"] = json!({"explain": true});
    query
}

#[test]
fn the_client_splits_what_a_raw_call_may_not_send() {
    let (roomy, tight) = (Rig::plain(""), Rig::plain("--max-body-bytes 1024"));
    let _sites = [&roomy, &tight].map(|rig| [rig.site("north", Mock::new(1.0)), rig.site("south", Mock::new(2.0))]);
    let [whole, split] = [&roomy, &tight].map(|rig| rig.client().predict(&counting(1000), &explaining()).unwrap());
    assert_eq!(split, whole);
    assert_eq!(split.far_out, [FarOut { column: "a".into(), rows: (101..1000).collect() }]);

    tight.post("/v1/predict", &rows(1000)).assert_refusal(413, &["1024 bytes", "--max-body-bytes"]);
    // A caller that writes all before it reads still gets the refusal, and no reset.
    tight.request("POST /v1/predict").send(vec![b' '; 8 << 20]).assert_refusal(413, &["1024 bytes"]);
    let unsent = tight.request("POST /v2/models/confero/infer").header("content-length", 1_u64 << 40).begin();
    Response::read(&unsent).assert_refusal(413, &["1024 bytes"]);
    let mut endless = tight.request("POST /wire/query").header("transfer-encoding", "chunked").begin();
    write!(endless, "800\r\n{}\r\n", " ".repeat(0x800)).unwrap();
    Response::read(&endless).assert_refusal(413, &["1024 bytes"]);
}

#[test]
fn one_set_of_sites_answers_every_part_of_a_table() {
    let rig = Rig::plain("--max-rows 10");
    let _sites = [rig.site("north", Mock::new(1.0)), rig.site("south", Mock::new(3.0))];
    rig.folder.write("south/policy.toml", "version = 1\nbudget.total = 20");
    let predictions = rig.ask(&counting(35));
    assert_eq!(predictions.forecast.mean, (1..=35).map(f64::from).collect::<Vec<_>>());
    assert_eq!(
        (&predictions.answered[..], reason(&predictions, "south")),
        (&["north".into()][..], "its query budget is spent")
    );
}

#[test]
fn rows_and_memory() {
    let rig = Rig::plain("--max-rows 1000 --max-memory-bytes 400000");
    let _site = rig.site("north", Mock::new(1.0));
    rig.post("/v1/predict", &rows(1001)).assert_refusal(413, &["1001 rows", "1000", "--max-rows"]);
    let huge = json!({"inputs": [{"name": "a", "datatype": "FP64", "shape": [1_u64 << 60], "data": []}]});
    rig.post("/v2/models/confero/infer", &huge).assert_refusal(413, &["--max-rows"]);
    rig.post("/v1/predict", &explained(1000)).assert_refusal(413, &["400000 bytes", "--max-memory-bytes"]);

    assert_eq!(rig.client().predict(&counting(2500), &explaining()).unwrap().shares[0].alone.mean[2499], 2500.0);
}

#[test]
fn queries_in_flight() {
    let (rig, (model, gate)) = (Rig::plain("--max-requests 1 --deadline 60"), Mock::new(1.0).gated());
    let _site = rig.site("north", model);
    let first = ask_meanwhile(rig.client());
    gate.wait_for_query();
    let refused = rig.post("/v1/predict", &rows(1));
    refused.assert_refusal(429, &["1 queries", "--max-requests"]);
    assert!(refused.head.contains("retry-after: 1"));

    // confero's own client waits its turn.
    let second = ask_meanwhile(rig.client());
    wait_until("it was refused", || rig.request("GET /metrics").send("").text().contains("query\",status=\"429\""));
    drop(gate);
    assert_eq!([first, second].map(|thread| thread.join().unwrap()), [[1.0], [1.0]]);
}

#[test]
fn a_caller_who_leaves_frees_its_place() {
    let (rig, (model, gate)) = (Rig::plain("--deadline 120"), Mock::new(1.0).gated());
    let (_site, body) = (rig.site("north", model), rows(1).to_string());
    let mut caller = rig.request("POST /v1/predict").header("content-length", body.len()).begin();
    caller.write_all(body.as_bytes()).unwrap();
    gate.wait_for_query();
    let in_flight =
        |count| rig.request("GET /metrics").send("").text().contains(&format!("\nconfero_queries_in_flight {count}"));
    assert!(in_flight(1));
    drop(caller);
    wait_until("the query is dropped", || in_flight(0));
}

#[test]
fn connections() {
    let rig = Rig::plain("--max-connections 2");
    let held = [(); 2].map(|()| rig.request("GET /v2/health/live").begin());
    assert!(held.iter().all(|stream| Response::read(stream).status == 200));
    rig.request("GET /v2/health/live").send("").assert_refusal(503, &["2 connections", "--max-connections"]);
    drop(held);
    wait_until("there is room", || rig.request("GET /v2/health/live").send("").status == 200);
}

#[test]
fn slow_senders() {
    let rig = Rig::plain("--read-timeout 1");
    let (silent, mut half_a_head) = (rig.connect(), rig.connect());
    half_a_head.write_all(b"POST /v1/predict HTTP/1.1\r\nhos").unwrap();
    let mut half_a_body = rig.request("POST /v1/predict").header("content-length", 100).begin();
    half_a_body.write_all(b"{").unwrap();

    Response::read(&half_a_body).assert_refusal(503, &["1 s", "--read-timeout"]);
    for mut stream in [silent, half_a_head, half_a_body] {
        stream.read_to_end(&mut Vec::new()).expect("the hub closes the connection");
    }
}

fn reserved_bytes(rig: &Rig) -> usize {
    let metrics = rig.request("GET /metrics").send("");
    metrics.text().lines().find_map(|line| line.strip_prefix("confero_reserved_bytes ")?.parse().ok()).unwrap()
}

/// Asks for a response that is longer than the buffers of any socket, and reads only its first byte.
fn never_read(rig: &Rig) -> TcpStream {
    let body = explained(20_000).to_string();
    let mut caller = rig.request("POST /v1/predict").header("content-length", body.len()).begin();
    caller.write_all(body.as_bytes()).unwrap();
    caller.read_exact(&mut [0]).unwrap();
    caller
}

/// With a long name, which each row of a response repeats.
fn wordy_sites(rig: &Rig) -> [Site; 2] {
    ["a", "b"].map(|letter| rig.site(&letter.repeat(64), Mock::new(0.123_456_789)))
}

#[test]
fn a_response_that_nobody_reads_counts_as_memory_until_the_write_timeout() {
    let rig = Rig::plain("--write-timeout 2 --deadline 60");
    let _sites = wordy_sites(&rig);
    let _caller = never_read(&rig);
    let reserved = reserved_bytes(&rig);
    assert!(reserved > 8_000_000 || rig.hub().log().contains("does not read"), "{reserved}");
    rig.hub().wait_for_log("does not read");
    wait_until("the memory is free", || reserved_bytes(&rig) == 0);
}

#[test]
fn a_caller_who_does_not_read_is_cut_off_early_when_others_need_the_memory() {
    let rig = Rig::plain("--write-timeout 3600 --max-memory-bytes 24000000 --deadline 60");
    let _sites = wordy_sites(&rig);
    let _caller = never_read(&rig);
    let other = rig.client_with(&rig.operate("token other"));
    assert_eq!(other.predict(&counting(20_000), &explaining()).unwrap().answered.len(), 2);
    assert_mentions(&rig.hub().log(), &["\"busy\"", "does not read"]);
}

#[test]
fn bodies_that_are_declared_and_never_sent_take_nothing_from_others() {
    let rig = Rig::plain("--max-requests 8 --read-timeout 3600");
    let _site = rig.site("north", Mock::new(1.0));
    let stall = |token: &str| {
        let request = Request::new(rig.port, "POST /v1/predict").bearer(token);
        let mut caller = request.header("content-length", 8 << 20).begin();
        caller.write_all(b"{").unwrap();
        caller
    };
    let tokens = ["one", "two"].map(|name| rig.operate(&format!("token {name}")));
    let _stalled = tokens.each_ref().map(|token| [(); 6].map(|()| stall(token)));
    wait_until("their bytes have arrived", || reserved_bytes(&rig) == 12);
    assert_eq!(rig.post("/v1/predict", &rows(1)).json()["answered"], json!(["north"]));
    Response::read(&stall(&tokens[0])).assert_refusal(429, &["6 queries", "its share"]);
}

#[test]
fn silent_connections_make_way_for_a_client_and_leave_a_site_its_poll() {
    let rig = Rig::plain("--max-connections 40");
    let _site = rig.site("north", Mock::new(1.0));
    let _silent: Vec<TcpStream> = (0..100).map(|_| rig.connect()).collect();
    assert_eq!(rig.post("/v1/predict", &rows(1)).json()["answered"], json!(["north"]));
}
