//! An equation as tables, with the sentences that say how to work it out and what it is worth.

use confero_report::{Block, Cell, Sheet, four_digits};
use confero_task::TargetKind;

use super::{
    PrintedEquation, Score,
    terms::{Term, TermValue},
};

const SUM: &str = "A score is the sum of each term's value times its weight. A condition has the value 1 where it holds, \
                   and else 0. An empty cell makes every term of its column 0, but \"is empty\". Levels match in any case.";
const WORTH: &str = "The weights have no confidence intervals. They are shrunk towards 0, or towards what teachers \
                     predict, so the usual intervals would not hold. They show what goes together, and not what causes \
                     what. The ranges around a prediction come from errors on held-out rows, and not from the equation.";
const ON_A_CARD: &str = "Here the weights are rounded, and terms that few persons have are left out, so it gives the \
                         predictions only roughly. The holder of the model can print it in full with confero inspect.";

impl PrintedEquation {
    /// For a terminal.
    pub fn text(&self) -> String {
        Block::text(&self.blocks())
    }

    pub(crate) fn blocks(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Paragraph(format!("{} {SUM}", self.rule()))];
        blocks.extend(self.scores.iter().map(|score| self.score_sheet(score).into()));
        blocks.extend((!self.baseline.is_empty()).then(|| self.baseline_sheet().into()));
        blocks.push(WORTH.to_owned().into());
        blocks.extend(self.is_for_card.then(|| ON_A_CARD.to_owned().into()));
        blocks
    }

    /// From the scores to the prediction.
    fn rule(&self) -> String {
        let target = &self.target;
        match (self.kind, &self.scores[..], &self.reference_class) {
            (TargetKind::Category, [Score { class: Some(class), .. }], _) => {
                format!("The probability that {target} is \"{class}\" is 1 / (1 + exp(-score)).")
            }
            (_, _, Some(reference)) => format!(
                "The probability that {target} is of a class is exp(its score) over the sum of exp(score) of all classes. \
                 The class \"{reference}\" has the score 0."
            ),
            (TargetKind::Duration, ..) => {
                "The risk of the event by a time is 1 - exp(-H * exp(score)), where H is the \
                                           baseline hazard up to that time. Between two listed times, log H is linear \
                                           in log time. Before the first, H is in proportion to the time."
                    .to_owned()
            }
            _ => {
                let ends = ["at least", "at most"].into_iter().zip(self.bounds);
                let bounds: Vec<String> = ends.filter_map(|(words, end)| Some(format!("{words} {}", end?))).collect();
                let but = if bounds.is_empty() { "" } else { ", but " };
                format!("The prediction of {target} is the score{but}{}.", bounds.join(" and "))
            }
        }
    }

    fn score_sheet(&self, score: &Score) -> Sheet {
        let title = match score.class.as_ref().zip(self.reference_class.as_ref()) {
            Some((class, reference)) => format!("The score of \"{class}\" against \"{reference}\""),
            None => "The score".to_owned(),
        };
        let ratio = match self.kind {
            TargetKind::Quantity => None,
            TargetKind::Category => Some("Odds ratio"),
            TargetKind::Duration => Some("Hazard ratio"),
        };
        let note = ratio.map_or("", |_| "A ratio is that for one unit more, with all other columns unchanged.");
        let mut sheet = Sheet::new(title, note, &["Term"], ["Weight"].into_iter().chain(ratio));
        if self.kind != TargetKind::Duration {
            sheet.push(&["constant"], [number(score.constant)].into_iter().chain(ratio.map(|_| Cell::DASH.to_owned())));
        }
        let (exceptions, usual): (Vec<&Term>, Vec<&Term>) = score.terms.iter().partition(|term| term.is_exception());
        for term in usual.into_iter().chain(exceptions) {
            let ratio = ratio.map(|_| self.ratio(term.weight));
            sheet.push(&[&term.label()], [number(term.weight)].into_iter().chain(ratio));
        }
        sheet
    }

    /// With enough decimals that a small weight does not read as 1.
    fn ratio(&self, weight: f64) -> String {
        let least = if self.is_for_card { 2.0 } else { 3.0 };
        match weight.abs() {
            size @ ..3.0 => format!("{:.*}", (1.0 - size.log10().floor()).clamp(least, 12.0) as usize, weight.exp()),
            _ => four_digits(weight.exp()),
        }
    }

    fn baseline_sheet(&self) -> Sheet {
        let note = "The survival is exp(-H): the share of rows with a score of 0 that have no event by then.";
        let mut sheet = Sheet::new(format!("The baseline, by {}", self.target), note, &["Time"], ["H", "Survival"]);
        for point in &self.baseline {
            sheet.push(&[&number(point.time)], [number(point.hazard), format!("{:.3}", (-point.hazard).exp())]);
        }
        sheet
    }
}

impl Term {
    fn label(&self) -> String {
        let column = &self.column;
        match &self.value {
            TermValue::Number { less, unit } => {
                let offset =
                    (*less != 0.0).then(|| format!(" {} {}", if *less > 0.0 { '-' } else { '+' }, number(less.abs())));
                let unit = unit.as_ref().map(|unit| format!(" (in {unit})"));
                format!("\"{column}\"{}{}", offset.unwrap_or_default(), unit.unwrap_or_default())
            }
            TermValue::Days { since } => format!("\"{column}\" in days since {since}"),
            TermValue::Level { level, against } => format!("\"{column}\" is \"{level}\" (against \"{against}\")"),
            TermValue::OtherLevel { .. } => format!("\"{column}\" is any other level"),
            TermValue::Empty => format!("\"{column}\" is empty"),
        }
    }
}

/// With all its digits.
fn number(value: f64) -> String {
    if value == 0.0 || (1e-6..1e15).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}
