//! Finds sites and queries that look to be in other units, and keeps such a site from gaining weight.
//!
//! Weights follow from the sites' [`Scales`] and the row alone. docs/units.md has the method.

mod doubt;
mod scale;
mod scales;
mod standing;
mod tally;

use std::collections::BTreeMap;

use confero_table::Table;

use crate::{
    Answers, Findings, FusionError, FusionSettings, Predictions, Profile, Reply, fuse::fuse_under, shortlist::Heard,
};
pub use doubt::Doubt;
use doubt::{Entry, outliers};
pub(crate) use scale::LEAST_FACTOR;
use scale::{Pair, Scale};
pub use scales::{Jump, Scales};
pub(crate) use standing::Standing;
pub use tally::Tally;
use tally::{UsualRange, tally_answers};

/// One site, as the check takes it.
#[derive(Debug, Clone, Copy)]
pub struct SiteScales<'a> {
    pub name: &'a str,
    pub scales: &'a Scales,
    /// Whether the operator has said that its units are right.
    pub is_accepted: bool,
}

/// What the scales of some sites say about their units. The default knows no site, and doubts none.
#[derive(Debug, Clone, Default)]
pub struct UnitCheck {
    /// Ascending by name.
    sites: Vec<CheckedSite>,
    doubts: Vec<Doubt>,
    usual_ranges: Vec<UsualRange>,
}

#[derive(Debug, Clone)]
struct CheckedSite {
    name: String,
    is_accepted: bool,
    standing: Standing,
}

impl CheckedSite {
    fn is_known_to_differ(&self) -> bool {
        self.is_accepted || self.standing.is_doubted()
    }
}

impl UnitCheck {
    /// Give it every site of a federation, also those that may not answer. Their order changes nothing.
    pub fn new<'a>(sites: impl IntoIterator<Item = SiteScales<'a>>) -> Self {
        let mut sites: Vec<SiteScales<'_>> = sites.into_iter().collect();
        sites.sort_by_key(|site| site.name);
        let checked = sites.iter().map(|site| CheckedSite {
            name: site.name.to_owned(),
            is_accepted: site.is_accepted,
            standing: Standing::default(),
        });
        let mut check = Self { sites: checked.collect(), ..Self::default() };
        check.compare_targets(&sites);
        let columns = sites.iter().rev().flat_map(|site| &site.scales.columns);
        let names: BTreeMap<&String, &String> = columns.map(|(key, column)| (key, &column.name)).collect();
        for (key, name) in names {
            check.compare_column(&sites, key, name);
        }
        check
    }

    /// As [`Self::new`], with the names of the `accepted` sites.
    pub fn of_profiles<'a>(profiles: impl IntoIterator<Item = &'a Profile>, accepted: &[String]) -> Self {
        let scales: Vec<_> = profiles.into_iter().map(|profile| (&profile.name, Scales::of(profile))).collect();
        Self::new(scales.iter().map(|(name, scales)| SiteScales { name, scales, is_accepted: accepted.contains(name) }))
    }

    /// Those of targets come first.
    pub fn doubts(&self) -> &[Doubt] {
        &self.doubts
    }

    /// As [`fuse`](crate::fuse), but a doubted site counts only for the rows that are shown to be its own.
    pub fn fuse(
        &self,
        replies: &[Reply<'_>],
        queries: &Table,
        settings: &FusionSettings,
    ) -> Result<Predictions, FusionError> {
        fuse_under(self, replies, queries, settings)
    }

    pub(crate) fn standing(&self, site: &str) -> Option<&Standing> {
        self.site(site).map(|site| &site.standing)
    }

    /// `answers` are sound, and belong to the sites named.
    pub(crate) fn findings(&self, answers: &[(&str, &Answers)], heard: &Heard, queries: &Table) -> Findings {
        let is_compared = |name| self.site(name).is_some_and(|site| !site.is_known_to_differ());
        let compared: Vec<_> = answers.iter().copied().filter(|(name, _)| is_compared(name)).collect();
        Findings {
            doubts: self.doubts.clone(),
            column_tallies: self.usual_ranges.iter().filter_map(|range| range.tally(queries)).collect(),
            site_tallies: tally_answers(&compared, heard, queries.rows()),
            ..Findings::default()
        }
    }

    fn site(&self, name: &str) -> Option<&CheckedSite> {
        self.sites.binary_search_by_key(&name, |site| &site.name).ok().map(|position| &self.sites[position])
    }

    fn compare_targets(&mut self, sites: &[SiteScales<'_>]) {
        let entries = entries(sites, |scales| Some(scales.target).filter(|target| !target.is_constant()));
        let outliers = outliers(&entries, Pair::differs_as_targets);
        let is_outvoted = |site| outliers.iter().any(|outlier| outlier.entry.site == site && !outlier.is_undecided);
        let remaining: Vec<Entry> = entries.into_iter().filter(|entry| !is_outvoted(entry.site)).collect();
        if remaining.is_empty() {
            return;
        }
        let typical = Scale::typical(remaining.iter().map(|entry| entry.scale));
        for outlier in &outliers {
            let site = outlier.entry.site;
            let rivals = outlier.rivals.iter().map(|rival| (rival.site, sites[rival.site].scales));
            self.sites[site].standing.doubt_target(sites[site].scales, rivals, typical);
            self.record(site, outlier.doubt(sites[site].name, None));
        }
        // Smaller values have smaller errors, which must earn no weight even where they raise no doubt.
        for Entry { site, scale, .. } in remaining.into_iter().filter(|entry| !entry.is_accepted) {
            let factor = (typical.size() / scale.size()).min(typical.spread / scale.spread);
            if factor >= LEAST_FACTOR {
                self.sites[site].standing.enlarge_errors(factor);
            }
        }
    }

    fn compare_column(&mut self, sites: &[SiteScales<'_>], key: &str, name: &str) {
        let measured = entries(sites, |scales| scales.measured(key));
        let mut scales = entries(sites, |scales| Some(scales.columns.get(key)?.scale));
        for outlier in outliers(&measured, Pair::differs_as_columns) {
            let Entry { site, scale, .. } = outlier.entry;
            if Pair::new(scale, outlier.rivals_scale()).is_conversion() {
                let rivals = outlier.rivals.iter().map(|rival| (rival.site, rival.scale));
                self.sites[site].standing.doubt_column(key, scale, rivals);
                self.record(site, outlier.doubt(sites[site].name, Some(name)));
                scales.retain(|entry| entry.site != site || outlier.is_undecided);
            }
        }
        // Queries that no telling site has seen the like of may be usual at a site that does not tell.
        let do_all_tell = sites.iter().all(|site| !site.scales.columns.is_empty());
        if do_all_tell && !measured.is_empty() {
            let scales: Vec<Scale> = scales.iter().map(|entry| entry.scale).collect();
            self.usual_ranges.push(UsualRange::new(name, &scales));
        }
    }

    fn record(&mut self, site: usize, doubt: Doubt) {
        if !doubt.is_undecided {
            self.sites[site].standing.outvote();
        }
        self.doubts.push(doubt);
    }
}

/// Of the sites that have the quantity.
fn entries(sites: &[SiteScales<'_>], quantity: impl Fn(&Scales) -> Option<Scale>) -> Vec<Entry> {
    let entry = |(position, site): (usize, &SiteScales<'_>)| {
        Some(Entry { site: position, scale: quantity(site.scales)?, is_accepted: site.is_accepted })
    };
    sites.iter().enumerate().filter_map(entry).collect()
}
