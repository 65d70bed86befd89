//! What predictions of classes give reason to warn of.

use std::collections::HashSet;

use confero_table::level_key;

use crate::Forecast;

/// Of probabilities of 0 and 1 that say nothing of the rows.
pub(super) fn empty_probabilities(forecast: &Forecast, classes: &[String], has_absent_sites: bool) -> Vec<String> {
    if let [class] = classes {
        return vec![format!("the sites know no class but {class:?}, so its probability of 1 means nothing")];
    }
    let is_unheard = |&(position, _): &(usize, &String)| {
        let mut told = forecast.mean.chunks(forecast.width).map(|row| row[position]).filter(|cell| !cell.is_nan());
        has_absent_sites && told.next() == Some(0.0) && told.all(|probability| probability == 0.0)
    };
    let note =
        |(_, class)| format!("no site that answered knows the class {class:?}, so its probability of 0 means nothing");
    classes.iter().enumerate().filter(is_unheard).map(note).collect()
}

/// Of sites that fall into groups which share no class, as with 0 and 1 against alive and dead. It names the first site
/// of each group.
pub(super) fn unlinked_sites<'a>(sites: impl Iterator<Item = (&'a str, &'a [String])>) -> Option<String> {
    let mut groups: Vec<(&str, HashSet<String>)> = Vec::new();
    for (site, classes) in sites {
        let own: HashSet<String> = classes.iter().map(|class| level_key(class)).collect();
        let (mut first, mut keys) = (site, own.clone());
        for (other, linked) in groups.extract_if(.., |(_, keys)| !keys.is_disjoint(&own)) {
            first = first.min(other);
            keys.extend(linked);
        }
        groups.push((first, keys));
    }
    let mut firsts: Vec<String> = groups.iter().map(|(site, _)| format!("{site:?}")).collect();
    firsts.sort();
    let note = format!("sites {} share no class: check that they give their classes the same names", firsts.join(", "));
    (groups.len() > 1).then_some(note)
}
