//! Answers two questions in plain sentences: whether members gain, and whether a client does.

mod clients;
mod members;
mod short;

use confero_learn::Draw;
use confero_report::Answer;
use confero_units::Doubt;

use crate::{measurements::Measurements, outlier::Outlier};
use short::{next_step, turns_on_one};

#[derive(Debug, Clone)]
pub(super) struct Verdict {
    pub members: Answer,
    pub clients: Answer,
}

impl Verdict {
    pub(super) fn new(measured: &Measurements) -> Self {
        let mut verdict = Self { members: members::answer(measured), clients: clients::answer(measured) };
        for answer in [&mut verdict.members, &mut verdict.clients] {
            if measured.scope.is_target_constant {
                answer.answer = "No.".to_owned();
                answer.reasons =
                    vec!["The target is the same in every row, so there is nothing to predict.".to_owned()];
            } else if let Some(outlier) = measured.scope.outlier {
                let draw = if measured.scope.framing.group().is_some() { Draw::Group } else { Draw::Row };
                answer.answer = turns_on_one(draw).to_owned();
                answer.reasons.insert(0, caution_about(outlier, draw));
            } else {
                answer.reasons.extend(next_step(&answer.answer, &measured.scope));
            }
            answer.is_concern = !answer.answer.starts_with("Yes");
        }
        verdict.members.reasons.splice(0..0, caution_about_units(&measured.scope.doubts));
        verdict
    }
}

fn caution_about(outlier: Outlier, draw: Draw) -> String {
    let subject = if draw == Draw::Group { "The group of row" } else { "Row" };
    format!(
        "{subject} number {} of the table holds {:.0}% of the target's variance within the sites, so all the figures depend \
         on it. Check it for a mistake, or run again without it.",
        outlier.row + 1,
        (100.0 * outlier.share).floor()
    )
}

/// It stands in the verdict too, which may be passed on without the warnings.
fn caution_about_units(doubts: &[Doubt]) -> Option<String> {
    let more = if doubts.len() > 1 {
        format!(" The warnings name {} more such cases.", doubts.len() - 1)
    } else {
        String::new()
    };
    Some(format!("Check the units and codes before you rely on this: {}.{more}", doubts.first()?))
}
