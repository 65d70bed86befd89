//! Parts the rows by a column. Every row is in one part, and every part has enough rows to be shown, so that no small
//! one can be worked out from the whole and the others.

use std::{cmp::Reverse, mem};

use confero_table::{Column, Levels, date_text};

use crate::{cases::Cases, columns::Rounding, numbers::plain};

/// Numbers with no more distinct values than this are taken for levels.
const MOST_CODES: usize = 10;
const MOST_LEVELS: usize = 40;
const RANGES: usize = 5;
/// Dates that span more months than this are parted by year.
const MOST_MONTHS: usize = 48;
const EMPTY: &str = "(empty)";
const OTHERS: &str = "(all others)";

pub(crate) struct Stratum {
    pub label: String,
    pub rows: Vec<usize>,
}

/// Neighbouring values' rows.
#[derive(Default)]
struct Run {
    /// The positions of the first and the last of the pieces that it was made of.
    span: [usize; 2],
    rows: Vec<usize>,
}

pub(crate) fn strata(cases: &Cases, column: &Column) -> Vec<Stratum> {
    match column {
        Column::Numbers(values) if !are_codes(values) => with_empty(cases, values, ranges(cases, values)),
        Column::Dates(values) => with_empty(cases, values, periods(cases, values)),
        Column::Numbers(values) => with_empty(cases, values, bands(cases, &column.levels(), values)),
        Column::Levels(texts) => match band_starts(texts) {
            Some(starts) => with_empty(cases, &starts, bands(cases, texts, &starts)),
            None => levels(cases, column),
        },
    }
}

/// At most `most` parts of like size, from the lowest values to the highest. Equal values stay together.
pub(crate) fn ranks_of(cases: &Cases, values: &[f64], most: usize) -> Vec<Vec<usize>> {
    let order = ascending(values);
    let count = (order.len() / cases.fewest_rows).clamp(1, most);
    let edges: Vec<f64> = (1..count).map(|part| values[order[part * order.len() / count]]).collect();
    merged(cases, between(&edges, values)).into_iter().map(|run| run.rows).collect()
}

pub(crate) fn are_codes(values: &[f64]) -> bool {
    let mut distinct = Vec::new();
    values.iter().filter(|value| !value.is_nan()).all(|value| {
        if !distinct.contains(value) {
            distinct.push(*value);
        }
        distinct.len() <= MOST_CODES
    })
}

/// The rows that have a value.
pub(crate) fn ascending(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}

/// The levels that have enough rows, the commonest first. An empty cell is a level.
pub(crate) fn common_levels(cases: &Cases, levels: &Levels) -> Vec<Stratum> {
    let labels = levels.texts().iter().map(String::as_str).chain([EMPTY]);
    let mut strata: Vec<Stratum> = labels.map(|label| Stratum { label: label.to_owned(), rows: Vec::new() }).collect();
    for (row, &code) in levels.codes().iter().enumerate() {
        strata[(code as usize).min(levels.texts().len())].rows.push(row);
    }
    strata.retain(|stratum| cases.are_enough(&stratum.rows));
    strata.sort_by_cached_key(|stratum| (Reverse(stratum.rows.len()), stratum.label.clone()));
    strata
}

/// As in 2031-03.
pub(crate) fn month_of(seconds: f64) -> String {
    let date = date_text(seconds).unwrap_or_default();
    date.rsplit_once('-').map_or("", |(month, _)| month).to_owned()
}

fn levels(cases: &Cases, column: &Column) -> Vec<Stratum> {
    let mut strata = common_levels(cases, &column.levels());
    strata.truncate(MOST_LEVELS);
    let mut is_shown = vec![false; cases.rows()];
    strata.iter().flat_map(|stratum| &stratum.rows).for_each(|&row| is_shown[row] = true);
    let mut others: Vec<usize> = (0..cases.rows()).filter(|&row| !is_shown[row]).collect();
    if let Some(smallest) = strata.last_mut().filter(|_| !others.is_empty() && !cases.are_enough(&others)) {
        smallest.label += ", or rarer";
        smallest.rows.append(&mut others);
    }
    strata.extend((!others.is_empty()).then(|| Stratum { label: OTHERS.to_owned(), rows: others }));
    strata
}

/// `[rows]`, if every level is a band of numbers such as "20-29", "[20, 30)" or "80+": the number that it starts with.
fn band_starts(levels: &Levels) -> Option<Vec<f64>> {
    let start = |text: &String| {
        let rest = text.trim_start_matches(['[', '(', '<', '>', '=', '≤', '≥', ' ']);
        let number: f64 = rest.split(|it: char| !it.is_ascii_digit() && it != '.').next()?.parse().ok()?;
        // A plain number is a code, and "<20" comes before "20-29".
        text.parse::<f64>().is_err().then_some(if text.starts_with(['<', '≤']) { number.next_down() } else { number })
    };
    let mut starts: Vec<f64> = levels.texts().iter().map(start).collect::<Option<_>>()?;
    starts.sort_by(f64::total_cmp);
    let are_bands = (2..=MOST_LEVELS).contains(&starts.len()) && starts.is_sorted_by(|a, b| a < b);
    are_bands.then(|| levels.map(f64::NAN, |text| start(text).unwrap_or(f64::NAN)))
}

