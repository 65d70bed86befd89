//! A model that is a formula, and can be made to misbehave.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering::SeqCst},
    mpsc::{self, Receiver, Sender},
};

use confero_answers::{Abstention, Answerer, Answers, FarOut, Profile, Query};
use confero_error_model::{HeldOutErrors, Residuals};
use confero_table::{Column, Feature, Kind, Table};
use confero_task::{NumberSummary, TargetSummary};

use super::rig::PATIENCE;

type Twist = dyn Fn(&Table, &mut Answers) + Send + Sync;

/// Answers `a + offset`, or `offset` where `a` is empty. Calls `a` far out above 100.
#[derive(Clone)]
pub struct Mock {
    pub profile: Profile,
    offset: f64,
    twists: Vec<Arc<Twist>>,
}

impl Mock {
    pub fn new(offset: f64) -> Self {
        let profile = Profile {
            name: "mock".into(),
            hash: format!("offset-{offset}"),
            protection: confero_answers::Protection::Exact,
            source: None,
            dictionary: None,
            trends: Vec::new(),
            columns: vec![Feature { name: "a".into(), kind: Kind::Number }],
            scales: Vec::new(),
            target: "y".into(),
            rows: 100,
            summary: TargetSummary::Regression(NumberSummary { mean: 0.0, sd: 1.0, bounds: Default::default() }),
            mean_uncertainty: Some(1.0),
            errors: HeldOutErrors { mean_squared: 1.0, residuals: residuals(1.0), distribution: None },
        };
        Self { profile, offset, twists: Vec::new() }
    }

    /// Runs `twist` on every query and its answers, after any earlier one.
    pub fn with(mut self, twist: impl Fn(&Table, &mut Answers) + Send + Sync + 'static) -> Self {
        self.twists.push(Arc::new(twist));
        self
    }

    /// Answers no query until the gate is dropped.
    pub fn gated(self) -> (Self, Gate) {
        self.gated_at(1)
    }

    /// The same from its `first` query on, counted from 1.
    pub fn gated_at(self, first: usize) -> (Self, Gate) {
        let ((entered, on_enter), (_hold, released)) = (mpsc::channel(), mpsc::channel::<()>());
        let (released, calls) = (Mutex::new(released), AtomicUsize::new(1));
        let wait = move |_: &Table, _: &mut Answers| {
            if calls.fetch_add(1, SeqCst) >= first {
                let _ = entered.send(());
                let _ = released.lock().unwrap().recv();
            }
        };
        (self.with(wait), Gate { on_enter, _hold })
    }
}

pub struct Gate {
    on_enter: Receiver<()>,
    _hold: Sender<()>,
}

impl Gate {
    pub fn wait_for_query(&self) {
        self.on_enter.recv_timeout(PATIENCE).unwrap();
    }
}

impl Answerer for Mock {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn answer(&self, query: Query<'_>) -> Result<Answers, Abstention> {
        let a = query.rows.get("a").ok_or(Abstention::MissingColumns(vec!["a".into()]))?.numbers();
        let far = (0..).zip(&*a).filter(|(_, a)| **a > 100.0).map(|(row, _)| row).collect();
        let mut answers = Answers {
            mean: a.iter().map(|a| if a.is_nan() { self.offset } else { a + self.offset }).collect(),
            uncertainty: Some(vec![1.0; a.len()]),
            log_density: Some(vec![-1.0; a.len()]),
            familiar: Some(vec![true; a.len()]),
            far_out: Some(vec![FarOut { column: "a".into(), rows: far }]),
            unseen: None,
            error_scales: None,
        };
        self.twists.iter().for_each(|twist| twist(query.rows, &mut answers));
        Ok(answers)
    }
}

/// Of 19 held-out rows, whose errors are 1 to 19 divided by `divisor`.
pub fn residuals(divisor: f64) -> Residuals {
    Residuals { count: 19, offset: 0.0, scores: (1..=19).map(|rank| f64::from(rank) / divisor).collect() }
}

/// A table whose one column `a` counts from 0.
pub fn counting(rows: u32) -> Table {
    Table::new([("a", Column::Numbers((0..rows).map(f64::from).collect()))]).unwrap()
}

/// How many queries a mock has worked on.
pub struct Tally(Arc<AtomicUsize>);

impl Tally {
    pub fn get(&self) -> usize {
        self.0.load(SeqCst)
    }
}

pub fn tallied(offset: f64) -> (Mock, Tally) {
    let calls = Arc::new(AtomicUsize::new(0));
    let tally = Tally(Arc::clone(&calls));
    (Mock::new(offset).with(move |_, _| _ = calls.fetch_add(1, SeqCst)), tally)
}
