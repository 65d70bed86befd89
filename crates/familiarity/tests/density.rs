//! The density is a real one, in the columns' own units.

use confero_answers::Answers;
use confero_columns::{Cells, Columns};
use confero_familiarity::Population;
use confero_table::{Column, Table};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

/// Two clumps, in each of which b follows a. All values lie within ±3, times `unit`.
fn clumps(rows: usize, seed: u64, unit: f64) -> Table {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut bell = || rng.random::<f64>() + rng.random::<f64>() - 1.0;
    let point = |row: usize| {
        let (side, a) = (if row.is_multiple_of(2) { 1.0 } else { -1.0 }, bell());
        (unit * (1.5 * side + a), side * a + 0.5 * bell())
    };
    plane((0..rows).map(point))
}

fn plane(points: impl Iterator<Item = (f64, f64)>) -> Table {
    let (a, b) = points.unzip();
    Table::new([("a", Column::Numbers(a)), ("b", Column::Numbers(b))]).unwrap()
}

fn fit(table: &Table) -> Population {
    let rows: Vec<usize> = (0..table.rows()).collect();
    let columns = Columns::new(table, &rows);
    let cells = Cells::new(&columns, table);
    Population::fit(columns, &cells, &rows, &confero_table::Structure::NONE, &mut ChaCha8Rng::seed_from_u64(0))
}

fn judge(population: &Population, table: &Table, uncompared: &[String]) -> Answers {
    population.answers(&Cells::new(population.columns(), table), uncompared)
}

fn grid() -> impl Iterator<Item = f64> + Clone {
    (-120..=120).map(|step| f64::from(step) * 0.05)
}

#[test]
fn it_integrates_to_one() {
    let points = plane(grid().flat_map(|a| grid().map(move |b| (a, b))));
    let densities = judge(&fit(&clumps(1000, 0, 1.0)), &points, &[]).log_density.unwrap();
    let mass: f64 = densities.iter().map(|density| density.exp() * 0.05 * 0.05).sum();
    assert!((mass - 1.0).abs() < 0.005, "{mass}");
}

#[test]
fn leaving_a_column_out_integrates_over_it() {
    let (population, line) = (fit(&clumps(1000, 0, 1.0)), plane(grid().map(|b| (1.2, b))));
    let integral: f64 =
        judge(&population, &line, &[]).log_density.unwrap().iter().map(|density| density.exp() * 0.05).sum();
    for marginal in judge(&population, &line, &["B".to_owned()]).log_density.unwrap() {
        assert!((marginal - integral.ln()).abs() < 0.005, "{marginal} is not {}", integral.ln());
    }
}

#[test]
fn a_new_unit_shifts_it_by_the_log_of_the_factor() {
    let [plain, scaled] = [1.0, 1000.0].map(|unit| judge(&fit(&clumps(500, 0, unit)), &clumps(20, 1, unit), &[]));
    for (plain, scaled) in plain.log_density.unwrap().iter().zip(scaled.log_density.unwrap()) {
        assert!((plain - scaled - 1000f64.ln()).abs() < 1e-6);
    }
}

#[test]
fn about_one_new_row_in_a_hundred_is_unfamiliar() {
    let population = fit(&clumps(1000, 0, 1.0));
    let familiar = judge(&population, &clumps(10_000, 1, 1.0), &[]).familiar.unwrap();
    assert!((20..300).contains(&familiar.iter().filter(|is| !**is).count()));
}

/// `table` with each cell of column a passed through `change`, which also gets the row.
fn with_a(table: &Table, change: impl Fn(usize, f64) -> f64) -> Table {
    let [a, b] = ["a", "b"].map(|name| table.get(name).unwrap().numbers());
    plane((0..table.rows()).map(|row| (change(row, a[row]), b[row])))
}

fn mean_log_density(fitted_to: &Table, queries: &Table) -> f64 {
    judge(&fit(fitted_to), queries, &[]).log_density.unwrap().iter().sum::<f64>() / queries.rows() as f64
}

#[test]
fn one_outlying_cell_barely_moves_it() {
    let (rows, queries) = (clumps(300, 0, 1.0), clumps(200, 1, 1.0));
    let outliers = with_a(&rows, |row, a| if row == 9 { 99_999.0 } else { a });
    assert!((mean_log_density(&outliers, &queries) - mean_log_density(&rows, &queries)).abs() < 0.2);
}

#[test]
fn rounding_noise_leaves_a_constant_column_constant() {
    let exact = with_a(&clumps(100, 0, 1.0), |_, _| 0.3);
    for noisy in [with_a(&exact, |row, a| if row == 9 { 0.1 + 0.2 } else { a }), with_a(&exact, |_, _| 0.3f32.into())] {
        assert!((mean_log_density(&noisy, &exact) - mean_log_density(&exact, &exact)).abs() < 1e-6);
    }
}

#[test]
fn whether_a_row_with_a_gap_is_familiar_does_not_depend_on_units() {
    for unit in [1e-6, 1.0, 1e6] {
        let gappy = with_a(&clumps(500, 0, unit), |row, a| if row % 5 == 0 { f64::NAN } else { a });
        let queries = plane([(f64::NAN, 0.1), (f64::NAN, 4.0)].into_iter());
        assert_eq!(judge(&fit(&gappy), &queries, &[]).familiar.unwrap(), [true, false], "{unit}");
    }
}
