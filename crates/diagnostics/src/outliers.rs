//! Targets that are slips, such as 9999 among numbers under 20, told from those of a heavy tail.
//!
//! A heavy tail thins out step by step, and a slip lies past a gap. In a tail that follows a power law, the j-th gap
//! between the logs of the largest sizes, times j, is exponential (Rényi, 1953). So the gaps below say how wide one can
//! be.

use confero_statistics::Ranking;
use confero_table::{Column, Table};
use confero_task::Truths;

use crate::codes::is_shaped_as_code;

/// How many gaps below a candidate tell what the tail is like.
const GAPS_BELOW: usize = 30;
/// No tail is taken to be lighter than one whose typical gap is this.
const LEAST_GAP: f64 = 0.2;
/// The chance of so wide a gap under a power law. Lighter tails have it far more seldom.
const MOST_CHANCE: f64 = 0.003;
/// An outlier is at least this many times as far from the median as any other, or has this many times its error.
const LEAST_RATIO: f64 = 5.0;
const LEAST_ERROR_RATIO: f64 = 10.0;
/// At most one row in the first number is an outlier, and one value in the second. More are a second population.
const ROWS_PER_OUTLIER_ROW: usize = 50;
const ROWS_PER_OUTLIER_VALUE: usize = 500;
const FEW: usize = 3;
/// A target has a long tail on a side if its outer twentieth there is this many times as far from the median as on the
/// other.
const LEAST_SKEW: f64 = 1.75;
/// Even in a long tail, a value this many times as far out as all others is a slip, such as a date in the wrong cell.
const MOST_TRUE_RATIO: f64 = 1_000.0;

/// The rows, ascending, whose target is an outlier among the others.
pub(crate) fn outlying_targets(features: &Table, target: &Truths<'_>) -> Vec<usize> {
    let values: Vec<f64> = target.filled().collect();
    unexplained(
        features,
        target,
        past_a_gap(&values, LEAST_RATIO).into_iter().map(|index| target.rows[index]).collect(),
    )
}

/// The same among `rows`, by their `errors`. That finds a slip which is near the other targets.
pub(crate) fn outlying_errors(features: &Table, target: &Truths<'_>, rows: &[usize], errors: &[f64]) -> Vec<usize> {
    unexplained(features, target, past_a_gap(errors, LEAST_ERROR_RATIO).into_iter().map(|index| rows[index]).collect())
}

/// Tells whether the target of one of the `outliers` may be true: it lies in a long tail, as the largest costs do, and
/// is no code. To drop it would bias every prediction.
pub(crate) fn could_be_true(target: &Truths<'_>, outliers: &[usize]) -> impl Fn(f64) -> bool + use<> {
    let others = target.rows.iter().filter(|row| outliers.binary_search(row).is_err());
    let ranking = Ranking::of(others.map(|&row| target.values[row]));
    let sorted = ranking.values();
    let [lowest, low, median, high, highest] =
        [0.0, 0.05, 0.5, 0.95, 1.0].map(|share| sorted[(share * (sorted.len() - 1) as f64).round() as usize]);
    move |value| {
        let (tail, end, other_tail) = if value > median { (high, highest, low) } else { (low, lowest, high) };
        let is_long = (tail - median).abs() > LEAST_SKEW * (other_tail - median).abs();
        is_long && (value - median).abs() <= MOST_TRUE_RATIO * (end - median).abs() && !is_shaped_as_code(value)
    }
}

/// The indices of the few values that lie too far from the median for the tail below them.
fn past_a_gap(values: &[f64], least_ratio: f64) -> Vec<usize> {
    let count = values.len();
    let Some(middle) = count.checked_sub(1).map(|last| last / 2) else { return Vec::new() };
    let median = *values.to_vec().select_nth_unstable_by(middle, f64::total_cmp).1;
    let mut sizes: Vec<(f64, usize)> = values.iter().map(|value| (value - median).abs()).zip(0..).collect();
    // Ties keep their order by index, without the buffer of a stable sort.
    sizes.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let ratio = |rank: usize| sizes[rank - 1].0 / sizes[rank].0;
    let gap = |rank: usize| rank as f64 * ratio(rank).ln();

    let below = GAPS_BELOW.min(count / 2);
    let is_gap = |&rank: &usize| {
        // Where nearly all values are one, the others have no tail to be judged by.
        let has_tail = below > 0 && sizes.get(rank + below).is_some_and(|&(size, _)| size > 0.0);
        has_tail && ratio(rank) >= least_ratio && {
            let typical = ((rank + 1..=rank + below).map(gap).sum::<f64>() / below as f64).max(LEAST_GAP);
            (1.0 + gap(rank) / typical / below as f64).powi(-(below as i32)) < MOST_CHANCE
        }
    };
    let outliers = (1..=FEW.max(count / ROWS_PER_OUTLIER_ROW)).rev().find(is_gap).unwrap_or(0);
    sizes[..outliers].iter().map(|&(_, index)| index).collect()
}

