//! Training the shadow models that each attack needs, and attacking them.

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use confero_model::ModelError;
use confero_table::Table;
use nalgebra::DMatrix;
use rand::{Rng, seq::index};
use rayon::prelude::*;

use crate::{
    Attack, AuditError, Outcome, Source,
    membership::{Attempts, found, outscored},
    observation::{Observation, Shadows, Signals, moments, nearness, of_answers, of_profile, stacked},
    points::Encoding,
    pool::Pool,
    recovery::recover,
};

/// Shadows on random halves of the persons, and shadows with one person added.
pub(crate) const HALVES: usize = 24;
pub(crate) const ADDITIONS: usize = 42;
/// Membership is tried for so many persons at most, by so many rows of each.
const MOST_SOUGHT: usize = 600;
const ROWS_PER_PERSON: usize = 4;
/// One in so many of them is made unusual, but at least so many.
const UNUSUAL_ONE_IN: usize = 10;
const FEWEST_UNUSUAL: usize = 5;
/// The rows that each shadow with an added person is asked about.
const PROBES: usize = 150;

pub(crate) struct Attacker<'a> {
    pub shadows: Shadows<'a>,
    /// How many shadows have been trained.
    pub done: &'a AtomicUsize,
}

/// One shadow's signals from each source, unless it sends nothing there.
struct Seen {
    answers: Option<Signals>,
    queries: Option<Signals>,
}

impl Attacker<'_> {
    /// The attacker knows the population and the method, and not the seed.
    pub fn seek_members(&self, pool: &Pool, rng: &mut impl Rng) -> Result<Vec<Outcome>, AuditError> {
        let site = self.shadows.site;
        let sought = pool.persons.len().min(MOST_SOUGHT);
        let unusual = (sought / UNUSUAL_ONE_IN).max(FEWEST_UNUSUAL);
        let pool = pool.with_unusual(unusual, site, rng)?;
        let rows_of = |person: usize| pool.persons[person].iter().take(ROWS_PER_PERSON).map(move |&row| (row, person));
        let (rows, person_of): (Vec<usize>, Vec<usize>) = (0..sought).flat_map(rows_of).unzip();
        let asked = site.framing.features(&pool.table, &site.target)?.take(rows);
        let encoding = Encoding::of(&asked);
        let points = encoding.points(&asked);

        let mut draw_half =
            |_| (index::sample(rng, pool.persons.len(), pool.persons.len() / 2).into_vec(), rng.next_u64());
        let halves: Vec<(Vec<usize>, u64)> = (0..HALVES).map(&mut draw_half).collect();
        let see = |(persons, seed): &(Vec<usize>, u64)| {
            let Observation { told, queries } =
                self.observe(&pool.table.take(pool.rows_of(persons.clone())), *seed, &asked)?;
            Ok(Seen {
                answers: told.map(|(profile, answers)| of_answers(&profile, &answers)),
                queries: queries.map(|queries| nearness(&encoding.points(&queries), &points)),
            })
        };
        let seen: Vec<Seen> = halves.par_iter().with_max_len(1).map(see).collect::<Result<_, ModelError>>()?;

        let is_inside = DMatrix::from_fn(HALVES, sought, |shadow, person| halves[shadow].0.contains(&person));
        let mut outcomes = Vec::new();
        for (source, runs, signals) in self.by_source(&seen)? {
            let attempts = Attempts::new(&signals, &person_of, &is_inside.select_rows(&runs));
            outcomes.extend([
                Attack::Membership.judge(source, attempts.measure(outscored, unusual..sought)),
                Attack::Found.judge(source, attempts.measure(found, unusual..sought)),
                Attack::Unusual.judge(source, attempts.measure(outscored, 0..unusual)),
            ]);
        }
        Ok(outcomes)
    }

    /// One half of the persons is known to the attacker, and the other supplies the candidates. The seed is the
    /// model's.
    pub fn recover_added(&self, pool: &Pool) -> Result<Vec<Outcome>, AuditError> {
        let site = self.shadows.site;
        let half = pool.persons.len() / 2;
        let known = pool.rows_of(0..half);
        let candidates = &pool.persons[half..pool.persons.len().min(half + ADDITIONS)];
        let features = site.framing.features(&pool.table, &site.target)?;
        let probes = features.take(pool.persons.iter().take(PROBES).map(|rows| rows[0]));
        let encoding = Encoding::of(&features);

        let observe = |added: &Vec<usize>| {
            let table = pool.table.take([&known[..], added].concat());
            let Observation { told, queries } = self.observe(&table, self.shadows.settings.seed, &probes)?;
            let told = told.map(|(profile, answers)| (of_profile(&profile), of_answers(&profile, &answers)));
            Ok((told, queries.map(|queries| moments(&encoding.points(&queries)))))
        };
        let observed: Vec<_> = candidates.par_iter().with_max_len(1).map(observe).collect::<Result<_, ModelError>>()?;
        let paths: BTreeSet<String> =
            observed.iter().flat_map(|(told, _)| told).flat_map(|(profile, _)| profile.keys().cloned()).collect();
        let mut seen = Vec::new();
        for (told, queries) in observed {
            let answers = told.map(|(profile, mut signals)| {
                let numbers = paths.iter().map(|path| profile.get(path).copied().unwrap_or(f64::NAN));
                signals.insert("profile".to_owned(), numbers.collect());
                signals
            });
            seen.push(Seen { answers, queries });
        }

        let mut with_target = features.clone();
        with_target.push(&site.target, pool.table.column(&site.target)?.clone())?;
        let of_cells = Encoding::of(&with_target);
        let cells: Vec<_> =
            candidates.iter().map(|rows| of_cells.points(&with_target.take(rows.clone())).row_mean()).collect();
        let mut outcomes = Vec::new();
        for (source, runs, signals) in self.by_source(&seen)? {
            let recovered = recover(&signals, &DMatrix::from_rows(&cells).select_rows(&runs));
            outcomes.extend(recovered.map(|(measured, axis)| Outcome {
                column: Some(of_cells.column_of(axis).to_owned()),
                ..Attack::Added.judge(source, measured)
            }));
        }
        Ok(outcomes)
    }

    fn observe(&self, table: &Table, seed: u64, asked: &Table) -> Result<Observation, ModelError> {
        let observation = self.shadows.observe(table, seed, asked)?;
        self.done.fetch_add(1, Relaxed);
        (self.shadows.progress)(1.0).continue_value().ok_or(ModelError::Stopped)?;
        Ok(observation)
    }

    /// For each source that leaves the site: the runs that sent something, and their `[those runs, values]` signals.
    fn by_source(&self, seen: &[Seen]) -> Result<Vec<Stacks>, AuditError> {
        let mut sources = Vec::new();
        for &source in &self.shadows.sources {
            let sent = seen.iter().enumerate().filter_map(|(run, seen)| match source {
                Source::Answers => Some((run, seen.answers.as_ref()?)),
                Source::Queries => Some((run, seen.queries.as_ref()?)),
            });
            let (runs, signals): (Vec<usize>, Vec<&Signals>) = sent.unzip();
            if 2 * runs.len() >= seen.len() {
                sources.push((source, runs, stacked(&signals)));
            } else if source == self.shadows.sources[0] {
                // The verdict would rest on nothing. A table that cannot make queries may still answer.
                return Err(AuditError::NoShadows);
            }
        }
        Ok(sources)
    }
}

type Stacks = (Source, Vec<usize>, Vec<DMatrix<f64>>);
