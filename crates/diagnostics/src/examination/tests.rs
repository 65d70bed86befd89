use confero_net::Key;
use confero_smooth::standard_normal;
use confero_task::{FramingOptions, Task};
use rand::RngExt;

use super::*;

const SEEDS: u64 = 10;
const DAY: f64 = 86_400.0;

/// Draws columns of one length, in which every `visits` rows are one person's.
struct Rows {
    rows: usize,
    visits: usize,
    rng: rand::rngs::ChaCha8Rng,
}

impl Rows {
    fn new(persons: usize, visits: usize, seed: u64) -> Self {
        Self { rows: persons * visits, visits, rng: Key::new(seed).rng() }
    }

    /// Normal numbers for each row, rounded to a `step`.
    fn varying(&mut self, mean: f64, sd: f64, step: f64) -> Vec<f64> {
        (0..self.rows).map(|_| ((mean + sd * standard_normal(&mut self.rng)) / step).round() * step).collect()
    }

    /// The same for each person.
    fn constant(&mut self, mean: f64, sd: f64, step: f64) -> Vec<f64> {
        let own = self.varying(mean, sd, step);
        self.of_person(|person| own[person])
    }

    fn uniform(&mut self, range: std::ops::Range<u32>) -> Vec<f64> {
        let own: Vec<u32> = (0..self.rows).map(|_| self.rng.random_range(range.clone())).collect();
        self.of_person(|person| own[person].into())
    }

    fn of_person<T>(&self, cell: impl Fn(usize) -> T) -> Vec<T> {
        (0..self.rows).map(|row| cell(row / self.visits)).collect()
    }

    fn texts(&self, text: impl Fn(usize) -> String) -> Column {
        Column::Levels(self.of_person(text).into_iter().map(Some).collect())
    }

    /// With a `pulse` that varies freely, and a target `y` that follows it.
    fn table(&mut self, columns: Vec<(&str, Column)>) -> Table {
        let pulse = self.varying(70.0, 10.0, 1.0);
        let y = sum(&pulse, &self.varying(0.0, 8.0, 0.01));
        Table::new(columns.into_iter().chain([("pulse", numbers(pulse)), ("y", numbers(y))])).unwrap()
    }
}

fn numbers(values: Vec<f64>) -> Column {
    Column::Numbers(values)
}

fn sum(first: &[f64], second: &[f64]) -> Vec<f64> {
    first.iter().zip(second).map(|(a, b)| a + b).collect()
}

fn examined_as(table: &Table, options: FramingOptions) -> Result<Examined, String> {
    examine(table, "y", &options.check().unwrap()).map_err(|error| error.to_string())
}

fn examined(table: &Table) -> Examined {
    examined_as(table, FramingOptions::default()).unwrap()
}

/// How many groups are held out, or 0 for none.
fn groups(Examined { table, framing, .. }: &Examined) -> usize {
    framing.structure(table, "y").unwrap().grouped(&Vec::from_iter(0..table.rows())).len()
}

#[test]
fn an_identifier_is_left_out_in_any_form_and_tells_the_persons() {
    for (seed, visits) in (0..SEEDS).zip([1, 4].into_iter().cycle()) {
        let mut rows = Rows::new(100, visits, seed);
        let letter = |number: usize| char::from(b'a' + number as u8);
        let forms = [
            ("patient_id", numbers(rows.of_person(|person| person as f64 * 3.0))),
            ("nr", numbers(rows.of_person(|person| person as f64))),
            ("ref", numbers(rows.uniform(100_000..1_000_000))),
            ("ref", rows.texts(|person| format!("MRN-{:06}", person * 7919))),
            ("ref", rows.texts(|person| format!("{:032x}", (person as u128 + 9).pow(17)))),
            ("who", rows.texts(|person| format!("{}{}@example.org", letter(person / 10), letter(person % 10)))),
            ("who", rows.texts(|person| format!("Ann{} Lee{}", letter(person / 10), letter(person % 10)))),
        ];
        for (name, column) in forms {
            let table = rows.table(vec![(name, column)]);
            let found = examined(&table);
            assert_eq!(found.framing.identifiers(), [name], "seed {seed}");
            assert_eq!(found.framing.features(&found.table, "y").unwrap().columns().len(), 1);
            assert_eq!(groups(&found), if visits > 1 { 100 } else { 0 }, "{name}, seed {seed}");

            let named =
                examined_as(&table, FramingOptions { features: vec![name.into()], ..Default::default() }).unwrap();
            assert!(named.framing.identifiers().is_empty() && groups(&named) == 0);
            assert_eq!(named.framing.persons(&named.table), found.framing.persons(&found.table));
        }
    }
}

