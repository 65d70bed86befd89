//! What a member's student is to copy, for each loss.

mod logits;
mod numbers;
mod scores;

use confero_answers::RosterError;
use confero_model::Lesson;
use confero_task::{Classes, Horizons, Loss, Outcome, TargetSummary};

use crate::replies::Reply;

/// Also gives what the member will predict. It takes on its teachers' classes, and their follow-up.
pub(crate) fn lesson(own: &TargetSummary, teachers: &[Reply]) -> Result<(Lesson, Outcome), RosterError> {
    let outcome = Outcome::from(own);
    Ok(match outcome.loss() {
        Loss::SquaredError => (numbers::lesson(teachers, own.sd()), outcome),
        Loss::Hazard { .. } => {
            let theirs = teachers.iter().flat_map(|teacher| Horizons::of(teacher.summary.labels()).times().to_vec());
            let horizons = Horizons::of(own.labels()).continued(theirs);
            (scores::lesson(teachers, &horizons), Outcome { labels: horizons.labels(), ..outcome })
        }
        Loss::LogLoss { .. } => {
            let theirs = Outcome::of_sites(own.task(), teachers.iter().map(|teacher| &teacher.summary))?;
            let outcome = outcome.joined(&theirs)?;
            (logits::lesson(teachers, &Classes::of(&**own)), outcome)
        }
    })
}
