//! Training and learning again without some rows, so that those can judge both.

use confero_answers::{Answerer, Query};
use confero_model::{Draft, Lineage, Model, ModelError, Student, Training};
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

/// The folds to judge by: those that leave enough to train on.
pub(crate) fn folds(rows: &[usize], structure: &Structure, seed: u64) -> Vec<Fold> {
    if rows.len() - rows.len().div_ceil(FOLDS) < FEWEST_ROWS {
        return Vec::new();
    }
    let split = Split::new(rows, structure, &mut Key::new(seed).child(SPLIT_STREAM).rng());
    let usable = split.folds(FOLDS, usize::MAX).filter(|fold| structure.can_split(&fold.fit));
    usable.take((FOLDS * ENOUGH_ROWS).div_ceil(rows.len()).max(2)).collect()
}

/// Makes every choice anew on the fold's rows to fit on.
pub(crate) fn judge(
    training: Training<'_>,
    labels: &[String],
    fold: &Fold,
    student: &Student,
    lineage: &Lineage,
) -> Result<Judged, ModelError> {
    let table = training.table.take(fold.fit.iter().copied());
    let draft = Draft::among(Training { table: &table, validation: None, ..training }, labels)?;
    let rows = held_out_rows(training, fold)?;
    Ok(Judged {
        rows: fold.held_out.clone(),
        alone: means(&draft.alone()?, &rows),
        learned: means(&draft.taught(student, lineage.clone(), None)?, &rows),
        teachers: student.teachers_answers(&rows, &(0..rows.rows()).collect::<Vec<_>>()),
    })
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
