//! Invitations, credentials and roles.

use std::{fs, process::Stdio, thread, time::Duration};

use confero_wire::{Client, Code, Invitation, QueryOptions, Version};
use serde_json::json;

use super::{
    http::Request,
    mock::{Mock, counting},
    relay::find,
    rig::{Rig, wait_until},
};
use crate::support::{Printed, assert_mentions};

const CLIENT_ROUTES: [&str; 9] = [
    "POST /v1/predict",
    "GET /v1/status",
    "GET /metrics",
    "GET /v2",
    "GET /v2/",
    "GET /v2/models/confero",
    "POST /v2/models/confero/infer",
    "POST /wire/query",
    "POST /wire/answers",
];
const SITE_ROUTES: [&str; 3] = ["POST /wire/hello", "POST /wire/units", "POST /wire/poll?session=1&intent=wait"];

/// Joins without the program, to get at the credential.
fn site_credential(rig: &Rig, name: &str) -> String {
    let invitation: Invitation = rig.operate(&format!("invite {name}")).parse().unwrap();
    let join = Request::new(rig.port, "POST /wire/join").header("confero-protocol", Version::OURS.header());
    join.send(json!({"invitation": invitation.secret}).to_string()).json()["credential"].as_str().unwrap().to_owned()
}

#[test]
fn an_invitation_works_once_and_not_after_it_has_expired_or_been_replaced() {
    let rig = Rig::tls();
    let [brief, replaced, good] =
        ["south --valid-for 1s", "north", "north"].map(|line| rig.operate(&format!("invite {line}")));
    let join = |invitation: &str, folder: &str| rig.output(&format!("site join {invitation} --state {folder}"));
    assert_mentions(&Printed::expecting(2, join(&good[..good.len() - 9], "north")).stderr, &["not a whole invitation"]);

    // As a mail program wraps it, and off the process list.
    rig.folder.write("mail", format!("{}\r\n  {}\r\n", &good[..70], &good[70..]));
    let mail = Stdio::from(fs::File::open(rig.folder.path("mail")).unwrap());
    Printed::expecting(0, rig.command("site join - --state north").stdin(mail).output().unwrap());

    thread::sleep(Duration::from_secs(1));
    for spent in [&good, &replaced, &brief] {
        assert_mentions(&Printed::expecting(2, join(spent, "other")).stderr, &["used", "expired"]);
    }
    assert_mentions(&rig.folder.refused("hub invite north --state hub"), &["already has an account"]);
}

#[test]
fn one_name_can_serve_and_ask_and_does_not_learn_from_itself() {
    let rig = Rig::plain("");
    let _sites = [rig.site("north", Mock::new(1.0)), rig.site("south", Mock::new(3.0))];
    let north = rig.client_with(&rig.operate("token NORTH"));
    assert_eq!(north.predict(&counting(1), &QueryOptions::default()).unwrap().answered, ["north", "south"]);
    let round = north.ask_sites(&counting(1), &[], None).unwrap();
    assert_eq!((&*round.answers[0].site.name, &*round.absent[0].reason), ("south", "it is the member's own"));

    assert_mentions(&rig.folder.refused("hub token north --state hub"), &["revoke --role client"]);
    rig.operate("revoke north --role client");
    assert_eq!(north.sites().unwrap_err().code(), Some(Code::Credential));
    assert_eq!(rig.ask(&counting(1)).answered, ["north", "south"]);
}

