//! What a model sees of its training table and of its queries.

use confero_cells::{Cell, CellError, Notation, Reading, TableReader};
use confero_notice::Remedy;
use confero_table::{Column, DateOrder, DecimalMark, Declared, Kind, Table, parse_date};
use proptest::{prelude::*, test_runner::RngSeed};

const NAN: f64 = f64::NAN;

fn try_read(cells: &[&str], kind: Option<Kind>, notation: &Notation) -> Result<Reading, CellError> {
    let mut reader = TableReader::new(cells.len(), notation);
    reader.add("x", kind, cells.iter().copied().map(Cell::Text))?;
    reader.finish()
}

fn read(cells: &[&str], kind: Option<Kind>) -> Table {
    try_read(cells, kind, &Notation::default()).unwrap().table
}

fn x(table: &Table) -> Column {
    table.column("x").unwrap().clone()
}

fn levels(texts: &[&str]) -> Column {
    Column::Levels(texts.iter().map(Some).collect())
}

#[test]
fn spellings_part_only_in_a_column_of_codes_that_has_both() {
    let trained = read(&["250.1", "250.10", "01", "1", "V45"], Some(Kind::Level)).for_training();
    assert_eq!(x(&trained), levels(&["250.1", "'250.10", "'01", "1", "V45"]));
    let queries = read(&["250.10", "250.1", "001", "v45", "NA"], Some(Kind::Level));
    assert_eq!(x(&trained.declared().apply(&queries)), levels(&["'250.10", "250.1", "'001", "v45", ""]));
    assert_eq!(x(&Declared::default().apply(&queries)), levels(&["250.10", "250.10", "001", "v45", ""]));
    let as_number = trained.declared().apply(&read(&["250.10"], None));
    assert_eq!(x(&as_number), levels(&["250.1 as a number"]));
    assert!(trained.without(&["x"]).unwrap().declared().is_empty());

    assert!(read(&["01", "02", "no", "FALSE"], Some(Kind::Level)).for_training().declared().is_empty());
    assert!(read(&["01", "1", "a", "b", "c"], None).for_training().declared().is_empty());
}

#[test]
fn none_is_a_level_among_words_and_missing_among_numbers() {
    let trained = read(&["None", "Mild", "", "NA", "none"], None).for_training();
    assert_eq!(x(&trained), levels(&["None", "Mild", "", "", "None"]));
    for kind in [Some(Kind::Level), None] {
        let queries = read(&["NONE", "nan", ""], kind);
        assert_eq!(x(&trained.declared().apply(&queries)), levels(&["NONE", "", ""]));
        assert_eq!(x(&Declared::default().apply(&queries)).kind(), Kind::Empty);
    }
    for cells in [&["None", "1", "2"][..], &["None", ""], &["None", "yes", "no"]] {
        assert!(read(cells, None).for_training().declared().is_empty(), "{cells:?}");
    }
}

#[test]
fn a_user_says_which_words_are_missing() {
    let regions = ["NA", "EU", "APAC", "None", ""];
    let reading = try_read(&regions[..3], None, &Notation::default()).unwrap();
    assert_eq!(reading.notices[0].remedy, Some(Remedy::ReadNaAsLevel));
    let notation = Notation { missing: vec!["none".into()], not_missing: vec!["NA".into()], ..Notation::default() };
    let reading = try_read(&regions, None, &notation).unwrap();
    assert_eq!(x(&reading.table.for_training()), levels(&["NA", "EU", "APAC", "", ""]));
    assert_eq!(reading.notices, []);
}

