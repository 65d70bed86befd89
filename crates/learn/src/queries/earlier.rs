//! The queries that release 0.2 made up. Its `.answers` files hold only the answers, so reading one takes these rows.
//!
//! They are less protected than today's, and are never sent.

use confero_net::Key;
use confero_protection::{Copula, Persons, Purpose, digest};
use confero_split::Split;
use confero_statistics::mean_and_sd;
use confero_table::{Column, Structure, Table};
use rand::{Rng, seq::index};

use super::copies::copies;

const FEWEST_SHARING: usize = 5;
/// This many rows lose their nearest query, or three fifths of the rows of a smaller table.
const THINNED_ROWS: usize = 24;
/// The squared distance between two levels, in a column's squared deviations.
const LEVEL_DISTANCE: f64 = 2.0;

pub(super) fn make_up(features: &Table, structure: &Structure, rows: usize, seed: u64) -> Table {
    let secret = u64::from_le_bytes(*digest(features.columns()).first_chunk().expect("a digest has 32 bytes"));
    let mut rng = Key::new(seed).child(secret).rng();
    let sample = &one_row_per_group(features, structure, &mut rng);
    let drawn = Copula::fit(sample, FEWEST_SHARING, Purpose::EarlierQueries).draw(rows, &mut rng);
    let persons = Persons::of_rows(structure.groups.as_deref(), &Vec::from_iter(0..features.rows()));
    let kept = far_enough(&drawn, sample, &copies(&drawn, features, &persons, FEWEST_SHARING), &mut rng);
    drawn.take(kept)
}

/// Whatever is fitted to these rows counts persons, however many rows each has.
fn one_row_per_group(features: &Table, structure: &Structure, rng: &mut impl Rng) -> Table {
    if structure.groups.is_none() {
        return features.clone();
    }
    let rows: Vec<usize> = (0..features.rows()).collect();
    // Nothing of the targets may steer what is sent.
    let groups = Structure { groups: structure.groups.clone(), ..Structure::NONE };
    let split = Split::new(&rows, &groups, rng).at_most(groups.count_groups(&rows));
    features.take(split.rows().iter().copied())
}

/// The rows of `drawn` that may be sent: no `copies`, and not all of those nearest to `features`, which has the same
/// columns.
fn far_enough(drawn: &Table, features: &Table, copies: &[usize], rng: &mut impl Rng) -> Vec<usize> {
    let mut is_kept = vec![true; drawn.rows()];
    copies.iter().for_each(|&row| is_kept[row] = false);
    for row in index::sample(rng, features.rows(), THINNED_ROWS.min(3 * features.rows() / 5)) {
        let distances = distances(drawn, features, row);
        let nearest = (0..drawn.rows()).min_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        is_kept[nearest.expect("some rows are drawn")] = false;
    }
    (0..drawn.rows()).filter(|&row| is_kept[row]).collect()
}

/// `[drawn rows]`: the squared distance from one row of `features`, in deviations. A gap counts as its column's mean.
fn distances(drawn: &Table, features: &Table, row: usize) -> Vec<f64> {
    let mut distances = vec![0.0; drawn.rows()];
    for ((_, drawn), (_, own)) in drawn.columns().zip(features.columns()) {
        let steps: Vec<f64> = match own {
            Column::Numbers(values) | Column::Dates(values) => {
                let (Column::Numbers(cells) | Column::Dates(cells)) = drawn else { continue };
                let (centre, sd) = mean_and_sd(values.iter().copied().filter(|value| !value.is_nan()));
                let deviation = |value: f64| if value.is_nan() || sd == 0.0 { 0.0 } else { (value - centre) / sd };
                cells.iter().map(|&cell| (deviation(cell) - deviation(values[row])).powi(2)).collect()
            }
            Column::Levels(levels) => {
                let step = |text: Option<&str>| if text == levels.text(row) { 0.0 } else { LEVEL_DISTANCE };
                drawn.levels().map(step(None), |text| step(Some(text)))
            }
        };
        distances.iter_mut().zip(steps).for_each(|(distance, step)| *distance += step);
    }
    distances
}
