//! Certificates, backups, the schema and diagnosis.

use std::{fs, net::TcpListener, sync::Arc};

use confero_table::{Feature, Kind};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{
    ServerConfig, ServerConnection,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};

use super::{
    mock::{Mock, counting},
    relay::find,
    rig::{Rig, free_port, shared, wait_until},
};
use crate::support::{Folder, Printed, assert_mentions};

/// Writes `NAME-ca.pem`, and `NAME.pem` and `NAME.key` for `host`, which last until `year`.
fn private_authority(folder: &Folder, name: &str, host: &str, year: i32) {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, name);
    let authority = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let mut params = CertificateParams::new([host.into()]).unwrap();
    params.not_after = rcgen::date_time_ymd(year, 1, 1);
    let certificate = params.signed_by(&key, &authority).unwrap();
    folder.write(&format!("{name}-ca.pem"), authority.pem());
    folder.write(&format!("{name}.pem"), certificate.pem());
    folder.write(&format!("{name}.key"), key.serialize_pem());
}

fn check(rig: &Rig, status: i32, flags: &str) -> String {
    Printed::expecting(status, rig.output(&format!("site check {flags}"))).stdout
}

#[test]
fn a_renewed_certificate_is_served_at_once_and_needs_no_new_invitation() {
    let rig = Rig::tls();
    let (_site, invitation) = (rig.site("north", Mock::new(1.0)), rig.operate("invite south"));
    rig.operate("renew");
    rig.hub().wait_for_log("serving a new certificate");
    Printed::expecting(0, rig.output(&format!("site join {invitation} --state south")));
    check(&rig, 0, "--state north");
    assert_eq!(rig.ask(&counting(1)).forecast.mean, [1.0]);
}

#[test]
fn a_certificate_from_another_authority_is_a_clear_error_without_ca_and_works_with_it() {
    let rig = Rig::tls();
    rig.join("north");
    let invitation = rig.operate("invite south");
    private_authority(&rig.folder, "corporate", "localhost", 2999);
    let renew = "renew --certificate corporate.pem --key corporate.key";
    assert_mentions(&rig.folder.refused(&format!("hub {renew} --state hub")), &["would not trust its issuer", "--ca"]);
    let renew = format!("{renew} --ca corporate-ca.pem");
    assert_mentions(&rig.folder.refused(&format!("hub {renew} --state hub")), &["pinned", "--new-authority"]);
    check(&rig, 0, "--state north");
    let old_authority = rig.folder.read("hub/ca.pem");
    rig.operate(&format!("{renew} --new-authority"));
    rig.folder.write("hub/ca.pem", old_authority);
    rig.hub().wait_for_log("serving a new certificate");

    assert_mentions(&check(&rig, 2, "--state north"), &["connection   ok", "certificate  FAILED", "--ca"]);
    assert_mentions(&rig.start_site("north", Mock::new(1.0)).outcome().unwrap_err().to_string(), &["not trusted"]);
    check(&rig, 0, "--state north --ca corporate-ca.pem");

    let join = format!("site join {invitation} --state south");
    assert_mentions(&Printed::expecting(2, rig.output(&join)).stderr, &["not trusted", "--ca"]);
    Printed::expecting(0, rig.output(&format!("{join} --ca corporate-ca.pem")));
    let site = rig.start_site("south", Mock::new(1.0));
    wait_until("the site serves with the authority that it joined with", || site.control.is_online());

    rig.folder.write("queries.csv", "a\n1\n");
    assert_mentions(&Printed::expecting(2, rig.predict("queries.csv")).stderr, &["not trusted", "--ca"]);
    Printed::expecting(0, rig.output(&format!("predict queries.csv --hub {} --ca corporate-ca.pem", rig.url)));

    // The way back to the hub's own authority, which the first site still pins.
    rig.operate("renew --new-authority");
    wait_until("the first site is served again", || rig.output("site check --state north").status.success());
}

#[test]
fn a_supplied_certificate_is_checked_and_its_authority_pinned() {
    let (folder, port) = (Folder::new(), free_port());
    private_authority(&folder, "ours", "localhost", 2999);
    private_authority(&folder, "theirs", "other.example.org", 2999);
    let url = format!("https://localhost:{port}");
    let init = |flags: &str| folder.refused(&format!("hub init --state hub --url {url} {flags}"));
    assert_mentions(&init("--certificate theirs.pem --key theirs.key"), &["not valid for name", "localhost"]);
    assert_mentions(&init("--certificate ours.pem --key theirs.key"), &["the key is another's"]);
    assert_mentions(&init("--certificate ours.pem --key ours.key --ca ours.key"), &["private key"]);
    assert_mentions(&init("--certificate ours.pem --key ours.key --ca theirs-ca.pem"), &["would not trust its issuer"]);
    private_authority(&folder, "old", "localhost", 2020);
    assert_mentions(&init("--certificate old.pem --key old.key --ca old-ca.pem"), &["expired at 2020-01-01"]);

    let rig = Rig::init_in(folder, port, &url, "--certificate ours.pem --key ours.key --ca ours-ca.pem").serving("");
    let _site = rig.site("north", Mock::new(1.0));
    assert_eq!(rig.ask(&counting(1)).forecast.mean, [1.0]);
    assert_mentions(&rig.folder.refused("hub renew --state hub"), &["--certificate"]);
    assert_mentions(&rig.operate("status"), &["supplied, until 2999-01-01"]);
}

