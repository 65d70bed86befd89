//! Which sites look to have a quantity in another unit, or with another meaning, than the rest.

use crate::{Cause, Doubt, doubt::two_digits, scale::Scale};

/// One site's value of the quantity that is compared.
#[derive(Clone, Copy)]
pub(crate) struct Entry<T> {
    pub site: usize,
    pub value: T,
    pub is_accepted: bool,
}

/// A site whose value is unlike that of the sites which are taken to be right.
pub(crate) struct Outlier<T> {
    pub entry: Entry<T>,
    /// The sites that are taken to be right or, where that is undecided, the other sides.
    pub rivals: Vec<Entry<T>>,
    pub is_undecided: bool,
}

impl<T> Outlier<T> {
    pub fn doubt(&self, site: &str, column: Option<&str>, cause: Cause) -> Doubt {
        let column = column.map(str::to_owned);
        Doubt { site: site.to_owned(), column, cause, factor: 1.0, is_undecided: self.is_undecided }
    }
}

impl Outlier<Scale> {
    pub fn rivals_scale(&self) -> Scale {
        Scale::typical(self.rivals.iter().map(|rival| rival.value))
    }

    pub fn doubt_of_unit(&self, site: &str, column: Option<&str>) -> Doubt {
        // Rivals may lie on both sides, so their middle could be this site's own size.
        let distance = |rival: &Entry<Scale>| (self.entry.value.size() / rival.value.size()).ln().abs();
        let nearest = self.rivals.iter().map(distance).fold(f64::INFINITY, f64::min);
        let factor = self.entry.value.size() / self.rivals_scale().size();
        let factor = factor.ln().abs().max(nearest).copysign(factor.ln()).exp();
        let factor = if factor < 1.0 { 1.0 / two_digits(1.0 / factor) } else { two_digits(factor) };
        Doubt { factor, ..self.doubt(site, column, Cause::Unit) }
    }
}

/// The largest group of alike sites is taken to be right, and so is any group with an accepted site.
pub(crate) fn outliers<T: Copy>(entries: &[Entry<T>], differ: impl Fn(&T, &T) -> bool) -> Vec<Outlier<T>> {
    let groups = groups(entries, differ);
    let most = groups.iter().map(Vec::len).max().unwrap_or(0);
    let is_largest = |group: &[Entry<T>]| group.len() == most;
    let is_accepted = |group: &[Entry<T>]| group.iter().any(|entry| entry.is_accepted);
    let largest: Vec<&Vec<Entry<T>>> = groups.iter().filter(|group| is_largest(group)).collect();
    let has_winner = largest.iter().any(|group| is_accepted(group));
    let is_tied = largest.len() > 1 && !has_winner;
    let leads = |group: &[Entry<T>]| is_largest(group) && (!has_winner || is_accepted(group));

    let mut outliers = Vec::new();
    for (position, group) in groups.iter().enumerate() {
        if is_accepted(group) || leads(group) && !is_tied {
            continue;
        }
        let leading = groups.iter().enumerate().filter(|&(other, group)| other != position && leads(group));
        let rivals: Vec<Entry<T>> = leading.flat_map(|(_, group)| group).copied().collect();
        let is_undecided = leads(group);
        outliers.extend(group.iter().map(|&entry| Outlier { entry, rivals: rivals.clone(), is_undecided }));
    }
    outliers
}

/// Two sites are in one group if a chain of alike sites joins them, so a smooth range of sizes is one group.
fn groups<T: Copy>(entries: &[Entry<T>], differ: impl Fn(&T, &T) -> bool) -> Vec<Vec<Entry<T>>> {
    let mut groups: Vec<Vec<Entry<T>>> = Vec::new();
    for &entry in entries {
        let is_alike = |other: &Entry<T>| !differ(&entry.value, &other.value);
        let mut joined: Vec<Entry<T>> = groups.extract_if(.., |group| group.iter().any(is_alike)).flatten().collect();
        joined.push(entry);
        groups.push(joined);
    }
    groups
}
