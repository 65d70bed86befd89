use confero_table::Column;
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

use super::*;
use crate::mutation::{Mutation, mutations};

const ROWS: usize = 40;

fn profile(summary: Value) -> Profile {
    let columns = [("a", "number"), ("day", "date"), ("ward", "level"), ("lacking", "level")];
    serde_json::from_value(json!({
        "name": "north", "hash": "h", "protection": "exact", "target": "y", "scales": [], "rows": 50, "summary": summary,
        "columns": columns.map(|(name, kind)| json!({"name": name, "kind": kind})),
        "errors": {"mean_squared": 0.5, "residuals": {"count": 1, "offset": 1, "scores": [0.5]}},
    }))
    .unwrap()
}

fn queries(a: &[f64], wards: [&str; 3]) -> Table {
    let days = (0..ROWS).map(|row| 1.7e9 + 86_400.0 * row as f64).collect();
    let wards = (0..ROWS).map(|row| Some(wards[row % 3])).collect();
    let columns = [("a", Column::Numbers(a.into())), ("day", Column::Dates(days)), ("ward", Column::Levels(wards))];
    Table::new(columns).unwrap()
}

fn reply(a: &[f64], has_classes: bool) -> ReplyFile {
    let (summary, mean) = if has_classes {
        let chances = (0..ROWS).map(|row| row as f64 / 64.0).flat_map(|chance| [chance, 1.0 - chance]);
        (json!({"classification": {"names": ["\"no\"", "yes"], "counts": [30, 20]}}), chances.collect())
    } else {
        (json!({"regression": {"mean": 2, "sd": 3, "bounds": {}}}), a.to_vec())
    };
    let far_out = Some(vec![FarOut { column: "a".into(), rows: vec![0, 7] }]);
    let answers = Answers { mean, far_out, familiar: Some(vec![true; ROWS]), ..Answers::default() };
    ReplyFile::new(&queries(a, ["east", "1", "None"]), vec!["day".into()], profile(summary), answers).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_reply_is_read_as_it_was_written_or_not_at_all(a in vec(-1e9..1e9, ROWS), has_classes: bool, mutations in mutations()) {
        let reply = reply(&a, has_classes);
        let text = reply.to_json();
        let mut other_layout: Value = serde_json::from_str(&text).unwrap();
        other_layout.sort_all_objects();
        let from_powershell = format!("\u{feff}{other_layout:#}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.clone().into_bytes(), from_powershell] {
            prop_assert_eq!(&ReplyFile::parse(&bytes).unwrap(), &reply);
        }
        for read in Mutation::variants(&mutations, text.as_bytes()).flat_map(|bytes| ReplyFile::parse(&bytes)) {
            prop_assert_eq!(&read, &reply);
        }
    }

    #[test]
    fn a_forged_checksum_does_not_get_unusable_answers_in(has_classes: bool, mutations in mutations()) {
        let mut file: Value = serde_json::from_str(&reply(&[1.0; ROWS], has_classes).to_json()).unwrap();
        file.as_object_mut().unwrap().remove(CHECKSUM_KEY);
        for bytes in Mutation::variants(&mutations, file.to_string().as_bytes()) {
            let Ok(mut forged @ Value::Object(_)) = serde_json::from_slice(&bytes) else { continue };
            forged[CHECKSUM_KEY] = json::checksum(&forged).into();
            if let Ok(read) = ReplyFile::parse(forged.to_string().as_bytes()) {
                prop_assert_eq!(read.answers.mean.len(), ROWS * read.profile.summary.width());
            }
        }
    }

    #[test]
    fn rounded_and_respelled_queries_are_the_same_and_edited_ones_are_not(a in vec(1.0..100.0, ROWS)) {
        let (reply, wards) = (reply(&a, false), ["east", "1", "None"]);
        let rounded: Vec<f64> = a.iter().map(|value| format!("{value:.6e}").parse().unwrap()).collect();
        prop_assert_eq!(reply.require_queries(&queries(&rounded, ["EAST", "TRUE", "None"])), Ok(()));

        let (mut edited, mut emptied, mut sorted) = (a.clone(), a.clone(), a.clone());
        (edited[2], emptied[2]) = (a[2] + 0.1, f64::NAN);
        sorted.sort_by(f64::total_cmp);
        let others = [edited, emptied, sorted].map(|a| (queries(&a, wards), "column \"a\""));
        let more = [(queries(&a, ["west", "1", "None"]), "column \"ward\""), (queries(&a, wards).take(1..ROWS), "40 rows")];
        for (other, difference) in others.into_iter().chain(more) {
            prop_assert!(reply.require_queries(&other).unwrap_err().cause.contains(difference));
        }
    }
}

#[test]
fn other_files_and_later_versions_are_named() {
    let fault = |text: &str| ReplyFile::parse(text.as_bytes()).unwrap_err().cause;
    assert!(fault("a,b\n1,2").contains("not a reply"));
    assert!(fault(r#"{"confero_reply": 2}"#).contains("upgrade confero"));
    assert!(fault(&reply(&[1.0; ROWS], false).to_json()[..500]).contains("damaged"));
}
