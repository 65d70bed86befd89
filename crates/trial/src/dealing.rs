//! Splitting each site's rows into those to train on, to validate by and to test.

use std::collections::{HashMap, HashSet};

use confero_split::Split;
use confero_table::Structure;
use rand::Rng;

use crate::sites::{SiteRows, UnsplitSite};

/// Groups of uneven size can leave a site too few to train on. It is then dealt again, up to this often.
const MOST_DEALS: usize = 20;

/// No site holds more than `most_held` training and validation rows, nor any row of a group that is tested anywhere.
pub(crate) fn deal(
    sites: &[UnsplitSite],
    structure: &Structure,
    most_held: usize,
    random: &mut impl Rng,
) -> Vec<SiteRows> {
    let is_dependent = structure.groups.is_some() || structure.times.is_some();
    let is_fit =
        |site: &SiteRows| site.training.len().min(site.validation.len()) >= 2 && structure.can_split(&site.held());
    let mut dealt = deal_once(sites, structure, most_held, random);
    for _ in 1..MOST_DEALS {
        if !is_dependent || dealt.iter().all(is_fit) {
            break;
        }
        dealt = deal_once(sites, structure, most_held, random);
    }
    dealt
}

fn deal_once(sites: &[UnsplitSite], structure: &Structure, most_held: usize, random: &mut impl Rng) -> Vec<SiteRows> {
    if !have_common_groups(sites, structure) {
        return sites.iter().map(|site| part(site, &Split::new(&site.rows, structure, random), most_held)).collect();
    }
    // With one order of the groups for all sites, they mostly test the same ones.
    let rows: Vec<usize> = sites.iter().flat_map(|site| &site.rows).copied().collect();
    let split = Split::new(&rows, structure, random);
    let mut dealt: Vec<SiteRows> = sites.iter().map(|site| part(site, &split.only(&site.rows), most_held)).collect();
    let tested: HashSet<usize> = dealt.iter().flat_map(|site| &site.test).map(|&row| structure.group_of(row)).collect();
    for rows in dealt.iter_mut().flat_map(|site| [&mut site.training, &mut site.validation]) {
        rows.retain(|&row| !tested.contains(&structure.group_of(row)));
    }
    dealt
}

fn have_common_groups(sites: &[UnsplitSite], structure: &Structure) -> bool {
    let mut homes = HashMap::new();
    let mut rows =
        sites.iter().enumerate().flat_map(|(site, unsplit)| unsplit.rows.iter().map(move |&row| (site, row)));
    structure.groups.is_some() && rows.any(|(site, row)| *homes.entry(structure.group_of(row)).or_insert(site) != site)
}

/// A fifth of the rows test, and a fifth of the others validate: the shares are 64%, 16% and 20%.
fn part(site: &UnsplitSite, split: &Split, most_held: usize) -> SiteRows {
    let outer = split.hold_out(fifth(split.rows().len()));
    let held = split.only(&outer.fit).at_most(most_held);
    let inner = held.hold_out(fifth(held.rows().len()));
    SiteRows { name: site.name.clone(), training: inner.fit, validation: inner.held_out, test: outer.held_out }
}

fn fifth(rows: usize) -> usize {
    (rows + 2) / 5
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Purpose, stream};

    fn dealt(structure: &Structure, seed: u64) -> Vec<SiteRows> {
        let sites = [0..200, 200..500].map(|rows| UnsplitSite { name: String::new(), rows: rows.collect() });
        deal(&sites, structure, usize::MAX, &mut stream(seed, Purpose::Split))
    }

    #[test]
    fn no_site_holds_a_person_who_is_tested_at_any() {
        for (seed, person_of) in (0..20).zip([|row| row / 5, |row| row % 70].into_iter().cycle()) {
            let person_of: fn(u32) -> u32 = person_of;
            let structure = Structure { groups: Some((0..500).map(person_of).collect()), ..Structure::NONE };
            let sites = dealt(&structure, seed);
            let held: Vec<usize> = sites.iter().flat_map(SiteRows::held).collect();
            let persons: HashSet<usize> = held.iter().map(|&row| structure.group_of(row)).collect();
            assert!(sites.iter().flat_map(|site| &site.test).all(|&row| !persons.contains(&structure.group_of(row))));
            assert!(held.len() >= 370 && sites.iter().all(|site| site.test.len() >= 35), "seed {seed}");
        }
    }

    #[test]
    fn each_site_tests_its_latest_rows_and_validates_on_those_before() {
        let mut site =
            dealt(&Structure { times: Some((0..500).map(f64::from).collect()), ..Structure::NONE }, 0).remove(0);
        for (rows, expected) in
            [(&mut site.training, 0..128), (&mut site.validation, 128..160), (&mut site.test, 160..200)]
        {
            rows.sort_unstable();
            assert!(rows.iter().copied().eq(expected));
        }
    }
}
