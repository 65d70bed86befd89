//! Comparing the codes and the slopes of all sites, and the codes of queries with theirs.

use std::collections::BTreeMap;

use confero_table::{Table, name_key};

use super::{SiteScales, UnitCheck, entries};
use crate::{
    Cause, Doubt, Scales,
    codes::{CodedColumn, Codes, Dispute},
    direction::{Lean, leans_of_column, leans_of_targets, overlap, sole_cause},
    majority::{Entry, Outlier, outliers},
};

/// Words that differ are left to each site's density if no site's slope in their column is this steep.
const TELLING_SLOPE: f64 = 0.1;

impl UnitCheck {
    pub(super) fn compare_meanings(&mut self, sites: &[SiteScales<'_>]) {
        self.compare_classes(sites);
        self.compare_directions(sites);
        let trends = sites.iter().rev().flat_map(|site| &site.scales.trends);
        let names: BTreeMap<&String, &String> = trends.map(|(key, trend)| (key, &trend.name)).collect();
        for (key, name) in names {
            self.compare_codes(sites, key, name);
            self.compare_column_directions(sites, key, name);
        }
    }

    /// A column in which many `queries` count from another number than the sites do, so that they would be misread.
    pub fn miscoded_column(&self, queries: &Table) -> Option<&str> {
        let is_miscoded = |column: &&CodedColumn| {
            let trusted =
                column.sites.iter().filter(|(site, _)| !self.sites[*site].standing.trails_in(&name_key(&column.name)));
            let mut trusted = trusted.peekable();
            let theirs = trusted
                .peek()
                .filter(|(_, codes)| !codes.0.is_empty())
                .and_then(|_| Codes::of_cells(queries.get(&column.name)?));
            theirs.is_some_and(|theirs| trusted.all(|(_, codes)| codes.is_shift_of(&theirs)))
        };
        self.coded_columns.iter().find(is_miscoded).map(|column| column.name.as_str())
    }

    /// Why a member whose rows are like `queries` should learn nothing from a site.
    pub fn reason_not_to_teach(&self, site: &str, queries: &Table) -> Option<String> {
        let is_fatal =
            |doubt: &&Doubt| doubt.cause == Cause::Reversed || doubt.cause == Cause::Codes && doubt.column.is_none();
        if let Some(doubt) = self.doubts.iter().filter(|it| it.site == site && !it.is_undecided).find(is_fatal) {
            return Some(format!("it {}", doubt.predicate()));
        }
        let is_misread = |column: &&CodedColumn| {
            let Some((_, own)) = column.sites.iter().find(|(at, _)| self.sites[*at].name == site) else { return false };
            let theirs = queries.get(&column.name).and_then(Codes::of_cells);
            column.is_telling && theirs.is_some_and(|theirs| own.differs_from(&theirs))
        };
        let name = &self.coded_columns.iter().find(is_misread)?.name;
        Some(format!("it has other codes in column {name:?} than the member: recode that column, or leave it out"))
    }

    /// Sites with different populations may well have different classes.
    fn compare_classes(&mut self, sites: &[SiteScales<'_>]) {
        let differ = |one: &&Scales, other: &&Scales| {
            let (ours, theirs) = (&one.classes, &other.classes);
            let is_renamed = ours.is_renaming_of(theirs) && (ours.is_other_kind(theirs) || overlap(one, other));
            ours.is_shift_of(theirs) || is_renamed
        };
        for outlier in outliers(&entries(sites, |scales| (scales.classes.0.len() > 1).then_some(scales)), differ) {
            self.bar(sites, &outlier, None, Cause::Codes);
        }
    }

    fn compare_directions(&mut self, sites: &[SiteScales<'_>]) {
        let all: Vec<&Scales> = sites.iter().map(|site| site.scales).collect();
        for outlier in mirrored(sites, &leans_of_targets(&all)) {
            let own = all[outlier.entry.site];
            let column = sole_cause(own, outlier.rivals.iter().map(|rival| all[rival.site]));
            self.bar(sites, &outlier, column.map(|key| own.trends[key].name.as_str()), Cause::Reversed);
        }
    }

    fn compare_column_directions(&mut self, sites: &[SiteScales<'_>], key: &str, name: &str) {
        let all: Vec<&Scales> = sites.iter().map(|site| site.scales).collect();
        let Some(first) = all.iter().filter_map(|site| site.trends.get(key)).find(|it| it.codes.0.len() == 2) else {
            return;
        };
        let mut leans = leans_of_column(&all, key, &first.codes);
        for (lean, _) in leans.iter_mut().zip(&self.sites).filter(|(_, site)| site.standing.is_barred()) {
            *lean = None;
        }
        for outlier in mirrored(sites, &leans) {
            let own = all[outlier.entry.site];
            if outlier
                .rivals
                .iter()
                .any(|rival| all[rival.site].classes == own.classes && overlap(own, all[rival.site]))
            {
                self.bar(sites, &outlier, Some(name), Cause::Reversed);
            }
        }
    }

    fn compare_codes(&mut self, sites: &[SiteScales<'_>], key: &str, name: &str) {
        let coded = entries(sites, |scales| Some(&scales.trends.get(key)?.codes));
        let is_telling = coded.iter().any(|it| sites[it.site].scales.trends[key].slope.abs() >= TELLING_SLOPE);
        let differ = |one: &&Codes, other: &&Codes| {
            one.is_shift_of(other) || one.is_other_kind(other) || is_telling && one.is_renaming_of(other)
        };
        let outliers = outliers(&coded, differ);
        // Where three sites each have words of their own, those name each site's own wards or machines.
        let is_local = |outlier: &Outlier<&Codes>| {
            let is_word = |rival: &Entry<&Codes>| {
                rival.value.is_renaming_of(outlier.entry.value) && !rival.value.is_other_kind(outlier.entry.value)
            };
            outlier.is_undecided
                && outlier.rivals.len() > 1
                && outlier.rivals.iter().all(is_word)
                && outlier.rivals.iter().any(|it| it.value != outlier.rivals[0].value)
        };
        if outliers.iter().any(is_local) {
            return;
        }
        for outlier in &outliers {
            let site = outlier.entry.site;
            self.doubts.push(outlier.doubt(sites[site].name, Some(name), Cause::Codes));
        }
        // Accepting a site does not make it read words as numbers.
        let is_disputed = !outliers.is_empty() || coded.iter().any(|it| it.value.is_other_kind(coded[0].value));
        for entry in coded.iter().filter(|_| is_disputed) {
            let mut others: Vec<Codes> =
                coded.iter().filter(|it| differ(&it.value, &entry.value)).map(|it| it.value.clone()).collect();
            others.dedup();
            let leads = outliers.iter().all(|outlier| outlier.entry.site != entry.site);
            self.sites[entry.site].standing.dispute(Dispute {
                column: key.to_owned(),
                own: entry.value.clone(),
                others,
                leads,
            });
        }
        let sites = coded.iter().map(|entry| (entry.site, entry.value.clone())).collect();
        self.coded_columns.push(CodedColumn { name: name.to_owned(), sites, is_telling });
    }

    /// No cell shows which meaning a row has, so the site counts for none.
    fn bar<T>(&mut self, sites: &[SiteScales<'_>], outlier: &Outlier<T>, column: Option<&str>, cause: Cause) {
        let site = outlier.entry.site;
        self.sites[site].standing.bar();
        self.record(site, outlier.doubt(sites[site].name, column, cause));
    }
}

/// Where sites clearly lean both ways: those that clearly lean against the most, or all in a tie. `leans` is `[sites]`.
fn mirrored(sites: &[SiteScales<'_>], leans: &[Option<Lean>]) -> Vec<Outlier<Lean>> {
    let entry = |(site, lean): (usize, &Option<Lean>)| {
        Some(Entry { site, value: (*lean)?, is_accepted: sites[site].is_accepted })
    };
    let entries: Vec<Entry<Lean>> = leans.iter().enumerate().filter_map(entry).collect();
    let mut outliers = outliers(&entries, |one, other| one.is_upward != other.is_upward);
    let is_clear = |is_upward: bool| entries.iter().any(|it| it.value.is_clear && it.value.is_upward == is_upward);
    outliers
        .retain(|outlier| is_clear(true) && is_clear(false) && (outlier.entry.value.is_clear || outlier.is_undecided));
    outliers
}
