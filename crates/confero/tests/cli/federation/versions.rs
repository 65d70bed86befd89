//! Two ends with different protocols say which releases they are, and who must upgrade.

use std::{
    io::{BufReader, Write},
    net::TcpListener,
    thread,
};

use super::{http::read_message, rig::Rig};
use crate::support::{Printed, assert_mentions};

const OURS: &str = concat!("confero ", env!("CARGO_PKG_VERSION"), " (protocol 3)");

#[test]
fn the_hub_tells_a_caller_of_another_protocol_what_to_do() {
    let rig = Rig::plain("");
    for (header, theirs, step) in [
        ("1", "you run confero 0.1 or 0.2", "upgrade confero here"),
        ("2", "you run confero 0.1 or 0.2", "upgrade confero here"),
        ("4; release=0.9.1", "you run confero 0.9.1 (protocol 4)", "ask the hub's operator to upgrade"),
        ("4; release=<b>", "you run an unknown release", "ask the hub's operator to upgrade"),
    ] {
        for route in ["GET /wire/describe", "POST /wire/join"] {
            let response = rig.request(route).header("confero-protocol", header).send("");
            response.assert_refusal(400, &[&format!("the hub runs {OURS}"), theirs, step]);
            // Earlier releases show a refusal only with this header, and stop trying only on this code.
            assert!(response.head.contains("confero-protocol") && response.text().contains(r#""code":"protocol""#));
        }
    }
    rig.request("GET /wire/describe").send("").assert_refusal(400, &["a proxy must pass it on"]);
}

#[test]
fn a_site_and_a_client_name_both_releases_at_an_older_hub() {
    let mut rig = Rig::plain("");
    rig.train("north", 0.0, "");
    rig.join("north");
    let invitation = rig.operate("invite south");
    let lines = [
        format!("site join {invitation} --state south"),
        "site serve --state north --model north.model".into(),
        "site check --state north".into(),
        format!("predict north.csv --hub {}", rig.url),
    ];

    // In the hub's place, a mock that refuses each call as release 0.2 does.
    rig.hub = None;
    let (listener, calls) = (TcpListener::bind(("127.0.0.1", rig.port)).unwrap(), lines.len());
    thread::spawn(move || {
        for mut caller in listener.incoming().flatten().take(calls) {
            read_message(&mut BufReader::new(&caller));
            let body = r#"{"error":"the caller speaks protocol version none","code":"protocol"}"#;
            write!(caller, "HTTP/1.1 400 Bad Request\r\nconfero-protocol: 1\r\nconnection: close\r\n\r\n{body}")
                .unwrap();
        }
    });
    for line in lines {
        let Printed { stdout, stderr } = Printed::expecting(2, rig.output(&line));
        if line.starts_with("site check") {
            assert_mentions(&stdout, &["credential   ok", "version      FAILED", "schema       skipped"]);
        }
        let parts =
            ["the hub runs confero 0.1 or 0.2", &format!("you run {OURS}"), "ask the hub's operator to upgrade"];
        assert_mentions(&(stdout + &stderr), &parts);
    }
}
