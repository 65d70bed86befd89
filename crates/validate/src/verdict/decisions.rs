//! The answers about acting on the predictions, and about the score that is in use.

use confero_learn::Finding;
use confero_report::Answer;

use super::TOO_FEW_EVENTS;
use crate::{
    Validation,
    decisions::Threshold,
    numbers::{note_on_rounding, per_hundred, percent},
    phrases::listed,
    rival::Paired,
};

impl Validation {
    pub(super) fn of_thresholds(&self) -> Option<Answer> {
        let those = |holds: fn(&Threshold) -> bool| {
            listed(self.thresholds.iter().filter(|it| holds(it)).map(|it| percent(it.threshold)))
        };
        let (helps, harms) = (those(|it| it.advantage.lower > 0.0), those(|it| it.advantage.upper < 0.0));
        let short = match (&helps[..], &harms[..]) {
            _ if self.overall.as_ref()?.calibration.has_few_events => (TOO_FEW_EVENTS.to_owned(), false),
            ("", "") => ("Not clearly.".to_owned(), false),
            (_, "") => (format!("Yes, at {helps}."), false),
            ("", _) => (format!("No: it does worse at {harms}."), true),
            _ => (format!("Yes at {helps}, but it does worse at {harms}."), true),
        };
        let reason = |it: &Threshold| {
            let mut text = format!(
                "From a risk of {} on, it flags {} of the rows. Sensitivity is {}, and specificity {}.",
                percent(it.threshold),
                it.flagged.short(percent),
                it.sensitivity.text(percent),
                it.specificity.text(percent)
            );
            if it.advantage.value.is_finite() {
                text += &format!(" The gain is worth {} events found per 100 rows.", it.advantage.text(per_hundred));
            }
            text
        };
        let reasons: Vec<String> = self.thresholds.iter().map(reason).collect();
        let question = "Is acting on it better than acting on everyone, or on no one?";
        (!reasons.is_empty()).then(|| Answer::new("thresholds", question, (&short.0, short.1), reasons))
    }

    pub(super) fn of_rival(&self) -> Option<Answer> {
        let rival = self.compared.as_ref()?;
        let column = &rival.column;
        let is_less_exact = rival.measures.iter().skip(1).any(|it| it.difference.lower > 0.0);
        let short = match rival.finding {
            None => (TOO_FEW_EVENTS, false),
            Some(Finding::Helps) if is_less_exact => ("By one measure, but it is worse by the other.", true),
            Some(Finding::Helps) => ("Yes.", false),
            Some(Finding::NoClearGain) => ("Not clearly.", false),
            Some(Finding::Harms) => ("No: it is worse.", true),
        };
        let compared = |Paired { reported, model, score, difference }: &Paired| {
            let style = reported.style;
            let note = note_on_rounding([model.value, score.value, difference.value]);
            let (model, score, difference) = (model.short(style), score.short(style), difference.text(style));
            format!("Its {} is {model} against {score}, a difference of {difference}.{note}", reported.name)
        };
        let mut sentences = vec![format!("Both are judged on the same {} rows.", rival.rows)];
        sentences.extend(rival.measures.iter().map(compared));
        sentences.extend(rival.is_reversed.then(|| format!("A lower {column} is taken for a higher risk.")));
        Some(Answer::new(
            "compared",
            format!("Is it better than the score in column {column}?"),
            short,
            vec![sentences.join(" ")],
        ))
    }
}