/// Levels in the order of their `values`. A small one joins its neighbours, and one of a few persons is not named.
fn bands(cases: &Cases, levels: &Levels, values: &[f64]) -> Vec<Stratum> {
    let pieces: Vec<Vec<usize>> =
        ascending(values).chunk_by(|&a, &b| values[a] == values[b]).map(<[_]>::to_vec).collect();
    let stratum = |Run { span: [first, last], rows }| {
        let named: Vec<usize> =
            (first..=last).filter(|&at: &usize| cases.persons.are_enough(pieces[at].iter().copied())).collect();
        let (Some(&from), Some(&to)) = (named.first(), named.last()) else {
            return Stratum { label: format!("(rare values {})", first + 1), rows };
        };
        let text = |piece: usize| levels.text(pieces[piece][0]).unwrap_or_default();
        let span = if from == to { text(from).to_owned() } else { format!("{} to {}", text(from), text(to)) };
        let beside = match (from > first, to < last) {
            (true, true) => ", or near that",
            (true, false) => ", or lower",
            (false, true) => ", or higher",
            (false, false) => "",
        };
        Stratum { label: span + beside, rows }
    };
    merged(cases, pieces.clone()).into_iter().map(stratum).collect()
}

/// The edges are round numbers, and the outer ranges are open, so that no label tells an extreme cell.
fn ranges(cases: &Cases, values: &[f64]) -> Vec<Stratum> {
    let sorted: Vec<f64> = ascending(values).into_iter().map(|row| values[row]).collect();
    let rounding = Rounding::of(&sorted);
    let count = (sorted.len() / cases.fewest_rows).clamp(1, RANGES);
    // Where many rows share the lowest value, as with costs of 0, they make a range of their own.
    let lowest_edge = rounding.above(sorted[0]);
    let edge = |part| rounding.nearest(sorted[part * sorted.len() / count]).max(lowest_edge);
    let edges: Vec<f64> = (1..count).map(edge).collect();
    let stratum = |Run { span: [first, last], rows }| {
        let from = usize::checked_sub(first, 1).map(|edge| plain(edges[edge]));
        let label = match (from, edges.get(last).map(|&edge| plain(edge))) {
            (None, None) => "any number".to_owned(),
            (None, Some(to)) => format!("under {to}"),
            (Some(from), Some(to)) => format!("{from} to under {to}"),
            (Some(from), None) => format!("{from} or more"),
        };
        Stratum { label, rows }
    };
    merged(cases, between(&edges, values)).into_iter().map(stratum).collect()
}

/// Months or years. One with too few rows joins the next.
fn periods(cases: &Cases, seconds: &[f64]) -> Vec<Stratum> {
    let mut dated: Vec<(String, usize)> =
        ascending(seconds).into_iter().map(|row| (month_of(seconds[row]), row)).collect();
    if dated.chunk_by(|a, b| a.0 == b.0).count() > MOST_MONTHS {
        dated.iter_mut().for_each(|(month, _)| month.truncate(month.len().saturating_sub("-03".len())));
    }
    let pieces: Vec<_> = dated.chunk_by(|a, b| a.0 == b.0).collect();
    let stratum = |Run { span: [first, last], rows }| {
        let [from, to] = [first, last].map(|piece| &pieces[piece][0].0);
        let label = match (first == 0, last + 1 == pieces.len()) {
            _ if first == last => from.clone(),
            (true, true) => "any date".to_owned(),
            (true, false) => format!("up to {to}"),
            (false, false) => format!("{from} to {to}"),
            (false, true) => format!("from {from} on"),
        };
        Stratum { label, rows }
    };
    let rows = pieces.iter().map(|piece| piece.iter().map(|(_, row)| *row).collect());
    merged(cases, rows.collect()).into_iter().map(stratum).collect()
}

/// Adds the rows without a value. Where they, or those with one, are too few, they join the smallest part.
fn with_empty(cases: &Cases, values: &[f64], mut strata: Vec<Stratum>) -> Vec<Stratum> {
    let empty: Vec<usize> = (0..values.len()).filter(|&row| values[row].is_nan()).collect();
    match strata.iter_mut().min_by_key(|stratum| stratum.rows.len()) {
        _ if empty.is_empty() => {}
        Some(smallest) if !cases.are_enough(&empty) || !cases.are_enough(&smallest.rows) => {
            smallest.label += ", or empty";
            smallest.rows.extend(empty);
        }
        _ => strata.push(Stratum { label: EMPTY.to_owned(), rows: empty }),
    }
    strata
}

/// `[edges + 1]`: the rows below the first edge, those from there to the second, and so on.
fn between(edges: &[f64], values: &[f64]) -> Vec<Vec<usize>> {
    let mut pieces = vec![Vec::new(); edges.len() + 1];
    for (row, value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
        pieces[edges.partition_point(|edge| edge <= value)].push(row);
    }
    pieces
}

/// Joins neighbours until each run has enough rows. If all together have too few, they make one run.
fn merged(cases: &Cases, pieces: Vec<Vec<usize>>) -> Vec<Run> {
    let count = pieces.len();
    let mut runs: Vec<Run> = Vec::new();
    let mut open = Run::default();
    for (position, rows) in pieces.into_iter().enumerate() {
        open.rows.extend(rows);
        open.span[1] = position;
        if cases.are_enough(&open.rows) {
            runs.push(mem::replace(&mut open, Run { span: [position + 1; 2], rows: Vec::new() }));
        }
    }
    match runs.last_mut() {
        Some(last) => {
            last.rows.extend(open.rows);
            last.span[1] = count - 1;
        }
        None => runs.extend((count > 0).then_some(open)),
    }
    runs
}
