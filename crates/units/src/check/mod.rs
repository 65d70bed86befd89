//! Comparing the scales of all sites.

mod meanings;

use std::collections::BTreeMap;

use confero_answers::Profile;
use confero_table::Table;

use crate::{
    Cause, ComparedSite, Doubt, LEAST_FACTOR, Scales, Standing, Tally,
    codes::CodedColumn,
    majority::{Entry, outliers},
    scale::{Pair, Scale},
    tally::{UsualRange, tally_answers},
};

/// One site, as the check takes it.
#[derive(Debug, Clone, Copy)]
pub struct SiteScales<'a> {
    pub name: &'a str,
    pub scales: &'a Scales,
    /// Whether the operator has said that its units are right.
    pub is_accepted: bool,
}

/// What the scales of some sites say about their units and codes. The default knows no site, and doubts none.
#[derive(Debug, Clone, Default)]
pub struct UnitCheck {
    /// Ascending by name.
    sites: Vec<CheckedSite>,
    doubts: Vec<Doubt>,
    usual_ranges: Vec<UsualRange>,
    coded_columns: Vec<CodedColumn>,
}

#[derive(Debug, Clone)]
struct CheckedSite {
    name: String,
    is_accepted: bool,
    standing: Standing,
}

impl CheckedSite {
    fn is_known_to_differ(&self) -> bool {
        self.is_accepted || self.standing.is_doubted() || self.standing.is_barred()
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
        check.compare_meanings(&sites);
        check.doubts.sort_by_key(|doubt| doubt.column.is_some());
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

    /// The names of the accepted sites.
    pub fn accepted(&self) -> Vec<String> {
        self.sites.iter().filter(|site| site.is_accepted).map(|site| site.name.clone()).collect()
    }

    pub fn standing(&self, site: &str) -> Option<&Standing> {
        self.site(site).map(|site| &site.standing)
    }

    /// Why a site counts for no row, if it does not.
    pub fn reason_to_hold(&self, site: &str) -> Option<String> {
        self.standing(site).filter(|standing| standing.is_held())?;
        let bars = |doubt: &&Doubt| doubt.site == site && (doubt.column.is_none() || doubt.cause == Cause::Reversed);
        self.doubts.iter().find(bars).map(Doubt::reason)
    }

    /// Per column of numbers: the cells beyond the usual values of every site.
    pub fn column_tallies(&self, queries: &Table) -> Vec<Tally> {
        self.usual_ranges.iter().filter_map(|range| range.tally(queries)).collect()
    }

    /// Per site that is not known to differ: its means, against those of the other sites that know the same rows.
    pub fn site_tallies(&self, mut sites: Vec<ComparedSite<'_>>) -> Vec<Tally> {
        sites.retain(|compared| self.site(compared.name).is_some_and(|site| !site.is_known_to_differ()));
        tally_answers(&sites)
    }

    fn site(&self, name: &str) -> Option<&CheckedSite> {
        self.sites.binary_search_by_key(&name, |site| &site.name).ok().map(|position| &self.sites[position])
    }

    fn compare_targets(&mut self, sites: &[SiteScales<'_>]) {
        let entries = entries(sites, |scales| Some(scales.target).filter(|target| !target.is_constant()));
        let are_durations = sites.iter().any(|site| site.scales.is_duration);
        let differs = if are_durations { Pair::differs_as_durations } else { Pair::differs_as_targets };
        let outliers = outliers(&entries, |&a, &b| differs(Pair::new(a, b)));
        let is_outvoted = |site| outliers.iter().any(|outlier| outlier.entry.site == site && !outlier.is_undecided);
        let remaining: Vec<Entry<Scale>> = entries.into_iter().filter(|entry| !is_outvoted(entry.site)).collect();
        if remaining.is_empty() {
            return;
        }
        let typical = Scale::typical(remaining.iter().map(|entry| entry.value));
        for outlier in &outliers {
            let site = outlier.entry.site;
            let rivals = outlier.rivals.iter().map(|rival| (rival.site, sites[rival.site].scales));
            self.sites[site].standing.doubt_target(sites[site].scales, rivals, typical);
            self.record(site, outlier.doubt_of_unit(sites[site].name, None));
        }
        // Smaller values have smaller errors, which must earn no weight even where they raise no doubt.
        for Entry { site, value: scale, .. } in remaining.into_iter().filter(|entry| !entry.is_accepted) {
            let factor = (typical.size() / scale.size()).min(typical.sd / scale.sd);
            if factor >= LEAST_FACTOR {
                self.sites[site].standing.enlarge_errors(factor);
            }
        }
    }

    fn compare_column(&mut self, sites: &[SiteScales<'_>], key: &str, name: &str) {
        let measured = entries(sites, |scales| scales.measured(key));
        let mut scales = entries(sites, |scales| Some(scales.columns.get(key)?.scale));
        for outlier in outliers(&measured, |&a, &b| Pair::new(a, b).differs_as_columns()) {
            let Entry { site, value: scale, .. } = outlier.entry;
            if Pair::new(scale, outlier.rivals_scale()).is_conversion() {
                let rivals = outlier.rivals.iter().map(|rival| (rival.site, rival.value));
                self.sites[site].standing.doubt_column(key, scale, rivals);
                self.record(site, outlier.doubt_of_unit(sites[site].name, Some(name)));
                scales.retain(|entry| entry.site != site || outlier.is_undecided);
            }
        }
        // Queries that no telling site has seen the like of may be usual at a site that does not tell.
        let do_all_tell = sites.iter().all(|site| !site.scales.columns.is_empty());
        if do_all_tell && scales.iter().any(|entry| !entry.value.is_constant()) {
            let scales: Vec<Scale> = scales.iter().map(|entry| entry.value).collect();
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
fn entries<'a, T>(sites: &[SiteScales<'a>], quantity: impl Fn(&'a Scales) -> Option<T>) -> Vec<Entry<T>> {
    let entry = |(position, site): (usize, &SiteScales<'a>)| {
        Some(Entry { site: position, value: quantity(site.scales)?, is_accepted: site.is_accepted })
    };
    sites.iter().enumerate().filter_map(entry).collect()
}