#[test]
fn row_numbers_are_identifiers_and_dates_and_measures_are_not() {
    for seed in 0..SEEDS {
        let mut rows = Rows::new(200, 1, seed);
        let columns = vec![
            ("nr", numbers(rows.of_person(|row| (row * 77 % 200) as f64))),
            ("seen", numbers(rows.of_person(|row| 44_000.0 + row as f64))),
            ("coded", numbers(rows.of_person(|row| (20_200_101 + row / 28 * 100 + row % 28) as f64))),
            ("salary", numbers(rows.varying(300_000.0, 50_000.0, 1.0))),
            ("ward_id", numbers(rows.uniform(1..10))),
            ("postcode", numbers(rows.uniform(10_000..10_040))),
            ("district", rows.texts(|row| format!("district {}", row % 20))),
        ];
        let found = examined(&rows.table(columns));
        assert_eq!((found.framing.identifiers(), found.notes.len()), (&["nr".to_owned()][..], 1), "{:?}", found.notes);
    }
}

#[test]
fn persons_are_found_by_what_stays_constant() {
    for (seed, (persons, visits)) in (0..2 * SEEDS).zip([(12, 6), (30, 10), (40, 6), (300, 2)].into_iter().cycle()) {
        let mut rows = Rows::new(persons, visits, seed);
        let born = ("born", Column::Dates(rows.constant(0.0, 4_000.0 * DAY, DAY)));
        let height = numbers(rows.constant(170.0, 9.0, 1.0));
        let (age, weight) = (numbers(rows.constant(60.0, 12.0, 1.0)), numbers(rows.constant(75.0, 12.0, 0.1)));
        for columns in [vec![born, ("height", height.clone())], vec![("a", age), ("b", height), ("c", weight)]] {
            let table = rows.table(columns);
            let mixed = table.take(Vec::from_iter((0..table.rows()).map(|row| row * 7 % table.rows())));
            let found = groups(&examined(&mixed));
            assert!(found <= persons && 10 * found >= 9 * persons, "{found} of {persons}, seed {seed}");

            let unheld = examined_as(&mixed, FramingOptions { independent: true, ..Default::default() }).unwrap();
            let counted = unheld.framing.persons(&unheld.table).unwrap().into_iter().max().unwrap() + 1;
            assert_eq!((groups(&unheld), counted as usize), (0, found));
        }
    }
}

#[test]
fn copies_and_rows_that_are_nearly_equal_are_one_person() {
    for seed in 0..SEEDS {
        let mut rows = Rows::new(60, 5, seed);
        let [a, b, c, own] =
            [0.06, 0.06, 0.06, 0.2].map(|sd| sum(&rows.constant(0.0, 1.0, 1e-6), &rows.varying(0.0, sd, 1e-6)));
        let columns = [("y", sum(&a, &own)), ("a", a), ("b", b), ("c", c)];
        let table = Table::new(columns.map(|(name, values)| (name, numbers(values)))).unwrap();
        assert!((48..=64).contains(&groups(&examined(&table))), "seed {seed}: {}", groups(&examined(&table)));
        let copied = table.take(Vec::from_iter((0..90).map(|row| row % 60 * 5)));
        assert_eq!(groups(&examined(&copied)), 60);
    }
}

#[test]
fn categories_constants_and_derived_columns_are_no_persons() {
    for (seed, count) in (0..3 * SEEDS).zip([50, 300, 3_000].into_iter().cycle()) {
        let mut rows = Rows::new(count, 1, seed);
        let (height, weight) = (rows.varying(170.0, 9.0, 1.0), rows.varying(75.0, 14.0, 1.0));
        let bmi = height.iter().zip(&weight).map(|(height, weight)| (1e5 * weight / height / height).round() / 10.0);
        let (county, age) = (rows.uniform(0..6), rows.varying(60.0, 12.0, 1.0));
        let columns = [
            ("bmi", bmi.collect()),
            ("decade", age.iter().map(|age| (age / 10.0).floor()).collect()),
            ("population", county.iter().map(|county| 1_234.0 * (county + 1.0).powi(3)).collect()),
            ("rainfall", county.iter().map(|county| (7.0 * county).sin()).collect()),
            ("altitude", vec![412.0; count]),
            ("sex", rows.uniform(0..2)),
            ("age", age),
            ("height", height),
            ("weight", weight),
        ];
        let seen = ("seen", Column::Dates(rows.of_person(|row| row as f64 * DAY)));
        let found = examined(
            &rows.table(columns.map(|(name, values)| (name, numbers(values))).into_iter().chain([seen]).collect()),
        );
        assert_eq!(found.notes, [], "{count} rows, seed {seed}");
    }
}

