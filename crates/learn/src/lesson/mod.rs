//! What a member's student is to copy, for each loss.

mod logits;
mod numbers;
mod scores;

use confero_answers::RosterError;
use confero_model::Lesson;
use confero_task::{Classes, Horizons, Loss, Outcome, TargetSummary};

use crate::replies::Reply;

/// Also gives what the member will predict. It takes on its teachers' classes, and keeps to its own follow-up.
pub(crate) fn lesson(own: &TargetSummary, teachers: &[Reply]) -> Result<(Lesson, Outcome), RosterError> {
    let outcome = Outcome::from(own);
    Ok(match outcome.loss() {
        Loss::SquaredError => (numbers::lesson(teachers, own.sd()), outcome),
        Loss::Hazard { .. } => (scores::lesson(teachers, &Horizons::of(own.labels())), outcome),
        Loss::LogLoss { .. } => {
            let theirs = Outcome::of_sites(own.task(), teachers.iter().map(|teacher| &teacher.summary))?;
            let outcome = outcome.joined(&theirs)?;
            (logits::lesson(teachers, &Classes::of(&**own)), outcome)
        }
    })
}