/// `rows`, ascending, without those that may well be true.
fn unexplained(features: &Table, target: &Truths<'_>, mut rows: Vec<usize>) -> Vec<usize> {
    let mut values: Vec<f64> = rows.iter().map(|&row| target.values[row]).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    if rows.is_empty() || values.len() > FEW.max(target.rows.len() / ROWS_PER_OUTLIER_VALUE) {
        return Vec::new();
    }
    let features = || features.columns().map(|(_, column)| column);
    if rows.len() >= FEW && features().any(|column| sets_apart(column, &rows, &target.rows)) {
        return Vec::new();
    }
    // A far larger store has far larger sales. The same number in both is a code for a missing value.
    for cells in features().filter_map(|column| if let Column::Numbers(cells) = column { Some(cells) } else { None }) {
        let filled: Vec<usize> = target.rows.iter().copied().filter(|&row| !cells[row].is_nan()).collect();
        let extreme = past_a_gap(&filled.iter().map(|&row| cells[row]).collect::<Vec<_>>(), LEAST_RATIO);
        rows.retain(|&row| extreme.iter().all(|&index| filled[index] != row || cells[row] == target.values[row]));
    }
    rows.sort_unstable();
    rows
}

/// Whether `rows` are at least half of those in `all` that have their level, or that lie among their numbers.
fn sets_apart(column: &Column, rows: &[usize], all: &[usize]) -> bool {
    let alike = match column {
        Column::Levels(levels) => {
            let has_level = |row: &&usize| levels.codes()[**row] == levels.codes()[rows[0]];
            rows.iter().all(|row| has_level(&row)).then(|| all.iter().filter(has_level).count())
        }
        Column::Numbers(cells) | Column::Dates(cells) => {
            let own = || rows.iter().map(|&row| cells[row]);
            let span = own().fold(f64::INFINITY, f64::min)..=own().fold(f64::NEG_INFINITY, f64::max);
            own().all(|cell| !cell.is_nan()).then(|| all.iter().filter(|&&row| span.contains(&cells[row])).count())
        }
    };
    alike.is_some_and(|alike| alike <= 2 * rows.len())
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
    use statrs::function::erf::erf_inv;

    use super::*;

    /// `target` turns a uniform draw into a target, and `edit` may change the features and the targets.
    fn outliers(seed: u64, target: fn(f64) -> f64, edit: impl Fn(&mut [f64], &mut [f64])) -> Vec<usize> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut x: Vec<f64> = (0..500).map(|_| rng.random()).collect();
        let mut y: Vec<f64> = (0..500).map(|_| target(rng.random())).collect();
        edit(&mut x, &mut y);
        let table = Table::new([("x", Column::Numbers(x)), ("y", Column::Numbers(y))]).unwrap();
        outlying_targets(
            &table.without(&["y"]).unwrap(),
            &Truths::read(&table, "y", confero_task::Task::Regression).unwrap(),
        )
    }

    fn normal(share: f64) -> f64 {
        std::f64::consts::SQRT_2 * erf_inv(2.0 * share - 1.0)
    }

    #[test]
    fn slips_and_codes_are_found() {
        for seed in 0..20 {
            assert_eq!(outliers(seed, normal, |_, y| y[7] = 9999.0), [7]);
            assert_eq!(outliers(seed, normal, |_, y| [y[3], y[9]] = [-50.0, 1e6]), [3, 9]);
            assert_eq!(outliers(seed, normal, |_, y| y[..8].fill(-999.0)), Vec::from_iter(0..8));
            assert_eq!(outliers(seed, |share| normal(share).exp(), |_, y| y[7] = 99_999.0), [7]);
        }
    }

    #[test]
    fn heavy_tails_are_left_alone() {
        let alarms = |target| (0..300).filter(|&seed| !outliers(seed, target, |_, _| {}).is_empty()).count();
        assert_eq!(alarms(|share| (1.5 * normal(share)).exp()), 0);
        assert!(alarms(|share| share.powf(-1.0 / 1.5)) <= 4);
        assert_eq!(alarms(|share| if share < 0.005 { 1e4 } else { 0.0 }), 0);
    }

    #[test]
    fn only_a_long_tail_can_hold_a_true_outlier() {
        let is_true = |target: fn(f64) -> f64, value: f64| {
            let values = [value].into_iter().chain((1..500).map(|rank| target(f64::from(rank) / 500.0))).collect();
            let table = Table::new([("y", Column::Numbers(values))]).unwrap();
            could_be_true(&Truths::read(&table, "y", confero_task::Task::Regression).unwrap(), &[0])(value)
        };
        let costs = |share| 300.0 * normal(share).exp();
        assert!(is_true(costs, 612_345.0));
        assert!(!is_true(costs, 999_999.0) && !is_true(costs, 20_240_331.0) && !is_true(normal, 50.0));
    }

    #[test]
    fn targets_that_their_rows_explain_are_left_alone() {
        assert_eq!(outliers(0, normal, |x, y| [x[7], y[7]] = [300.0, 900.0]), []);
        let rare_kind = |x: &mut [f64], y: &mut [f64]| {
            x[..4].fill(1.5);
            y[..4].fill(900.0);
        };
        assert_eq!(outliers(0, normal, rare_kind), []);
        assert_eq!(outliers(0, normal, |_, y| y[..6].copy_from_slice(&[800.0, 850.0, 900.0, 950.0, 990.0, 999.0])), []);
    }
}
