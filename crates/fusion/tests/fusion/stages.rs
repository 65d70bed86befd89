//! Asking in two stages gives the bits that whole answers give.

use std::sync::atomic::{AtomicUsize, Ordering};

use confero_answers::{Abstention, Answerer, Answers, Profile, Query, Staged};
use confero_columns::ColumnScale;
use confero_error_model::{ErrorDistribution, ErrorScales};
use confero_fusion::{FusionOptions, Predictions, Reply, fuse, predict};
use confero_table::{Column, Table};
use confero_task::{Classes, TargetSummary};
use confero_units::UnitCheck;

use crate::site;

const SITES: u32 = 30;
/// More than one block.
const ROWS: usize = 600;

/// A site whose rows lie around `centre` in the one column.
struct Local {
    profile: Profile,
    centre: f64,
    /// How far from its centre it knows rows.
    reach: f64,
    /// What its means are multiplied by.
    unit: f64,
    is_staged: bool,
    tells_density: bool,
    estimated: AtomicUsize,
}

fn sites() -> Vec<Local> {
    let at = |position: u32| {
        let mut profile = site(&format!("site {position}"), 0.0, 1.0).profile;
        profile.rows += u64::from(position * 37 % 100);
        profile.errors.mean_squared = 0.1 + f64::from(position % 4) / 10.0;
        profile.errors.distribution = Some(ErrorDistribution::new(19, |level| [-level, 2.0 * level]));
        let (centre, estimated) = (f64::from(position), AtomicUsize::new(0));
        Local { profile, centre, reach: 2.0, unit: 1.0, is_staged: true, tells_density: true, estimated }
    };
    (0..SITES).map(at).collect()
}

fn each<T>(rows: &Table, of_cell: impl Fn(f64) -> T) -> Vec<T> {
    rows.get("x").unwrap().numbers().iter().copied().map(of_cell).collect()
}

impl Staged for Local {
    fn recognise(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        Ok(Answers {
            log_density: self.tells_density.then(|| each(query.rows, |x| -(x - self.centre).abs())),
            familiar: Some(each(query.rows, |x| (x - self.centre).abs() < self.reach)),
            ..Answers::default()
        })
    }

    fn estimate(&self, rows: &Table) -> Result<Answers, Abstention> {
        self.estimated.fetch_add(rows.rows(), Ordering::Relaxed);
        let wave = |x: f64| 0.5 + 0.4 * (x + self.centre).sin();
        let mean = match self.profile.summary.width() {
            1 => each(rows, |x| self.unit * (10.0 + wave(x))),
            2 => each(rows, |x| [wave(x), 1.0 - wave(x)]).concat(),
            _ => each(rows, |x| [wave(x), 0.95 - wave(x), 0.05]).concat(),
        };
        let scales = ErrorScales { below: each(rows, wave), above: each(rows, f64::sqrt), own_share: each(rows, wave) };
        let error_scales = self.profile.errors.distribution.as_ref().map(|_| scales);
        Ok(Answers { mean, uncertainty: Some(each(rows, wave)), error_scales, ..Answers::default() })
    }
}

impl Answerer for Local {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        let Answers { log_density, familiar, .. } = self.recognise(query)?;
        Ok(Answers { log_density, familiar, ..self.estimate(query.rows)? })
    }

    fn staged(&self) -> Option<&dyn Staged> {
        self.is_staged.then_some(self)
    }
}

/// Asserts that both ways agree. Returns the outcome, and how many sites estimated a row on average.
#[track_caller]
fn compare(sites: &[Local], options: FusionOptions) -> (Predictions, f64) {
    let cells = (0..ROWS).map(|row| f64::from(SITES) * row as f64 / ROWS as f64);
    let rows = Table::new([("x", Column::Numbers(cells.collect()))]).unwrap();
    let (query, settings) = (Query { rows: &rows, uncompared: &[] }, options.check().unwrap());
    let profiles = || sites.iter().map(|site| &site.profile);
    let units = UnitCheck::of_profiles(profiles(), &[]);

    let answerers: Vec<&dyn Answerer> = sites.iter().map(|site| site as _).collect();
    let predictions = predict(&answerers, query, &units, &settings).unwrap();
    let estimated: usize = sites.iter().map(|site| site.estimated.load(Ordering::Relaxed)).sum();
    let whole: Vec<_> = sites.iter().map(|site| site.answer(query)).collect();
    assert!(predictions == fuse(&Reply::uncapped(profiles(), &whole), &rows, &units, &settings).unwrap());
    (predictions, estimated as f64 / ROWS as f64)
}

#[test]
fn twelve_sites_estimate_a_row_unless_all_answers_are_read() {
    let (spared, estimates) = compare(&sites(), FusionOptions::default());
    assert!((12.0..12.1).contains(&estimates), "{estimates}");
    let (explained, estimates) = compare(&sites(), FusionOptions { explain: true, ..FusionOptions::default() });
    assert!(estimates == 30.0 && spared == Predictions { shares: Vec::new(), ..explained });
    assert_eq!(compare(&sites(), FusionOptions { rule: "mean".parse().ok(), ..FusionOptions::default() }).1, 30.0);
}

#[test]
fn sites_that_are_doubted_or_withhold_or_answer_whole_change_nothing() {
    let mut sites = sites();
    for (position, site) in sites.iter_mut().enumerate() {
        let size = if position == 20 { 20.0 } else { 2.0 };
        site.profile.scales = vec![ColumnScale { column: "x".into(), centre: size, sd: size / 4.0 }];
    }
    sites[3].tells_density = false;
    sites[7].is_staged = false;
    sites[9].profile.errors.distribution = None;
    // It knows every row, but its means are compared only where it is heard.
    (sites[12].reach, sites[12].unit) = (100.0, 7.0);
    let (predictions, estimates) = compare(&sites, FusionOptions::default());
    assert!(estimates < 15.0, "{estimates}");
    assert_eq!(predictions.findings.doubts[0].site, "site 20");
    let tally = |site: &str| predictions.findings.site_tallies.iter().find(|tally| tally.name == site).unwrap();
    assert!((100..400).contains(&tally("site 12").rows) && tally("site 12").above == tally("site 12").rows);
    assert!(tally("site 3").rows > 0 && tally("site 3").below == 0);
}

#[test]
fn a_site_whose_estimates_are_unsound_gives_up_its_place() {
    let mut sites = sites();
    sites[5].unit = f64::NAN;
    assert_eq!(compare(&sites, FusionOptions::default()).0.absent[0].site, "site 5");
}

#[test]
fn classifiers_are_spared_unless_one_lacks_a_class() {
    let classifiers = |first_has: usize| {
        let mut sites = sites();
        for (position, site) in sites.iter_mut().enumerate() {
            let count = if position == 0 { first_has } else { 3 };
            let names = ["a", "b", "c"].map(String::from)[..count].to_vec();
            site.profile.summary = TargetSummary::Classification(Classes {
                names,
                counts: [50, 5 + 9 * position as u64, 3][..count].to_vec(),
            });
            site.profile.errors.distribution = None;
        }
        sites
    };
    assert!(compare(&classifiers(3), FusionOptions::default()).1 < 12.1);
    assert_eq!(compare(&classifiers(2), FusionOptions::default()).1, 30.0);
}