#[test]
fn files_that_windows_wrote_are_read() {
    let rig = Rig::tls();
    let utf_16 =
        |text: &str| format!("\u{feff}{text}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    rig.folder.write("mail", utf_16(&rig.operate("invite north")));
    rig.folder.write("ca.pem", [b"\xEF\xBB\xBF", &*rig.folder.read("hub/ca.pem")].concat());
    let mail = fs::File::open(rig.folder.path("mail")).unwrap();
    Printed::expecting(0, rig.command("site join - --state north --ca ca.pem").stdin(mail).output().unwrap());
    rig.folder.write("north/policy.toml", utf_16("version = 1"));
    Printed::expecting(0, rig.output("site check --state north"));
}

#[test]
fn a_token_ends_when_its_time_is_up_and_its_name_can_then_have_a_new_one() {
    let rig = Rig::plain("");
    let status = |token: &str| Request::new(rig.port, "GET /v1/status").bearer(token).send("");
    let [brief, long] =
        ["intern --valid-for 1s", "guest --valid-for 1d"].map(|line| rig.operate(&format!("token {line}")));
    wait_until("the token ends", || status(&brief).status == 401);
    status(&brief).assert_refusal(401, &["expired"]);
    status(&long).json();
    assert_mentions(&rig.operate("status"), &["token expired", "may query until"]);

    assert_mentions(&rig.folder.refused("hub token guest --state hub"), &["already has an account"]);
    status(&rig.operate("token intern")).json();
    status(&brief).assert_refusal(401, &["unknown"]);
}

#[test]
fn a_join_that_fails_here_spends_no_invitation_and_overwrites_no_credential() {
    let rig = Rig::tls();
    rig.join("north");
    rig.folder.write("file", "");
    let invitation = rig.operate("invite south");
    let join = |folder: &str| rig.output(&format!("site join {invitation} --state {folder}"));
    assert_mentions(&Printed::expecting(2, join("north")).stderr, &["belongs to site \"north\""]);
    assert_mentions(&Printed::expecting(2, join("file/south")).stderr, &["file/south"]);
    Printed::expecting(0, join("south"));
    Printed::expecting(0, rig.output("site check --state north"));
}

#[test]
fn each_route_takes_its_own_role_only() {
    let rig = Rig::plain("");
    let site = site_credential(&rig, "north");
    let unused: Invitation = rig.operate("invite south").parse().unwrap();
    for (routes, other_role) in [(&CLIENT_ROUTES[..], &site), (&SITE_ROUTES[..], &rig.token)] {
        for route in routes {
            let request = || Request::new(rig.port, route).header("confero-protocol", Version::OURS.header());
            request().send("").assert_refusal(401, &["Bearer"]);
            request().bearer(unused.secret.expose()).send("").assert_refusal(401, &["unknown"]);
            request().bearer(other_role).send("").assert_refusal(403, &["site's", "client's"]);
        }
    }
    Request::new(rig.port, "GET /wire/describe").send("").assert_refusal(401, &[]);
}

#[test]
fn a_revoked_account_is_out_at_the_next_query_and_may_be_invited_again() {
    let rig = Rig::tls();
    let (_north, south) = (rig.site("north", Mock::new(1.0)), rig.site("south", Mock::new(3.0)));
    let client = rig.client();
    let ask = || client.predict(&counting(1), &QueryOptions::default());
    assert_eq!(ask().unwrap().forecast.mean, [2.0]);

    rig.operate("revoke south");
    assert_eq!(ask().unwrap().forecast.mean, [1.0]);
    assert_mentions(&south.outcome().unwrap_err().to_string(), &["revoked"]);
    let _south = rig.site("south", Mock::new(5.0));
    assert_eq!(ask().unwrap().forecast.mean, [3.0]);

    rig.operate("revoke analyst");
    assert_eq!(ask().unwrap_err().code(), Some(Code::Credential));
    rig.folder.write("queries.csv", "a\n1\n");
    assert_mentions(&Printed::expecting(2, rig.predict("queries.csv")).stderr, &["revoked"]);
    assert_mentions(&rig.folder.refused("hub revoke nobody --state hub"), &["no account \"nobody\""]);
}

#[test]
fn neither_secrets_nor_cells_reach_the_hubs_files_or_its_log() {
    let rig = Rig::plain("");
    let (credential, _site) = (site_credential(&rig, "north"), rig.site("south", Mock::new(1.0)));
    let unused: Invitation = rig.operate("invite west").parse().unwrap();
    rig.post("/v1/predict", &json!({"rows": [{"a": 987654.5}]})).json();
    rig.post("/v1/predict", &json!({"rows": ["Erika"]})).assert_refusal(400, &["Erika"]);
    rig.request("GET /Erika").send("").assert_refusal(404, &[]);
    wait_until("the refusals are logged", || rig.hub().log().matches("refused").count() == 2);

    let files = fs::read_dir(rig.folder.path("hub")).unwrap().map(|entry| fs::read(entry.unwrap().path()).unwrap());
    let kept: Vec<u8> =
        files.chain([rig.hub().log().into(), rig.request("GET /metrics").send("").body]).flatten().collect();
    assert!(find(&kept, "analyst").is_some());
    for private in [&rig.token, &credential, unused.secret.expose(), "98765", "Erika"] {
        assert_eq!(find(&kept, private), None, "{private}");
    }
    assert!(rig.hub().log().lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()));

    #[cfg(unix)]
    for file in ["hub/hub.sqlite", "hub/hub.sqlite-wal", "south/site.sqlite", "south/site.sqlite-wal"] {
        let permissions = fs::metadata(rig.folder.path(file)).unwrap().permissions();
        assert_eq!(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o777, 0o600, "{file}");
    }
}

#[test]
fn a_credential_never_travels_in_the_clear_beyond_loopback() {
    let rig = Rig::init(0, "https://hub.example.org", "");
    assert_mentions(&rig.folder.refused("hub init --state other --url http://hub.example.org"), &["loopback"]);
    assert_mentions(&rig.folder.refused("hub serve --state hub --plain-http"), &["loopback", "--listen 127.0.0.1:443"]);
    // 127.0.0.1 in a form that is not accepted as loopback, so that this test could send nothing elsewhere.
    let error = Client::connect("http://[::ffff:127.0.0.1]:1", &rig.token, None).err().unwrap();
    assert_mentions(&error.to_string(), &["loopback only"]);
}
