//! Seeded fuzzing of what strangers' programs send: a mutated message is refused, or is sound enough to fuse.

use confero_answers::Answers;
use confero_fusion::{FusionOptions, Reply, Rule, fuse};
use confero_table::{Feature, Kind, Table};
use confero_units::UnitCheck;
use confero_wire::{Question, Schema};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::{Rejection, inference, native::read_profile, rows};
use crate::{
    Limits,
    admission::{Admission, Ticket},
    mutation::{Mutation, mutations},
    sessions::tests::PROFILE,
};

/// The original must be read, and no mutation of it may yield a table that is past the limits or has foreign columns.
fn fuzz(
    original: &[u8],
    mutations: &[Vec<Mutation>],
    read: impl Fn(&[u8], &Schema, &mut Ticket) -> Result<Question, Rejection>,
) {
    let columns = [("a", Kind::Number), ("b", Kind::Level), ("c", Kind::Date)];
    let schema = Schema {
        target: "y".into(),
        task: None,
        dictionary: None,
        columns: columns.map(|(name, kind)| Feature { name: name.into(), kind }).into(),
    };
    let read = |body: &[u8]| read(body, &schema, &mut Admission::new(Limits::DEFAULT).enter(0).unwrap());
    assert_eq!(read(original).unwrap().rows.columns().len(), 3);
    for question in Mutation::variants(mutations, original).flat_map(|body| read(&body)) {
        assert!(question.rows.rows() <= Limits::DEFAULT.rows && schema.select(&question.rows) == question.rows);
        let _ = question.options.check();
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn plain_rows(mutations in mutations()) {
        let body = br#"{"rows": [{"a": 1, "b": "x\"y", "c": "2020-01-02"}, {"a": NaN, "b": 2}], "parameters": {"deadline": 3}}"#;
        fuzz(body, &mutations, |body, schema, ticket| Ok(rows::read(body, schema, ticket)?.0));
    }

    #[test]
    fn json_tensors(mutations in mutations()) {
        let body = br#"{"inputs": [{"name": "x", "shape": [2, 3], "datatype": "BYTES", "data": [[1, 2, null], [4, 5, null]]}]}"#;
        fuzz(body, &mutations, |body, schema, ticket| Ok(inference::request::read(body, None, schema, ticket)?.0));
    }

    #[test]
    fn encoded_tensors(mutations in mutations()) {
        let input = |name, content_type, cell| {
            json!({"name": name, "shape": [1], "datatype": "BYTES", "parameters": {"content_type": content_type}, "data": [cell]})
        };
        let inputs = [input("a", "pd_json", "1.5"), input("b", "base64", "SUNV"), input("c", "pd_json", "null")];
        let body = json!({"inputs": inputs}).to_string();
        fuzz(body.as_bytes(), &mutations, |body, schema, ticket| Ok(inference::request::read(body, None, schema, ticket)?.0));
    }

    #[test]
    fn binary_tensors(mutations in mutations()) {
        let input = |name, datatype, size| {
            json!({"name": name, "shape": [1, 1], "datatype": datatype, "parameters": {"binary_data_size": size}})
        };
        let head = json!({"inputs": [input("a", "FP32", 4), input("b", "INT64", 8), input("c", "BYTES", 14)]}).to_string();
        let data = [&1_f32.to_le_bytes()[..], &i64::MIN.to_le_bytes(), &10_u32.to_le_bytes(), b"2020-01-02"].concat();
        fuzz(&[head.as_bytes(), &data].concat(), &mutations, |body, schema, ticket| {
            let json_length = body.len().saturating_sub(data.len()).to_string();
            Ok(inference::request::read(body, Some(&json_length), schema, ticket)?.0)
        });
    }

    #[test]
    fn profiles(mutations in mutations(), rule in proptest::sample::select(Rule::ALL.to_vec())) {
        let honest = read_profile(PROFILE.as_bytes(), "honest").unwrap();
        let settings = FusionOptions { rule: Some(rule), level: Some(0.5), ..Default::default() }.check().unwrap();
        let answers = Answers { mean: vec![1.0], uncertainty: Some(vec![1.0]), log_density: Some(vec![0.0]), ..Default::default() };
        for profile in Mutation::variants(&mutations, PROFILE.as_bytes()).flat_map(|body| read_profile(&body, "other")) {
            let replies = [&honest, &profile].map(|profile| Reply { profile, answers: Ok(&answers), weight_cap: 1.0 });
            if let Ok(fused) = fuse(&replies, &Table::with_rows(1), &UnitCheck::default(), &settings) {
                let [lower, upper] = fused.forecast.intervals();
                prop_assert!(fused.forecast.mean[0].is_finite() && lower[0] <= upper[0], "{profile:?}");
            }
        }
    }
}
