use confero_dictionary::{Check, Dictionary, Mapping, Translation};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};

use crate::{PATIENTS, dictionary, reading::REDCAP, table, translation};

const MAPPING: &str = "age = \"a\"\n\"*\" = { missing = [\"-9\"] }\nsex = { codes = { 1 = \"male\", \"é x\" = \"\" } }\n\
                       [weight]\nfactor = 0.5\noffset = -1\ndecimals = 2\n";
const PIECES: [&str; 16] =
    ["", "\"", ",", "|", "\n", "0", "1", "-", "1e308", "é", "\\", "[", "}", "null", "%", "\\u0007"];

/// `text` with a few characters replaced.
fn damaged(text: &'static str) -> impl Strategy<Value = String> {
    vec((any::<Index>(), select(&PIECES[..])), 1..4).prop_map(move |changes| {
        let mut pieces: Vec<String> = text.chars().map(String::from).collect();
        changes.into_iter().for_each(|(place, piece)| *place.get_mut(&mut pieces) = piece.to_owned());
        pieces.concat()
    })
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_dictionary_is_refused_or_can_be_written_and_read(text in prop_oneof![damaged(PATIENTS), damaged(REDCAP)]) {
        match Dictionary::parse(&text) {
            Ok((read, _)) => prop_assert_eq!(dictionary(&read.to_json()), read),
            Err(error) => prop_assert!(!error.cause.is_empty()),
        }
    }

    #[test]
    fn a_damaged_mapping_is_refused_or_can_be_written_and_read(text in damaged(MAPPING)) {
        match Mapping::parse(&text).and_then(|mapping| Translation::new(dictionary(PATIENTS).into(), mapping)) {
            Ok(read) => {
                prop_assert_eq!(&Mapping::parse(&read.mapping().to_string()).unwrap(), read.mapping());
                prop_assert_eq!(serde_json::from_str::<Translation>(&serde_json::to_string(&read).unwrap()).unwrap(), read);
            }
            Err(error) => prop_assert!(!error.cause.is_empty()),
        }
    }

    #[test]
    fn any_cells_become_cells_that_the_dictionary_allows(cells in vec("(yes|No|None|NA|male|F|[0-2]|99|-|é|%|<|e9|\"){0,2}", 4)) {
        // A percentage among plain numbers is refused when the table is read.
        let is_number = |cell: &str| cell.parse::<f64>().is_ok();
        let has_percentage = cells.iter().any(|cell| cell.strip_suffix('%').is_some_and(is_number));
        prop_assume!(!has_percentage || !cells.iter().any(|cell| is_number(cell)));
        let columns = ["a", "sex", "weight", "pain", "smoker", "seen", "death"].map(|name| format!("{name}|{}", cells.join("|")));
        let (export, mapped) = (table(&columns.each_ref().map(String::as_str), &[]), translation(MAPPING));
        let translated = mapped.translate(&export).table;
        let again = translation("").translate(&translated);
        prop_assert_eq!((again.table, again.mismatches), (translated, Vec::new()));
        let proposed = Check::new(&mapped, &export).mapping();
        prop_assert!(Mapping::parse(&proposed).is_ok(), "{}", proposed);
    }
}