#[test]
fn a_site_whose_clock_does_not_fit_the_certificate_names_the_clock_and_keeps_trying() {
    let mut rig = Rig::tls();
    rig.train("north", 0.0, "");
    rig.join("north");
    private_authority(&rig.folder, "old", "localhost", 2020);
    let chain = vec![CertificateDer::from_pem_file(rig.folder.path("old.pem")).unwrap()];
    let key = PrivateKeyDer::from_pem_file(rig.folder.path("old.key")).unwrap();
    let builder = ServerConfig::builder_with_provider(confero_wire::cryptography());
    let builder = builder.with_safe_default_protocol_versions().unwrap();
    let config = Arc::new(builder.with_no_client_auth().with_single_cert(chain, key).unwrap());

    rig.hub = None;
    let listener = TcpListener::bind(("127.0.0.1", rig.port)).unwrap();
    let site = rig.spawn("north", "site serve --state north --model north.model");
    assert!(ServerConnection::new(config).unwrap().complete_io(&mut listener.accept().unwrap().0).is_err());
    drop(listener);
    site.wait_for_log("Check the clock");
    let _rig = rig.serving("");
    site.wait_for_log("\"serving\"");
}

#[test]
fn a_backup_of_a_running_hub_restores_members_caps_and_certificate() {
    let mut rig = Rig::tls();
    let sites = [rig.site("north", Mock::new(0.0)), rig.site("south", Mock::new(4.0))];
    rig.operate("cap south 0.25");
    rig.operate("backup hub.backup");
    assert_mentions(&rig.folder.refused("hub backup hub.backup --state hub"), &["exists"]);
    assert_mentions(&rig.folder.refused("hub restore hub.backup --state hub"), &["already holds a hub"]);
    assert_mentions(&rig.folder.refused("hub init --url https://localhost --state hub"), &["already holds a hub"]);
    assert_mentions(&rig.folder.refused("hub serve --state hub"), &["another process"]);

    rig.hub = None;
    fs::remove_dir_all(rig.folder.path("hub")).unwrap();
    wait_until("the sites miss the hub", || sites.iter().all(|site| !site.control.is_online()));
    rig.folder.write("cut.backup", &rig.folder.read("hub.backup")[..5000]);
    assert_mentions(&rig.folder.refused("hub restore cut.backup --state hub"), &["not a whole backup"]);
    assert_mentions(&rig.folder.refused("hub restore north/site.sqlite --state hub"), &["not a whole backup"]);
    rig.operate("restore hub.backup");
    let rig = rig.serving("");
    wait_until("the sites are back", || sites.iter().all(|site| site.control.is_online()));
    assert_eq!(rig.ask(&counting(1)).forecast.mean, [1.0]);
}

#[test]
fn a_restore_gives_exactly_the_backup_or_is_refused() {
    let mut rig = Rig::tls();
    rig.operate("backup hub.backup");
    rig.operate("token later");
    assert_mentions(
        &rig.folder.refused("hub restore hub/hub.sqlite --state copy"),
        &["not a whole backup", "hub.sqlite-wal"],
    );

    rig.hub = None;
    fs::remove_file(rig.folder.path("hub/hub.sqlite")).unwrap();
    assert_mentions(&rig.folder.refused("hub restore hub.backup --state hub"), &["hub.sqlite-wal", "another hub"]);
    fs::remove_file(rig.folder.path("hub/hub.sqlite-wal")).unwrap();

    // The table of members is damaged, which opening the file does not show.
    let mut damaged = rig.folder.read("hub.backup");
    let name = find(&damaged, "analyst").unwrap();
    damaged[name] = b'b';
    rig.folder.write("damaged.backup", damaged);
    assert_mentions(&rig.folder.refused("hub restore damaged.backup --state hub"), &["not a whole backup"]);

    rig.operate("restore hub.backup");
    let status = rig.operate("status");
    assert!(status.contains("analyst") && !status.contains("later"), "{status}");
}

#[test]
fn the_hub_says_where_it_listens_and_what_it_advertises() {
    let rig = Rig::init(free_port(), "https://hub.example.org:8443", "").serving("");
    rig.hub().wait_for_log("only through a reverse proxy");
    let bound = format!("\"bound\":\"127.0.0.1:{}\"", rig.port);
    assert_mentions(&rig.hub().log(), &[&bound, "\"advertised\":\"https://hub.example.org:8443\""]);
    assert_mentions(&rig.operate("status"), &["https://hub.example.org:8443 (serving)", "analyst"]);
}

