//! Learning again without some rows, so that those can judge the member's own model and the learned one.
//!
//! A draft's networks and trees were trained in folds already, so each fold only needs its smooth fits and its mix anew.

use confero_answers::{Answerer, Query};
use confero_model::{Draft, Lineage, Model, ModelError, Student, Training, unwatched};
use confero_net::Key;
use confero_split::{Fold, Split};
use confero_table::{Structure, Table};
use confero_task::{FEWEST_ROWS, TargetSummary};

use crate::verdict::Judged;

const FOLDS: usize = 4;
/// Folds are used until this many rows have been held out, and always at least two.
const ENOUGH_ROWS: usize = 400;
const FEWEST_EVENTS: u64 = 5;
/// Apart from the streams of a model's own seed.
const SPLIT_STREAM: u64 = 100;

/// A constant has no errors to compare. With next to no events, a model that never expects one would seem the best.
pub(crate) fn varies_enough(target: &TargetSummary) -> bool {
    target.sd() > 0.0 && target.events().is_none_or(|events| events >= FEWEST_EVENTS)
}

pub(crate) struct Judge<'a> {
    pub training: Training<'a>,
    pub draft: &'a Draft<'a>,
    pub student: &'a Student,
    pub lineage: &'a Lineage,
}

pub(crate) struct JudgedFold {
    pub rows: Fold,
    /// Among the draft's folds. With `None` it is trained from the start.
    position: Option<usize>,
}

impl Judge<'_> {
    /// Those that leave enough to train on. `rows` are the member's that have a target.
    pub(crate) fn folds(&self, rows: &[usize], structure: &Structure) -> Vec<JudgedFold> {
        if rows.len() - rows.len().div_ceil(FOLDS) < FEWEST_ROWS {
            return Vec::new();
        }
        let own = self.draft.folds().enumerate();
        let mut folds: Vec<_> = own.map(|(at, fold)| JudgedFold { rows: fold.clone(), position: Some(at) }).collect();
        // A recipe with one network has no other fold by which to choose the mix.
        if folds.len() < 2 {
            let kept: Vec<usize> = rows.iter().copied().filter(|&row| self.draft.has_target(row)).collect();
            let split =
                Split::new(&kept, structure, &mut Key::new(self.training.settings.seed).child(SPLIT_STREAM).rng());
            folds = split.folds(FOLDS, usize::MAX).map(|rows| JudgedFold { rows, position: None }).collect();
        }
        folds.retain(|fold| structure.can_split(&fold.rows.fit));
        folds.truncate((FOLDS * ENOUGH_ROWS).div_ceil(rows.len()).max(2));
        folds
    }

    pub(crate) fn judge(&self, JudgedFold { rows: fold, position }: &JudgedFold) -> Result<Judged, ModelError> {
        let Self { training, student, .. } = *self;
        let rows = held_out_rows(training, fold)?;
        let judged = |draft: Draft<'_>| {
            Ok(Judged {
                rows: fold.held_out.clone(),
                alone: means(&draft.alone()?, &rows),
                learned: means(&draft.taught(student, self.lineage.clone(), None)?, &rows),
                teachers: student.teachers_answers(&rows, &(0..rows.rows()).collect::<Vec<_>>()),
            })
        };
        if let Some(position) = position {
            return judged(self.draft.of_fold(*position));
        }
        let table = &training.table.take(fold.fit.iter().copied());
        let training = Training { table, validation: None, progress: &unwatched, ..training };
        judged(Draft::among(training, &self.draft.outcome().labels)?)
    }
}

/// Teachers may have seen the very times that are held out, and will not have seen the member's future. So all rows are
/// dated to the last time that the fold fits on.
fn held_out_rows(training: Training<'_>, fold: &Fold) -> Result<Table, ModelError> {
    let rows = training.table.take(fold.held_out.iter().copied());
    let times = training.framing.structure(training.table, training.target)?.times;
    let Some((name, times)) = training.framing.time().zip(times) else { return Ok(rows) };
    let last = fold.fit.iter().copied().max_by(|&a, &b| times[a].total_cmp(&times[b])).expect("a fold fits on rows");
    let mut dated = rows.without(&[name])?;
    dated.push(name, training.table.take(std::iter::repeat_n(last, rows.rows())).column(name)?.clone())?;
    Ok(dated)
}

fn means(model: &Model, rows: &Table) -> Vec<f64> {
    model.answer(Query { rows, uncompared: &[] }).expect("the rows have the model's own columns").mean
}

/// `None` if there are no folds.
pub(crate) fn joined(folds: Vec<Judged>) -> Option<Judged> {
    folds.into_iter().reduce(|mut all, fold| {
        all.rows.extend(fold.rows);
        all.alone.extend(fold.alone);
        all.learned.extend(fold.learned);
        all.teachers.iter_mut().zip(fold.teachers).for_each(|(all, more)| all.extend(more));
        all
    })
}
