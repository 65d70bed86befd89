//! Columns that give the target away, and so are as a rule recorded after it. A model of them is useless for new rows.

use confero_notice::{Notice, Remedy};
use confero_statistics::{Ranking, evenly};
use confero_table::{Column, Table};
use confero_task::{Framing, TargetKind, Truths};
use statrs::function::factorial::ln_binomial;

use crate::{
    names::Name,
    sample::{Ties, rank_correlation, scores, scores_by_value, values_of},
    series::is_time,
};

/// How many rows, taken evenly from the table, are looked at.
const MOST_ROWS: usize = 20_000;
const MOST_CELLS: usize = 2_000_000;
/// Fewer rows show these signs by chance.
const FEWEST_ROWS: usize = 20;
/// The share of the variance of a quantity's ranks that no honest column explains alone.
const EXPLAINED: f64 = 0.995;
/// A column that misses no more than this share of the rows outside the commonest class gives the classes away.
const MOST_MISSED: f64 = 0.05;
/// Of the rows with a gap, or of those without, this share has one class or value.
const PURITY: f64 = 0.98;
/// Or the targets of the two kinds of row are parted with this AUC.
const PARTED: f64 = 0.9995;
/// The log of the chance of such gaps in an unrelated column. It is so small because a false alarm stops training.
const MOST_LOG_CHANCE: f64 = -16.0;

/// An error for a column that gives the target away, or else warnings of those that may do so by design.
pub(crate) fn check(features: &Table, truths: &Truths<'_>, framing: &Framing) -> Result<Vec<Notice>, Notice> {
    let width = features.columns().len();
    let rows = evenly(&truths.rows, (MOST_CELLS / width.max(1)).clamp(1_000, MOST_ROWS));
    let targets = rows.iter().map(|&row| truths.values[row]);
    let features = features.filter_columns(|name| !framing.names_feature(name)).take(rows.iter().copied());
    let check = |targets: Vec<f64>, is_quantity| check_against(&features, width, &targets, is_quantity, framing);
    match truths.outcome.task.kind() {
        TargetKind::Quantity => check(targets.collect(), true),
        TargetKind::Category => check(targets.collect(), false),
        TargetKind::Duration => {
            let of_events = check(targets.clone().map(|truth| f64::from(truth > 0.0)).collect(), false)?;
            Ok([of_events, check(targets.map(f64::abs).collect(), true)?].concat())
        }
    }
}

/// `width` counts the features that the user has vouched for too.
fn check_against(
    features: &Table,
    width: usize,
    targets: &[f64],
    is_quantity: bool,
    framing: &Framing,
) -> Result<Vec<Notice>, Notice> {
    let refusal = |cause: String| Err(Notice::new(cause, Remedy::LeaveOutUnlessKnown));
    let mut warnings = Vec::new();
    if targets.len() < FEWEST_ROWS {
        return Ok(warnings);
    }
    for (name, column) in features.columns() {
        let values = values_of(column);
        if gaps_tell(&values, targets, is_quantity) {
            return refusal(format!("column {name:?} gives the target away by whether it is empty"));
        }
        let words = Name::new(name);
        // A quantity that only grows follows its time closely.
        let is_clock = framing.is_time(name) || is_quantity && values.is_sorted() && is_time(&words, column, features);
        let tells = if is_quantity { explains_quantity } else { explains_classes };
        if !is_clock && tells(column, &values, targets) {
            let cause = format!("column {name:?} gives the target away");
            // A simulated target may well be a function of one column, and a lone column is meant as the feature.
            if width > 1 && (!words.is_anonymous() || values == targets) {
                return refusal(cause);
            }
            warnings.push(Notice::new(cause, Remedy::LeaveOutUnlessKnown));
        }
    }
    match (is_quantity && width > 2).then(|| parts_of_sum(features, targets)).flatten() {
        Some([first, second]) => refusal(format!("columns {first:?} and {second:?} together give the target away")),
        None => Ok(warnings),
    }
}

fn gaps_tell(values: &[f64], targets: &[f64], is_quantity: bool) -> bool {
    let side = |is_gap: bool| -> Vec<f64> {
        values.iter().zip(targets).filter(|(value, _)| value.is_nan() == is_gap).map(|(_, &target)| target).collect()
    };
    let (empty, filled) = (side(true), side(false));
    let (rows, fewer) = (targets.len(), empty.len().min(filled.len()));
    // As a review is filled in only after a long stay. The few cheapest houses may all lack a basement.
    let are_parted = || (Ranking::of(empty.iter().copied()).auc(&filled) - 0.5).abs() >= PARTED - 0.5;
    if is_quantity && fewer >= FEWEST_ROWS.max(rows / 10) && are_parted() {
        return true;
    }
    // As a date of death is filled only for the dead, and for most of them, or a claim's only if there is a cost.
    [empty, filled].iter().filter(|_| fewer > 0).any(|side| {
        let (class, hits) = commonest(side);
        let of_class = targets.iter().filter(|&&target| target == class).count();
        let (strays, missed) = (side.len() - hits, of_class - hits);
        let ways = |all: usize, chosen: usize| ln_binomial(all as u64, chosen as u64);
        let log_chance = ways(of_class, hits) + ways(rows - of_class, strays) - ways(rows, side.len());
        let is_pure = strays as f64 <= ((1.0 - PURITY) * side.len() as f64).max(1.0);
        is_pure && 2 * (strays + missed) <= of_class.min(rows - of_class) && log_chance <= MOST_LOG_CHANCE
    })
}

