use confero_net::Key;
use confero_notice::Remedy;
use confero_smooth::standard_normal;
use confero_table::Column;
use confero_task::FramingOptions;

use super::*;

const SEEDS: u64 = 10;

fn normals(count: usize, seed: u64, stream: u64) -> Vec<f64> {
    let mut rng = Key::new(seed).child(stream).rng();
    (0..count).map(|_| standard_normal(&mut rng)).collect()
}

/// 300 rows of three features and the target `y`. Every `visits` rows are one person's, and nearly equal.
fn persons(visits: usize, seed: u64) -> Table {
    let column = |stream: u64, jitter: f64| -> Vec<f64> {
        let (own, noise) = (normals(300, seed, stream), normals(300, seed, 10 + stream));
        (0..300).map(|row| own[row / visits] + jitter * noise[row]).collect()
    };
    let [a, b, c] = [0, 1, 2].map(|stream| column(stream, 0.06));
    let y = (0..300).zip(column(3, 0.2)).map(|(row, effect)| a[row] + b[row].sin() + effect).collect();
    Table::new([("a", a), ("b", b), ("c", c), ("y", y)].map(|(name, values)| (name, Column::Numbers(values)))).unwrap()
}

fn with(mut table: Table, name: &str, column: Column) -> Table {
    table.push(name, column).unwrap();
    table
}

fn days() -> Column {
    Column::Dates((0..300).map(|day| f64::from(day) * 86_400.0).collect())
}

fn notices(table: &Table, options: FramingOptions) -> Vec<Notice> {
    notice_dependence(table, "y", &options.check().unwrap()).unwrap()
}

#[track_caller]
fn assert_only(table: &Table, remedy: Remedy, words: &str) {
    let found = notices(table, FramingOptions::default());
    assert!(found.len() == 1 && found[0].remedy == Some(remedy) && found[0].cause.contains(words), "{found:?}");
}

#[test]
fn clusters_are_noticed_with_their_column_or_without_one() {
    let numbers = Column::Numbers((0..300).map(|row| (row / 5).into()).collect());
    for seed in 0..SEEDS {
        assert_only(&persons(5, seed), Remedy::NameGroup, "clusters of nearly equal ones");
        for column in [numbers.clone(), Column::Levels(numbers.levels().into_owned())] {
            let table = with(persons(5, seed), "case", column);
            assert_only(&table, Remedy::NameGroup, "by column \"case\"");
            assert_eq!(notices(&table, FramingOptions { group: Some("case".into()), ..Default::default() }), []);
        }
    }
}

#[test]
fn a_random_walk_is_noticed_with_its_column() {
    for seed in 0..SEEDS {
        let x = normals(300, seed, 0);
        let mut walk = 0.0;
        let y = x.iter().zip(normals(300, seed, 1)).map(|(x, step)| {
            walk += 0.2 * step;
            x + walk
        });
        let table =
            Table::new([("y", Column::Numbers(y.collect())), ("x", Column::Numbers(x)), ("on", days())]).unwrap();
        assert_only(&table, Remedy::NameTime, "along column \"on\"");
        assert_eq!(notices(&table, FramingOptions { time: Some("on".into()), ..Default::default() }), []);
    }
}

#[test]
fn independent_rows_raise_nothing_however_much_a_coarse_column_tells() {
    for seed in 0..SEEDS {
        assert_eq!(notices(&with(persons(1, seed), "on", days()), FramingOptions::default()), []);
        for rounding in [15.0, 1e9] {
            let x: Vec<f64> = normals(300, seed, 0).iter().map(|x| (rounding * x).round() / 15.0).collect();
            let table = Table::new([("y", Column::Numbers(x.clone())), ("x", Column::Numbers(x))]).unwrap();
            assert_eq!(notices(&table, FramingOptions::default()), [], "seed {seed}");
        }
    }
}
