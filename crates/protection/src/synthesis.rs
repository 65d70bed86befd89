//! Rows that show a site's population, and none of its persons.

use confero_familiarity::clusters;
use confero_table::{Column, Table, name_key};
use rand::seq::SliceRandom;

use crate::{Copula, Persons, Purpose, Secret};

/// More persons than this tell no more of a population.
const MOST_PERSONS: usize = 20_000;
/// Each person is in the secret sample with this chance, so that a level's fifth holder does not surely reveal it.
const SAMPLED_SHARE: f64 = 0.8;
/// On average a cluster has at least this many persons, and this many for each parameter of its copula.
const PERSONS_PER_CLUSTER: usize = 150;
const PERSONS_PER_PARAMETER: usize = 5;

/// `rows` made-up rows with the columns of `features`. A level, a value or a gap is drawn only if `fewest` persons have
/// it. Nothing but the features and the seed steers them.
pub fn made_up_rows(
    features: &Table,
    persons: &Persons,
    fewest: usize,
    purpose: Purpose,
    rows: usize,
    seed: u64,
) -> Table {
    let mut columns: Vec<(&str, &Column)> = features.columns().collect();
    columns.sort_by_cached_key(|(name, _)| name_key(name));
    let secret = &Secret::of(features, seed);
    let mut sampled = persons.sample_one_row_each(SAMPLED_SHARE, &mut secret.fresh("persons"));
    sampled.truncate(MOST_PERSONS);
    let sample = Table::new(columns.into_iter().map(|(name, column)| (name, column.take(sampled.iter().copied()))));
    let sample = sample.expect("the columns are those of a table, with one length");

    // A large site can afford a copula for each of several clusters, which follow its shape better than one.
    let width = sample.columns().len();
    let parameters = width * (width + 3) / 2;
    let most = sample.rows() / (PERSONS_PER_PARAMETER * parameters).max(PERSONS_PER_CLUSTER);
    let clusters = clusters(&sample, most, &mut secret.fresh("clusters"));
    let rng = &mut secret.lasting("rows");
    let mut persons_so_far = 0;
    let parts = clusters.iter().enumerate().map(|(position, cluster)| {
        let mut copula = Copula::fit(&sample.take(cluster.iter().copied()), fewest, purpose);
        copula.blur(secret, &position.to_string());
        let before = rows * persons_so_far / sample.rows();
        persons_so_far += cluster.len();
        copula.draw(rows * persons_so_far / sample.rows() - before, rng)
    });
    let all = parts.reduce(|all, part| all.stacked(&part)).expect("there is a cluster");
    let mut order: Vec<usize> = (0..rows).collect();
    order.shuffle(rng);
    all.take(order)
}