#[test]
fn the_schema_admits_models_with_some_of_its_columns_and_names_each_misfit() {
    let port = free_port();
    let rig = Rig::init(port, &format!("http://127.0.0.1:{port}"), "--target Y --column A:number --column b:level")
        .serving("");
    let with = |target: &str, name: &str, kind| {
        let mut model = Mock::new(1.0);
        model.profile.target = target.into();
        model.profile.columns.push(Feature { name: name.into(), kind });
        model
    };
    let narrow = rig.site("narrow", Mock::new(1.0));
    let _others = [rig.site("wide", with("y", "b", Kind::Number)), rig.site("hollow", with("y", "c", Kind::Empty))];

    rig.join("misfit");
    let mut misfit = with("z", "c", Kind::Date);
    misfit.profile.columns[0].kind = Kind::Level;
    let error = rig.start_site("misfit", misfit).outcome().unwrap_err().to_string();
    assert_mentions(
        &error,
        &["predicts \"z\"", "no column \"c\"", "\"a\" is a level in the model and a number at the hub"],
    );

    assert_mentions(&rig.folder.refused("hub schema --state hub --target y --column Y:number"), &["twice"]);
    assert_mentions(&rig.operate("schema --target z --column a:number"), &["Target: z", "a:number"]);
    assert_mentions(&narrow.outcome().unwrap_err().to_string(), &["predicts \"y\""]);
}

#[test]
fn a_model_with_a_new_column_is_taken_once_the_schema_has_it_and_may_answer_older_queries() {
    let rig = Rig::plain("");
    let site = rig.site("north", Mock::new(1.0));
    let mut wider = Mock::new(2.0).with(|rows, answers| {
        let is_empty = rows.get("bmi").is_some_and(|bmi| bmi.numbers()[0].is_nan());
        answers.mean[0] += if is_empty { 100.0 } else { 0.0 };
    });
    wider.profile.columns.push(Feature { name: "bmi".into(), kind: Kind::Number });
    site.control.swap(shared(wider));
    rig.hub().wait_for_log("a model was refused");
    assert_eq!(rig.ask(&counting(1)).forecast.mean, [1.0]);

    assert_mentions(&rig.operate("schema --add bmi:number"), &["a:number, bmi:number"]);
    wait_until("the new model answers", || rig.ask(&counting(1)).forecast.mean == [2.0]);
    assert_eq!(rig.hub().log().matches("a model was refused").count(), 1);

    assert_mentions(&rig.operate("schema --optional BMI"), &["Optional in queries: bmi"]);
    rig.folder.write("queries.csv", "a\n0\n");
    let printed = Printed::expecting(0, rig.predict("queries.csv"));
    assert_mentions(&printed.stdout, &["\n102.0,"]);
    assert_mentions(&printed.stderr, &["no column \"bmi\"", "empty"]);
    rig.operate("schema --required bmi");
    assert_eq!(rig.ask(&counting(1)).forecast.mean, [2.0]);

    assert_mentions(&rig.folder.refused("hub schema --state hub --add A:number"), &["twice"]);
    assert_mentions(&rig.folder.refused("hub schema --state hub --add c:date --optional d"), &["no column \"d\""]);
    assert!(!rig.operate("schema").contains("c:date"));
}

#[test]
fn check_names_the_step_that_fails() {
    let mut rig = Rig::tls();
    rig.train("north", 0.0, "");
    rig.join("north");
    let passed = check(&rig, 0, "--state north --model north.model");
    assert_eq!(passed.lines().filter(|line| line[13..].starts_with("ok")).count(), 7, "{passed}");

    rig.operate("schema --target y --column a:number");
    assert_mentions(&check(&rig, 2, "--state north --model north.model"), &["schema       FAILED", "no column \"b\""]);
    rig.operate("revoke north");
    assert_mentions(&check(&rig, 2, "--state north"), &["certificate  ok", "credential   FAILED", "operator"]);
    rig.hub = None;
    assert_mentions(&check(&rig, 1, "--state north"), &["name         ok", "connection   FAILED", "firewall"]);
    assert_mentions(&rig.folder.refused("site check --state nowhere"), &["site join"]);

    // No resolver sends a query for a label of over 63 letters, so this look-up fails without any traffic.
    let mut proxied = rig.command("site check --state north");
    proxied.env("HTTPS_PROXY", format!("http://{}:1", "x".repeat(70))).env_remove("NO_PROXY").env_remove("no_proxy");
    assert_mentions(&Printed::expecting(1, proxied.output().unwrap()).stdout, &["name         FAILED", "HTTPS_PROXY"]);
}