#[test]
fn a_bound_is_its_number_to_a_model_that_was_trained_on_bounds() {
    let reading =
        try_read(&["<10", "12.5", "> 80", "≤0.5", "40", "41", "42", "43", "44"], None, &Notation::default()).unwrap();
    let told = try_read(&["<10", "7"], Some(Kind::Number), &Notation::default()).unwrap().notices;
    assert!(reading.notices.is_empty() && told[0].cause.contains(r#"1 cell, such as "<10" in row 1"#), "{told:?}");
    let trained = reading.table.for_training();
    assert_eq!(x(&trained), Column::Numbers(vec![10.0, 12.5, 80.0, 0.5, 40.0, 41.0, 42.0, 43.0, 44.0]));
    for kind in [Kind::Number, Kind::Level] {
        let queries = read(&[">=80", "<5", "7"], Some(kind));
        assert_eq!(*x(&trained.declared().apply(&queries)).numbers(), [80.0, 5.0, 7.0]);
        assert_eq!(Column::Numbers(x(&queries).numbers().into()), Column::Numbers(vec![NAN, NAN, 7.0]));
    }
}

#[test]
fn bounds_may_outnumber_the_numbers_but_bands_stay_levels() {
    let mostly_bounds = read(&["<10", "<10", ">80", "<10", "12"], None);
    assert_eq!(x(&mostly_bounds.for_training()), Column::Numbers(vec![10.0, 10.0, 80.0, 10.0, 12.0]));
    for bands in [&["<10", "10-19", "20", ">80"][..], &["<10", ">80"]] {
        assert_eq!(x(&read(bands, None).for_training()), levels(bands));
    }
}

#[test]
fn a_bound_follows_its_columns_decimal_mark() {
    assert_eq!(*x(&read(&[">1,000", "0.5"], None).for_training()).numbers(), [1000.0, 0.5]);
    assert_eq!(*x(&read(&[">1,000", "0,5"], None).for_training()).numbers(), [1.0, 0.5]);
    let unsettled = try_read(&[">1,000", "5"], None, &Notation::default()).unwrap();
    assert_eq!(x(&unsettled.table.for_training()), Column::Numbers(vec![NAN, 5.0]));
    assert!(unsettled.notices[0].cause.contains("read as missing"));
}

#[test]
fn a_code_is_missing_to_its_own_model_alone() {
    let notation = Notation { missing: vec!["-9,5".into(), "31.12.9999".into()], ..Notation::default() };
    let trained = try_read(&["1"], None, &notation).unwrap().table.for_training();
    let numbers = read(&["-9.5", "2"], Some(Kind::Number));
    assert_eq!(x(&trained.declared().apply(&numbers)), Column::Numbers(vec![NAN, 2.0]));
    assert_eq!(x(&trained.declared().apply(&read(&["9999-12-31"], Some(Kind::Date)))).kind(), Kind::Empty);
    let with_another = Notation::remembering([trained.declared(), &Declared::default()]);
    assert_eq!(x(&try_read(&["-9.5", "2"], Some(Kind::Number), &with_another).unwrap().table), x(&numbers));
}

#[test]
fn a_remembered_convention_counts_only_where_the_cells_show_none() {
    let german =
        Declared { decimal: Some(DecimalMark::Comma), date_order: Some(DateOrder::DayFirst), ..Declared::default() };
    let notation = Notation::remembering([&german, &Declared::default()]);
    let reading = try_read(&["1.234"], None, &notation).unwrap();
    assert_eq!(x(&reading.table), Column::Numbers(vec![1234.0]));
    assert!(reading.notices[0].cause.contains("with a decimal comma, as was declared for training"));
    let reading = try_read(&["1.234", "0.5"], None, &notation).unwrap();
    assert_eq!((x(&reading.table), reading.notices), (Column::Numbers(vec![1.234, 0.5]), vec![]));

    let first_date = |cells| x(&try_read(cells, None, &notation).unwrap().table).dates()[0];
    assert_eq!(Some(first_date(&["03/04/2020"])), parse_date("2020-04-03"));
    assert_eq!(Some(first_date(&["03/04/2020", "12/31/2020"])), parse_date("2020-03-04"));
    let american = Declared { date_order: Some(DateOrder::MonthFirst), ..Declared::default() };
    assert!(try_read(&["03/04/2020"], None, &Notation::remembering([&german, &american])).is_err());
}

#[test]
fn strays_can_be_refused_while_gaps_and_bounds_are_not() {
    let refusal = |kind, cells: &[Cell<'_>]| {
        let mut reader = TableReader::new(cells.len(), &Notation::default()).counting_from(0).refusing_strays();
        reader.add("x", Some(kind), cells.iter().copied()).unwrap();
        reader.finish().err().map(|error| error.to_string())
    };
    assert_eq!(refusal(Kind::Number, &["nan", "None", " 2,5 ", "NA", "<10"].map(Cell::Text)), None);
    assert_eq!(refusal(Kind::Date, &["31.03.2024", "9999-12-31", "20240331", "NaT"].map(Cell::Text)), None);
    let stray = refusal(Kind::Number, &[Cell::Integer(1), Cell::Text("banana")]);
    assert_eq!(stray.unwrap(), r#"row 1, column "x": "banana" is no number"#);
    assert_eq!(refusal(Kind::Date, &[Cell::Number(5.0)]).unwrap(), r#"row 0, column "x": "5" is no date"#);
}

#[test]
fn a_garbled_value_in_a_query_is_refused_and_a_word_for_a_gap_is_not() {
    let is_read = |kind, cell| {
        let mut reader = TableReader::new(1, &Notation::default());
        reader.refuse_garbled();
        reader.add("x", Some(kind), [Cell::Text(cell)]).unwrap();
        reader.finish().is_ok()
    };
    assert!(["105", "<10", "T", "refused", "#DIV/0!"].into_iter().all(|cell| is_read(Kind::Number, cell)));
    assert!(!["105 kg", "1O5", "120/80", "2024-03-01"].into_iter().any(|cell| is_read(Kind::Number, cell)));
    assert!(is_read(Kind::Date, "0000-00-00") && !is_read(Kind::Date, "2024-02-30"));
}

#[test]
fn a_birth_is_in_the_past_and_other_years_that_wrap_around_are_refused() {
    let cells = ["7/26/64", "2/29/32", "5/20/69", "1/13/05", "12/31/68"];
    let mut reader = TableReader::new(cells.len(), &Notation::default());
    reader.add("DOB", None, cells.map(Cell::Text)).unwrap();
    let meant = ["1964-07-26", "1932-02-29", "1969-05-20", "2005-01-13", "1968-12-31"];
    let meant = Column::Dates(meant.map(|date| parse_date(date).unwrap()).into());
    assert_eq!(reader.finish().unwrap().table.get("DOB"), Some(&meant));
    let refusal = try_read(&cells, None, &Notation::default()).unwrap_err().to_string();
    assert!(refusal.contains(r#""12/31/68" could be of either century"#), "{refusal}");
}

#[test]
fn percentages_with_and_without_their_sign_are_refused() {
    let refusal = try_read(&["60", "55%", "45"], None, &Notation::default()).unwrap_err().to_string();
    assert!(refusal.contains(r#"row 2, column "x": "55%" is a hundredth"#), "{refusal}");
    assert_eq!(*x(&read(&["0.6", "5%", "0", "1"], None)).numbers(), [0.6, 0.05, 0.0, 1.0]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_training_row_is_read_as_a_query_as_it_was_for_training(
        cells in prop::collection::vec("|None|NA|-999|0?[12](\\.0)?|[<>][12]|[aAb]|yes", 1..12),
        is_categorical: bool,
    ) {
        let cells: Vec<&str> = cells.iter().map(String::as_str).collect();
        let notation = Notation { missing: vec!["-999".into()], ..Notation::default() };
        let trained = try_read(&cells, is_categorical.then_some(Kind::Level), &notation).unwrap().table.for_training();
        prop_assert_eq!(&trained.for_training(), &trained);
        let kind = x(&trained).kind();
        for (row, cell) in cells.iter().enumerate().filter(|_| kind != Kind::Empty) {
            let query = trained.declared().apply(&read(&[cell], Some(kind)));
            let key = |table: &Table, row| x(table).levels().text(row).map(confero_table::level_key);
            prop_assert_eq!(key(&query, 0), key(&trained, row), "{}", cell);
        }
    }
}