#[test]
fn a_random_walk_is_held_out_in_time_also_by_serial_dates_with_a_gap() {
    for seed in 0..SEEDS {
        let mut rows = Rows::new(300, 1, seed);
        let x = rows.varying(0.0, 1.0, 1e-6);
        let walk = rows.varying(0.0, 0.2, 1e-6).into_iter().scan(0.0, |place, step| {
            *place += step;
            Some(*place)
        });
        let y = numbers(sum(&x, &walk.collect::<Vec<_>>()));
        let serial = numbers(rows.of_person(|day| if day == 9 { f64::NAN } else { 44_000.0 + day as f64 }));
        for times in [Column::Dates(rows.of_person(|day| day as f64 * DAY)), serial] {
            let table = Table::new([("x", numbers(x.clone())), ("date", times), ("y", y.clone())]).unwrap();
            let Examined { table: ordered, framing, .. } = examined(&table);
            assert!(framing.structure(&ordered, "y").unwrap().times.unwrap().iter().all(|time| time.is_finite()));
            let unordered = examined_as(&table, FramingOptions { independent: true, ..Default::default() }).unwrap();
            assert_eq!((unordered.framing.time(), unordered.notes), (None, vec![]));
        }
    }
}

#[test]
fn two_values_are_classes_whatever_codes_and_slips_lie_among_them() {
    let mut rows = Rows::new(200, 1, 0);
    let (table, events) = (rows.table(Vec::new()), rows.uniform(0..2));
    let labels = |target: Column, task| {
        let Examined { table, framing, .. } =
            examined_as(&table.with_column("y", target), FramingOptions { task, ..Default::default() }).unwrap();
        Truths::for_training(&table, "y", &framing).unwrap().outcome.labels
    };
    let with = |odd: f64, count: usize| numbers([&vec![odd; count], &events[count..]].concat());
    assert_eq!(labels(with(-9.0, 20), None), ["0", "1"]);
    assert_eq!(labels(with(2.0, 1), None), ["0", "1", "2"]);
    assert_eq!(labels(with(0.0, 200), None), ["0"]);
    assert!(labels(with(2.0, 20), None).is_empty() && labels(with(0.0, 0), Some(Task::Regression)).is_empty());
    assert_eq!(
        labels(rows.texts(|row| ["1.0", "0.0", "99.0"][row % 3].into()), Some(Task::Classification)),
        ["0", "1"]
    );
}

#[test]
fn a_column_that_gives_the_target_away_stops_training_unless_it_is_named() {
    let mut rows = Rows::new(200, 1, 0);
    let table = rows.table(Vec::new());
    let y = table.get("y").unwrap().numbers().into_owned();
    let of_y =
        |cell: &dyn Fn(usize, f64) -> f64| y.iter().enumerate().map(|(row, &y)| cell(row, y)).collect::<Vec<_>>();
    let ends = rows.texts(|row| if y[row] > 75.0 { "dead" } else { ["home", "moved"][row % 2] }.into());
    let died = numbers(of_y(&|_, y| f64::from(y > 75.0)));
    let leaks = [
        (ends, Column::Dates(of_y(&|row, y| if y > 75.0 && row % 9 > 0 { row as f64 * DAY } else { f64::NAN }))),
        (died.clone(), numbers(of_y(&|row, y| if y > 75.0 { f64::NAN } else { (row % 17) as f64 }))),
        (died, rows.texts(|row| if y[row] > 75.0 { "expired" } else { ["home", "rehab"][row % 2] }.into())),
        (numbers(y.clone()), numbers(of_y(&|_, y| 32.0 - 1.8 * y))),
        (numbers(of_y(&|_, y| (y - 75.0).max(0.0))), numbers(of_y(&|_, y| if y > 75.0 { 1.0 } else { f64::NAN }))),
    ];
    for (target, leak) in leaks {
        let mut table = table.with_column("y", target);
        table.push("later", leak).unwrap();
        let refusal = examined_as(&table, FramingOptions::default()).err().unwrap();
        assert!(refusal.contains("\"later\" gives the target away"), "{refusal}");
        examined_as(&table, FramingOptions { features: vec!["Later".into()], ..Default::default() }).unwrap();
    }
    let (nursing, drugs) = (rows.varying(50.0, 9.0, 1.0), rows.varying(50.0, 9.0, 1.0));
    let total = numbers(sum(&nursing, &drugs));
    let parts = rows.table(vec![("nursing", numbers(nursing)), ("drugs", numbers(drugs))]).with_column("y", total);
    assert!(examined_as(&parts, FramingOptions::default()).err().unwrap().contains("together give"));
}