/// The class that most of `classes` are, and how many.
fn commonest(classes: &[f64]) -> (f64, usize) {
    let ranking = Ranking::of(classes.iter().copied());
    let runs = ranking.values().chunk_by(|a, b| a == b).map(|run| (run[0], run.len()));
    runs.max_by_key(|&(_, rows)| rows).unwrap_or((f64::NAN, 0))
}

/// By the order of its numbers, which sees through a change of unit or a logarithm, or by the means of its levels.
fn explains_quantity(column: &Column, values: &[f64], targets: &[f64]) -> bool {
    let filled = values.iter().filter(|value| !value.is_nan()).count();
    if filled < FEWEST_ROWS.max(targets.len() / 4) {
        return false;
    }
    if !matches!(column, Column::Levels(_)) {
        return rank_correlation(values.iter().copied().zip(targets.iter().copied())).powi(2) >= EXPLAINED;
    }
    let scores = scores(targets);
    let levels = scores_by_value(values, &scores);
    let squares =
        |level: &Vec<f64>| confero_statistics::mean_and_sd(level.iter().copied()).1.powi(2) * level.len() as f64;
    let freedom = filled - levels.len();
    let varies = levels.iter().any(|level| level[0] != levels[0][0]);
    varies && freedom >= FEWEST_ROWS && levels.iter().map(squares).sum::<f64>() / freedom as f64 <= 1.0 - EXPLAINED
}

/// Each row is given the class of most other rows with its value or, if there are none, that of the next lower number.
fn explains_classes(column: &Column, values: &[f64], targets: &[f64]) -> bool {
    let (usual, usual_rows) = commonest(targets);
    let gaps_last: Vec<f64> = values.iter().map(|&value| if value.is_nan() { f64::INFINITY } else { value }).collect();
    let has_order = !matches!(column, Column::Levels(_));
    let mut missed = 0;
    let mut before = None;
    for classes in scores_by_value(&gaps_last, targets) {
        let (class, hits) = commonest(&classes);
        let guess = before.filter(|_| has_order).unwrap_or(usual);
        missed += if classes.len() > 1 { classes.len() - hits } else { usize::from(class != guess) };
        before = Some(class);
    }
    let others = targets.len() - usual_rows;
    // Classes that are constant within a person follow from any of the person's attributes.
    let is_attribute = || {
        let ties = Ties::of(column);
        ties.are_many_and_small()
            && ties.values() > 2
            && 2 * ties.repeats() > ties.rows()
            && !is_threshold(values, targets)
    };
    others >= FEWEST_ROWS / 2 && missed as f64 <= (MOST_MISSED * others as f64).max(1.0) && !is_attribute()
}

/// Whether the classes hardly alternate along the values.
fn is_threshold(values: &[f64], targets: &[f64]) -> bool {
    let classes: Vec<f64> = scores_by_value(values, targets).iter().map(|classes| commonest(classes).0).collect();
    10 * classes.windows(2).filter(|pair| pair[0] != pair[1]).count() <= classes.len()
}

/// Two columns whose sum or difference is the target, as with the parts of a total, or two dates and a length of stay.
fn parts_of_sum<'a>(features: &'a Table, targets: &[f64]) -> Option<[&'a str; 2]> {
    let amounts = features.columns().filter(|(name, _)| !Name::new(name).is_anonymous());
    let amounts = amounts.filter_map(|(name, column)| match column {
        Column::Numbers(values) => Some((name, values, 1.0)),
        Column::Dates(seconds) => Some((name, seconds, 86_400.0)),
        Column::Levels(_) => None,
    });
    let amounts: Vec<_> = amounts.collect();
    // Sums of zeros agree by themselves.
    let rows: Vec<usize> = (0..targets.len()).filter(|&row| targets[row] != 0.0).collect();
    let rows = evenly(&rows, 5 * FEWEST_ROWS);
    let varies = rows.len() >= FEWEST_ROWS && rows.iter().any(|&row| targets[row] != targets[rows[0]]);
    let pairs =
        amounts.iter().enumerate().flat_map(|(at, first)| amounts[..at].iter().map(move |second| (second, first)));
    let mut pairs = pairs.filter(|(first, second)| varies && first.2 == second.2);
    let found = pairs.find(|((_, first, unit), (_, second, _))| {
        [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0]].iter().any(|signs| {
            let sum = |row: usize| (signs[0] * first[row] + signs[1] * second[row]) / unit;
            let agrees = |row: usize| (sum(row) - targets[row]).abs() <= 1e-6 * targets[row].abs();
            rows.iter().filter(|&&row| !agrees(row)).nth(rows.len() / 20).is_none()
        })
    });
    found.map(|(first, second)| [first.0, second.0])
}
