//! Public rows that are a member's own in disguise: rounded, measured again, or with one cell changed.

use std::collections::{HashMap, HashSet};

use confero_protection::Persons;
use confero_statistics::Ranking;
use confero_table::{Column, Table, level_key};
use rayon::prelude::*;

/// A copy lies this many times nearer to its original than other persons do, at the member and in the public table.
const NEARER: f64 = 4.0;
/// The most that its cells may differ on average, where 1 is another level, or a column's interquartile range.
const MOST_MEAN_DIFFERENCE: f64 = 0.1;
/// With this many columns, the one that differs most is overlooked.
const COLUMNS_TO_OVERLOOK_ONE: usize = 5;

/// The rows of `public` that nearly equal a row of `own`, which has the same columns in the same kinds. A row is
/// nobody's if `fewest` persons have one like it.
pub(super) fn near_copies(public: &Table, own: &Table, persons: &Persons, fewest: usize) -> Vec<usize> {
    let [public, own] = points(public, own);
    let reach = MOST_MEAN_DIFFERENCE * public[0].len() as f64;
    let is_copy = |&row: &usize| {
        let point = &public[row];
        let nearest = own.iter().filter_map(|other| distance(point, other, reach)).min_by(f64::total_cmp);
        nearest.is_some_and(|nearest| {
            let is_near = |other: &[f64]| distance(point, other, NEARER * nearest).is_some();
            let near_persons = own.iter().zip(&persons.0).filter(|(other, _)| is_near(other)).map(|(_, person)| person);
            let near_persons = near_persons.collect::<HashSet<_>>().len();
            let crowd = public.iter().filter(|other| is_near(other)).count();
            let own_crowd = own.iter().filter(|other| is_near(other)).count();
            // A person's several rows may all be in the public table, and each more than once.
            (near_persons == 1 || nearest == 0.0 && near_persons < fewest) && crowd < fewest * own_crowd
        })
    };
    (0..public.len()).into_par_iter().filter(is_copy).collect()
}

/// `None` if it is over `reach`. No cell counts for more than 1.
fn distance(first: &[f64], second: &[f64], reach: f64) -> Option<f64> {
    let (mut sum, mut largest) = (0.0, 0.0);
    for (a, b) in first.iter().zip(second) {
        let difference = if a.is_nan() && b.is_nan() { 0.0 } else { (a - b).abs().min(1.0) };
        sum += difference;
        if first.len() >= COLUMNS_TO_OVERLOOK_ONE {
            largest = difference.max(largest);
        }
        if sum - largest > reach {
            return None;
        }
    }
    Some(sum - largest)
}

/// `[rows][columns]` of both tables. Numbers are in units of the member's interquartile range, and levels lie 1 apart.
fn points(public: &Table, own: &Table) -> [Vec<Vec<f64>>; 2] {
    let mut points = [public, own].map(|table| vec![Vec::new(); table.rows()]);
    for ((_, theirs), (_, ours)) in public.columns().zip(own.columns()) {
        let unit = match ours {
            Column::Numbers(values) | Column::Dates(values) => scale(values),
            Column::Levels(_) => 1.0,
        };
        let mut codes = HashMap::new();
        for (points, column) in points.iter_mut().zip([theirs, ours]) {
            let cells: Vec<f64> = match column {
                Column::Numbers(values) | Column::Dates(values) => values.iter().map(|value| value / unit).collect(),
                Column::Levels(levels) => {
                    let mut code = |text: &str| {
                        let next = codes.len() as f64;
                        *codes.entry(level_key(text)).or_insert(next)
                    };
                    (0..points.len()).map(|row| levels.text(row).map_or(f64::NAN, &mut code)).collect()
                }
            };
            points.iter_mut().zip(cells).for_each(|(point, cell)| point.push(cell));
        }
    }
    points
}

/// The interquartile range or, where that is 0, the range.
fn scale(values: &[f64]) -> f64 {
    let ranking = Ranking::of(values.iter().copied().filter(|value| !value.is_nan()));
    let sorted = ranking.values();
    let width = |outer: usize| Some(sorted.iter().rev().nth(outer)? - sorted.get(outer)?).filter(|&width| width > 0.0);
    width(sorted.len() / 4).or_else(|| width(0)).unwrap_or(1.0)
}
