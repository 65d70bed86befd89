//! Records all that a real site and a real client send, and accounts for every byte of it.

use confero_answers::{ANSWER_FIELDS, Field, PROFILE_FIELDS, Profile, disclosed};
use serde_json::{Value, json};

use super::relay::{Relay, find};
use crate::support::{Printed, assert_mentions, site_csv};

const QUERY_ROWS: usize = 7;

/// Read here without the program's own decoder.
fn sections(mut bytes: &[u8]) -> Vec<&[u8]> {
    let next = || {
        let length = u32::from_le_bytes(bytes.split_off(..4)?.try_into().unwrap());
        Some(bytes.split_off(..length as usize).unwrap())
    };
    let found = std::iter::from_fn(next).collect();
    assert!(bytes.is_empty());
    found
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

fn account_for_profile(profile: &Value) {
    let scalars =
        ["name", "hash", "target", "rows", "target_mean", "target_spread", "mean_uncertainty", "validation_mse"];
    assert!(scalars.iter().all(|key| profile[key].is_string() || profile[key].is_number()));
    assert_eq!(keys(profile).len(), scalars.len() + 8);
    assert!(profile["trends"].as_array().unwrap().iter().all(|trend| keys(trend) == ["column", "codes", "slope"]));
    assert!(profile["protection"] == "protected" && profile["fewest_persons"] == 5 && profile["source"].is_u64());
    let scales = profile["scales"].as_array().unwrap();
    assert!(scales.len() == 2 && scales.iter().all(|scale| keys(scale) == ["column", "centre", "spread"]));
    let column = |name, kind| json!({"name": name, "kind": kind});
    assert_eq!(profile["columns"], json!([column("a", "number"), column("b", "number"), column("colour", "level")]));
    assert_eq!(keys(&profile["residuals"]), ["count", "offset", "scores"]);
    assert!(profile["residuals"]["scores"].as_array().unwrap().len() <= 256);
    assert_eq!(keys(&profile["error_law"]), ["count", "scores"]);
    assert!(profile["error_law"]["scores"].as_array().unwrap().len() <= 512);
}

fn account_for_reply(reply: &[u8], hash: &Value) {
    let parts = sections(reply);
    let head: Value = serde_json::from_slice(parts[0]).unwrap();
    let answers = json!({
        "mean": [], "uncertainty": [], "log_density": [], "familiar": [], "far_out": [], "unseen": [],
        "error_scales": {"below": [], "above": [], "own_share": []},
    });
    assert_eq!(head, json!({"job": head["job"].as_u64().unwrap(), "model": hash, "answers": {"Ok": answers}}));
    assert!(keys(&answers).iter().all(|&key| ANSWER_FIELDS.iter().any(|field| field.key == key)));
    let lengths: Vec<_> = parts[1..].iter().map(|part| part.len()).collect();
    assert_eq!(lengths, [8, 8, 8, 8, 8, 8, 1].map(|size| size * QUERY_ROWS));
}

fn documented<Message, Told>(fields: &[Field<Message, Told>]) -> String {
    let line = |field: &Field<Message, Told>| {
        let needs: Vec<_> = field.needs.iter().map(|permission| format!(" `{}`", permission.key())).collect();
        format!("| `{}` | {} |{} |\n", field.key, field.meaning, needs.join(" and"))
    };
    format!("|---|\n{}\n", fields.iter().map(line).collect::<String>())
}

#[test]
fn the_manual_lists_exactly_what_can_leave_a_site() {
    for table in [documented(PROFILE_FIELDS), documented(ANSWER_FIELDS)] {
        assert!(include_str!("../../../../../docs/formats.md").contains(&table), "docs/formats.md lacks:\n{table}");
    }
}

#[test]
fn a_site_sends_its_profile_and_its_answers_and_a_client_the_schemas_columns() {
    let (rig, relay) = Relay::before_hub("http");
    let mut site = rig.trained_site("north", 0.0, "");
    let queries = site_csv(QUERY_ROWS, 0.0).replace('\n', ",Erika\n").replacen("Erika", "patient", 1);
    rig.folder.write("queries.csv", queries);
    let printed = Printed::expecting(0, rig.predict("queries.csv --truth y"));
    assert_mentions(&(printed.stdout + &printed.stderr), &["north", "coverage"]);
    site.terminate();
    assert_eq!(site.exit_status(), Some(0));

    let audit = rig.audit("north");
    let (profile, mut replies, mut questions) = (&audit["profiles"][0]["profile"], 0, 0);
    account_for_profile(profile);
    for (head, body) in relay.requests() {
        let known = ["accept", "authorization", "confero-protocol", "content-length", "content-type", "host"];
        assert!(head.trim().lines().skip(1).all(|line| known.contains(&line.split(':').next().unwrap())), "{head}");
        match head.split([' ', '?']).nth(1).unwrap() {
            "/wire/join" => assert_eq!(keys(&serde_json::from_slice(&body).unwrap()), ["invitation"]),
            "/wire/hello" => {
                let sent: Profile = serde_json::from_slice(&body).unwrap();
                assert_eq!(serde_json::to_vec(&sent).unwrap(), body);
                assert_eq!(&json!(disclosed(&sent)), profile);
            }
            "/wire/poll" => {
                replies += sections(&body).into_iter().inspect(|r| account_for_reply(r, &profile["hash"])).count()
            }
            "/wire/describe" => assert!(body.is_empty()),
            "/wire/query" => {
                let parts = sections(&body);
                let table: Value = serde_json::from_slice(parts[1]).unwrap();
                let names: Vec<_> = table["columns"].as_array().unwrap().iter().map(|column| &column[0]).collect();
                assert_eq!((json!(names), parts.len()), (json!(["a", "b", "colour"]), 2 + 3 + 1));
                assert_eq!(serde_json::from_slice::<Value>(parts[5]).unwrap()["columns"], json!([]));
                assert_eq!(find(&body, "Erika"), None);
                questions += 1;
            }
            other => panic!("unaccounted for: {other}"),
        }
    }
    assert!(replies >= 1 && questions == 1);
}