#[test]
fn a_baseline_row_fills_in_its_persons_visits_or_training_stops() {
    let mut rows = Rows::new(40, 2, 0);
    let only = |parity: usize, values: Vec<f64>| {
        numbers(
            values
                .into_iter()
                .enumerate()
                .map(|(row, value)| if row % 2 == parity { value } else { f64::NAN })
                .collect(),
        )
    };
    let (ages, records) = (rows.constant(60.0, 12.0, 1.0), numbers(rows.of_person(|person| person as f64)));
    let table = rows.table(vec![("record_id", records), ("age", only(0, ages.clone()))]);
    let table = table.with_column("y", only(1, rows.varying(130.0, 9.0, 1.0)));
    assert_eq!(examined(&table).table.get("age"), Some(&numbers(ages)));
    let refusal = examined_as(&table.without(&["record_id"]).unwrap(), FramingOptions::default()).err().unwrap();
    assert!(refusal.contains("only rows without a target have cells in [\"age\"]"), "{refusal}");
}

#[test]
fn a_features_code_is_missing_in_that_column_of_queries_too() {
    let mut rows = Rows::new(100, 1, 0);
    let sodium = [&[-999.0; 9][..], &rows.varying(140.0, 4.0, 1.0)[9..]].concat();
    let Examined { table, .. } = examined(&rows.table(vec![("sodium", numbers(sodium))]));
    let query = |sodium| Table::new([("sodium", numbers(vec![sodium])), ("pulse", numbers(vec![-999.0]))]).unwrap();
    assert_eq!(table.declared().apply(&query(-999.0)), query(f64::NAN));
    assert!(!table.get("sodium").unwrap().is_filled(0));
}

#[test]
fn each_sites_persons_are_its_own() {
    let mut rows = Rows::new(60, 3, 0);
    let columns = vec![
        ("patient", numbers(rows.of_person(|person| (person % 30) as f64))),
        ("site", rows.texts(|person| (person / 30).to_string())),
    ];
    assert_eq!(groups(&examine_sites(&rows.table(columns), "y", &Framing::NONE, Some("site")).unwrap()), 60);
}

#[test]
fn a_code_among_dates_is_missing_in_queries_too() {
    let mut rows = Rows::new(100, 1, 0);
    let no_end = confero_table::parse_date("9999-12-31").unwrap();
    let ends = [&[no_end; 9][..], &rows.varying(18_000.0 * DAY, 300.0 * DAY, DAY)[9..]].concat();
    let Examined { table, .. } = examined(&rows.table(vec![("end", Column::Dates(ends))]));
    let query = Table::new([("end", Column::Dates(vec![no_end]))]).unwrap();
    assert!(!table.declared().apply(&query).get("end").unwrap().is_filled(0));
    assert!(!table.get("end").unwrap().is_filled(0) && table.get("end").unwrap().is_filled(9));
}

#[test]
fn a_target_of_numbers_with_a_unit_is_not_taken_for_classes() {
    let mut rows = Rows::new(100, 1, 0);
    let table = rows.table(Vec::new()).with_column("y", rows.texts(|row| format!("{} mg", 20 + row % 12)));
    assert!(examined_as(&table, FramingOptions::default()).err().unwrap().contains("the unit \"mg\""));
    assert!(examined_as(&table, FramingOptions { task: Some(Task::Classification), ..Default::default() }).is_ok());
}

#[test]
fn na_among_like_classes_is_refused_unless_the_table_writes_its_gaps_so() {
    let regions = Column::Levels((0..90).map(|row| [Some("EU"), Some("APAC"), None][row % 3]).collect());
    let na = || Spellings::new((0..90).map(|row| u32::from(row % 3 != 2)).collect(), vec!["NA".into()]);
    let mut table = Rows::new(90, 1, 0).table(Vec::new()).with_column("y", regions);
    table.set_spellings("y", na()).unwrap();
    assert!(examined_as(&table, FramingOptions::default()).err().unwrap().contains("is \"NA\" in 30 rows"));
    table.set_spellings("pulse", na()).unwrap();
    assert!(examined_as(&table, FramingOptions::default()).is_ok());
}

#[test]
fn a_target_that_is_often_0_and_never_less_gets_that_minimum() {
    let minimum = |least: f64, target_min| {
        let mut rows = Rows::new(100, 1, 0);
        let costs = rows.varying(1.0, 2.0, 0.01).into_iter().map(|cost| cost.max(least)).collect();
        let table = rows.table(Vec::new()).with_column("y", numbers(costs));
        let framing = examined_as(&table, FramingOptions { target_min, ..Default::default() }).unwrap().framing;
        assert_eq!(framing.for_sharing().bounds().min, target_min);
        framing.bounds().min
    };
    assert_eq!(minimum(0.0, None), Some(0.0));
    assert_eq!(minimum(0.0, Some(-5.0)), Some(-5.0));
    assert_eq!([minimum(-1.0, None), minimum(0.5, None)], [None; 2]);
}
