//! An audit, from a table and its model to the outcome of every attack.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use confero_answers::{Answers, FEWEST_PERSONS, Profile, Protection, Query};
use confero_model::{Model, OnProgress};
use confero_table::Table;
use rand::{SeedableRng, rngs::ChaCha8Rng};

use crate::{
    AuditError, Outcome, Source,
    attacker::{ADDITIONS, Attacker, HALVES},
    observation::Shadows,
    own_table::own_table,
    pool::Pool,
};

/// A half must have twice the fewest persons that anything may rest on.
const PERSONS_PER_FEWEST: usize = 4;

/// It can be had as JSON, as text and as a page. It holds no row.
#[derive(Debug, Clone)]
pub struct Audit {
    pub(crate) site: String,
    pub(crate) protection: Protection,
    /// What the model's shared part tells. A learned model has none.
    pub(crate) told: Option<(Profile, Answers)>,
    pub(crate) columns: Vec<String>,
    pub(crate) persons: usize,
    pub(crate) rows: usize,
    /// Fewer than `persons` for a large table.
    pub(crate) audited_persons: usize,
    pub(crate) shadows: usize,
    pub outcomes: Vec<Outcome>,
}

impl Audit {
    pub fn passed(&self) -> bool {
        self.outcomes.iter().all(|outcome| outcome.passed)
    }
}

/// Works on rayon's current pool. The outcome does not depend on the number of threads.
pub fn audit(table: &Table, model: &Model, progress: OnProgress<'_>) -> Result<Audit, AuditError> {
    let shared = model.lineage().is_none().then(|| model.shared()).transpose()?;
    let of_queries = model.lineage().and_then(|lineage| lineage.sent.as_ref()?.guarantee).map(Protection::Differential);
    let protection = shared.as_ref().map_or(of_queries.unwrap_or_default(), |shared| shared.profile().protection);
    let site = &own_table(table, model, &|_| progress(0.0))?;
    let rng = &mut ChaCha8Rng::seed_from_u64(model.settings().seed);
    let mut pool = Pool::of(site, rng)?;
    let (persons, rows) = (pool.persons.len(), pool.persons.iter().map(Vec::len).sum());
    let needed = PERSONS_PER_FEWEST * protection.fewest_persons().unwrap_or(FEWEST_PERSONS);
    if persons < needed {
        return Err(AuditError::TooFewPersons { found: persons, needed });
    }
    pool.limit_rows(needed.max(2 * ADDITIONS));

    let done = AtomicUsize::new(0);
    let tell = |_| progress(done.load(Relaxed) as f64 / (HALVES + ADDITIONS) as f64);
    let sources = shared.iter().map(|_| Source::Answers).chain([Source::Queries]).collect();
    let shadows = Shadows { site, settings: model.settings(), protection, sources, progress: &tell };
    let attacker = Attacker { shadows, done: &done };
    let mut outcomes = attacker.seek_members(&pool, rng)?;
    outcomes.extend(attacker.recover_added(&pool)?);
    outcomes.sort_by_key(|outcome| outcome.source == Source::Queries);

    let features = site.framing.features(&site.table, &site.target)?;
    let answers = |shared: confero_answers::Shared| {
        let answers = shared.answer(Query { rows: &features.take(0..1), uncompared: &[] });
        (shared.profile().clone(), answers.unwrap_or_default())
    };
    Ok(Audit {
        site: site.name.clone(),
        protection,
        told: shared.map(answers),
        columns: features.columns().map(|(name, _)| name.to_owned()).collect(),
        persons,
        rows,
        audited_persons: pool.persons.len(),
        shadows: done.into_inner(),
        outcomes,
    })
}
