//! An evaluation, from a table to its verdict.

use confero_diagnostics::{examine_sites, notice_target};
use confero_fusion::FusionOptions;
use confero_model::{OnProgress, TrainOptions};
use confero_notice::{Notice, Remedy};
use confero_table::Table;
use confero_task::TargetKind;
use confero_trial::{MOST_SITES, Partition, SEEDS, Scenario, SitesFrom, TrialError, model_name, skipped_note, within};

use crate::{
    approach::Approach,
    error::EvaluateError,
    measurements::Measurements,
    options::{EvaluateOptions, Sites},
    outlier::Outlier,
    run::run,
    scope::{Scope, SiteSize},
    setup::Setup,
    units,
    verdict::Verdict,
};

const DEFAULT_SEEDS: u64 = 3;
/// Checked here too, so that a wrong one is refused before any training.
const BUDGETS: [u64; 2] = [confero_learn::FEWEST_QUERIES as u64, u32::MAX as u64];

/// It can be had as JSON, as text and as a page.
#[derive(Debug, Clone)]
pub struct Evaluation {
    pub(crate) measured: Measurements,
    pub(crate) verdict: Verdict,
    pub warnings: Vec<Notice>,
}

/// Works on rayon's current pool, and tells `progress` the share that is done. The outcome does not depend on the
/// number of threads.
pub fn evaluate(
    table: &Table,
    options: &EvaluateOptions,
    progress: OnProgress<'_>,
) -> Result<Evaluation, EvaluateError> {
    let seeds = within("the number of seeds", options.seeds.unwrap_or(DEFAULT_SEEDS), SEEDS)?;
    let level = FusionOptions { level: options.level, ..FusionOptions::default() }.check()?.level();
    let budget = options.budget.map(|rows| within("the budget", rows, BUDGETS)).transpose()?.map(|rows| rows as usize);
    let settings = options.training.check()?;
    let first_seed = settings.seed;
    let mut warnings = Vec::new();
    let (ref scenario, table_rows) = divided(table, options, first_seed, &mut warnings)?;
    let (sites, skipped) = scenario.sites(first_seed)?;
    warnings.extend(skipped_note(&skipped, &scenario.structure));
    let truths = &scenario.truths();

    let accepted = &match options.sites {
        Sites::Column(_) => units::accepted_models(&options.accept_units, &sites)?,
        // Clusters differ by design.
        Sites::Clusters(_) => (0..sites.len()).map(model_name).collect(),
    };

    let mut setups = Vec::new();
    for seed in (0..seeds).map(|offset| first_seed.wrapping_add(offset)) {
        let training = TrainOptions { seed: Some(seed), ..options.training };
        setups.push(Setup {
            scenario,
            truths,
            sites: scenario.sites(seed)?.0,
            training,
            protection: options.protection,
            dictionary: options.dictionary.as_deref(),
            level,
            budget,
            accepted,
        });
    }
    let outcomes = run(&setups, progress)?;

    let doubts = units::doubts(&outcomes, &sites);
    warnings.extend(doubts.iter().map(|doubt| Notice::new(doubt, Remedy::AcceptUnits)));
    for notice in outcomes.iter().flat_map(|outcome| &outcome.federation.warnings) {
        if !warnings.contains(notice) {
            warnings.push(notice.clone());
        }
    }
    let is_quantity = scenario.task().kind() == TargetKind::Quantity;
    if is_quantity {
        let errors = outcomes[0].tests.truths.misses(&outcomes[0].of(Approach::OWN_SITE).prediction);
        warnings.extend(notice_target(truths, &scenario.structure, &options.framing, &errors));
    }
    let outlier_among = |sites: &[_]| {
        is_quantity.then(|| Outlier::find(&truths.values, sites, &scenario.structure, &table_rows)).flatten()
    };
    let scope = Scope {
        outcome: truths.outcome.clone(),
        framing: scenario.framing.clone(),
        structure: scenario.structure.clone(),
        is_target_constant: truths.values.iter().all(|&target| target == truths.values[0]),
        outlier: outlier_among(&sites),
        site_outliers: sites.chunks(1).map(outlier_among).collect(),
        features: scenario.features().columns().map(|(name, _)| name.to_owned()).collect(),
        site_column: if let Sites::Column(name) = &options.sites { Some(name.clone()) } else { None },
        settings,
        protection: options.protection,
        doubts,
        table_rows,
        target: scenario.target.clone(),
        seeds: outcomes.len(),
        level,
        sites: sites.iter().map(|site| SiteSize { name: site.name.clone(), rows: site.rows() }).collect(),
        skipped: skipped.into_iter().map(|site| SiteSize { rows: site.rows.len(), name: site.name }).collect(),
    };
    let measured = Measurements::new(scope, &outcomes);
    Ok(Evaluation { verdict: Verdict::new(&measured), measured, warnings })
}

/// The scenario, and the rows of `table` that it keeps. Clusters are made once, so that every seed has the same sites.
fn divided(
    table: &Table,
    options: &EvaluateOptions,
    seed: u64,
    warnings: &mut Vec<Notice>,
) -> Result<(Scenario, Vec<usize>), TrialError> {
    let sites = match &options.sites {
        Sites::Column(name) => SitesFrom::Column(name),
        Sites::Clusters(count) => {
            let count = within("the number of clusters", *count, [2, MOST_SITES as u64])? as usize;
            SitesFrom::Drawn(Partition::Clusters { count, smallest_share: 0.0 })
        }
    };
    let site_column = sites.column(&options.target, &options.framing)?;
    let examined = examine_sites(table, &options.target, &options.framing, site_column)?;
    let (scenario, table_rows) = Scenario::new(&examined.table, &options.target, &examined.framing, sites, warnings)?;
    warnings.extend(examined.notes.into_iter().chain(examined.warnings));
    let sites = scenario.partition.assign(&scenario.features(), &scenario.structure, seed)?;
    Ok((Scenario { partition: Partition::Given(sites), ..scenario }, table_rows))
}
