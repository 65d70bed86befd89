//! A random order of groups, in which any stretch has about its share of each class.

use std::collections::BTreeMap;

use confero_table::Structure;
use rand::{Rng, RngExt, seq::SliceRandom};

/// The rows group after group, and where each group starts and the last ends, unless each is a lone row.
pub(crate) fn shuffled(rows: &[usize], structure: &Structure, rng: &mut impl Rng) -> (Vec<usize>, Option<Vec<usize>>) {
    let mut rows = rows.to_vec();
    if structure.groups.is_some() {
        rows.shuffle(rng);
        rows.sort_by_key(|&row| structure.group_of(row));
    }
    let groups = rows.chunk_by(|&a, &b| structure.group_of(a) == structure.group_of(b));
    // Lone rows get the same order without a slice for each, which would take more memory than the rows.
    if structure.strata.is_none() && groups.clone().count() == rows.len() {
        rows.shuffle(rng);
        return (rows, None);
    }
    let mut groups: Vec<&[usize]> = groups.collect();
    groups.shuffle(rng);
    if let Some(classes) = &structure.strata {
        groups = stratified(&groups, classes, rng);
    }
    let ends = groups.iter().scan(0, |end, group| {
        *end += group.len();
        Some(*end)
    });
    (groups.concat(), Some([0].into_iter().chain(ends).collect()))
}

/// Spaces the groups of each class evenly. A group counts for the rarest class that it has.
fn stratified<'a>(groups: &[&'a [usize]], classes: &[u32], rng: &mut impl Rng) -> Vec<&'a [usize]> {
    let mut rows_of_class: BTreeMap<u32, usize> = BTreeMap::new();
    groups.iter().copied().flatten().for_each(|&row| *rows_of_class.entry(classes[row]).or_default() += 1);
    let mut strata: BTreeMap<Option<u32>, Vec<&[usize]>> = BTreeMap::new();
    for &group in groups {
        let rarest = group.iter().map(|&row| classes[row]).min_by_key(|class| (rows_of_class[class], *class));
        strata.entry(rarest).or_default().push(group);
    }
    let mut placed = Vec::with_capacity(groups.len());
    for stratum in strata.values() {
        let offset: f64 = rng.random();
        placed.extend(
            (0..).zip(stratum).map(|(rank, &group)| ((f64::from(rank) + offset) / stratum.len() as f64, group)),
        );
    }
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    placed.into_iter().map(|(_, group)| group).collect()
}
