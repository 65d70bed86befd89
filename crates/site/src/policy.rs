//! What a site lets out.

use std::{
    io,
    path::{Path, PathBuf},
};

use confero_answers::{ANSWER_FIELDS, Answers, FEWEST_PERSONS, PROFILE_FIELDS, Permission, Permissions, Profile};
use confero_error_model::ErrorScales;
use confero_task::{TargetKind, TargetSummary, likeliest};
use confero_wire::read_text;
use serde::{Deserialize, Serialize};

use crate::SiteError;

/// The content of `policy.toml`, which documents each field. A misspelt key is an error, never a silent default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    version: Option<u32>,
    pub fewest_persons: Option<usize>,
    pub significant_digits: Option<usize>,
    tell_log_density: Option<bool>,
    tell_far_out: Option<bool>,
    #[serde(default)]
    pub budget: Budget,
}

/// In rows. A row counts once for each number that its answer is free to have, such as each class but one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    pub total: Option<u64>,
    pub per_client: Option<u64>,
    /// Of all differentially private releases together.
    pub epsilon: Option<f64>,
}

impl Policy {
    pub(crate) const TEMPLATE: &str = include_str!("policy.toml");

    pub(crate) const STRICTEST: Self = Self {
        version: Some(1),
        fewest_persons: None,
        significant_digits: Some(1),
        tell_log_density: Some(false),
        tell_far_out: Some(false),
        budget: Budget { total: Some(0), per_client: Some(0), epsilon: None },
    };

    pub fn path(folder: &Path) -> PathBuf {
        folder.join("policy.toml")
    }

    pub fn read(folder: &Path) -> Result<Self, SiteError> {
        Self::read_again(folder, &mut None)
    }

    /// Parses the file only if its text is not that of `last`, which is then replaced.
    pub(crate) fn read_again(folder: &Path, last: &mut Option<(String, Self)>) -> Result<Self, SiteError> {
        let path = Self::path(folder);
        let text = read_text(&path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => "it is missing; the line `version = 1` alone gives the defaults".into(),
            _ => error.to_string(),
        });
        let parsed = |text: String| match last {
            Some((known, policy)) if *known == text => Ok(*policy),
            _ => Self::parse(&text).inspect(|&policy| *last = Some((text, policy))),
        };
        text.and_then(parsed).map_err(|cause| SiteError::Policy { path, cause })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let policy: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        match policy {
            // So a file that an editor has just emptied, in order to write it, never lifts the limits.
            Self { version: None, .. } => Err("it lacks the line `version = 1`".into()),
            Self { version: Some(version @ (0 | 2..)), .. } => {
                Err(format!("it has version {version}, and this confero reads version 1"))
            }
            Self { significant_digits: Some(digits @ (0 | 16..)), .. } => {
                Err(format!("significant_digits is {digits}, but must be from 1 to 15"))
            }
            Self { fewest_persons: Some(fewest @ ..FEWEST_PERSONS), .. } => {
                Err(format!("fewest_persons is {fewest}, but must be at least {FEWEST_PERSONS}"))
            }
            Self { budget: Budget { epsilon: Some(total), .. }, .. } if !(0.0..=1e6).contains(&total) => {
                Err(format!("epsilon is {total}, but must be from 0 to 1e6"))
            }
            _ => Ok(policy),
        }
    }

    /// Checks that the model may answer. An exact part protects nobody, so it may only while the policy sets no number.
    pub fn admit(&self, profile: &Profile) -> Result<(), SiteError> {
        // Such a part names nothing but what the dictionary does.
        if profile.protection.guarantee().is_some() {
            return Ok(());
        }
        if self.budget.epsilon.is_some() {
            return Err(SiteError::NoGuarantee);
        }
        let found = profile.protection.fewest_persons();
        match self.fewest_persons.or(found.and(Some(FEWEST_PERSONS))) {
            Some(needed) if found < Some(needed) => Err(SiteError::Unprotected { needed, found }),
            _ => Ok(()),
        }
    }

    pub fn redact_profile(&self, profile: &Profile) -> Profile {
        self.withhold(PROFILE_FIELDS, profile.clone())
    }

    /// Removes and rounds what may not leave as it is.
    pub fn redact(&self, answers: Answers, summary: &TargetSummary) -> Answers {
        let mut answers = self.withhold(ANSWER_FIELDS, answers);
        if let Some(digits) = self.significant_digits {
            let optional = answers.uncertainty.iter_mut().chain(&mut answers.log_density).flatten();
            let scales = answers.error_scales.iter_mut().flat_map(ErrorScales::columns_mut).flatten();
            answers.mean.iter_mut().chain(optional).chain(scales).for_each(|value| *value = round(*value, digits));
            match summary.task().kind() {
                TargetKind::Quantity | TargetKind::Duration => {}
                TargetKind::Category => answers.mean.chunks_mut(summary.width()).for_each(restore_sum),
            }
        }
        answers
    }
}

impl Permissions for Policy {
    fn grants(&self, permission: Permission) -> bool {
        match permission {
            Permission::LogDensity => self.tell_log_density.unwrap_or(true),
            Permission::FarOut => self.tell_far_out.or(self.tell_log_density).unwrap_or(true),
        }
    }
}

/// Through decimal text, so that the low bits of the outcome tell nothing of the input.
fn round(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(f64::NAN)
}

/// Makes rounded probabilities sum to 1 again, from those alone. The largest becomes what the others leave, so that all
/// keep few digits. Where that would move it by over half, as among many even classes, all are scaled instead.
fn restore_sum(probabilities: &mut [f64]) {
    let largest = likeliest(probabilities);
    let sum = probabilities.iter().sum::<f64>();
    if (1.0 - sum).abs() <= probabilities[largest] / 2.0 {
        probabilities[largest] = round(probabilities[largest] + (1.0 - sum), 15);
    } else {
        probabilities.iter_mut().for_each(|probability| *probability /= sum);
    }
}

#[cfg(test)]
mod tests {
    use confero_task::{Bounds, Classes, NumberSummary};

    use super::*;

    fn numbers() -> TargetSummary {
        TargetSummary::Regression(NumberSummary { mean: 0.0, sd: 1.0, bounds: Bounds::default() })
    }

    fn classes(count: usize) -> TargetSummary {
        let names = (0..count).map(|class| class.to_string()).collect();
        TargetSummary::Classification(Classes { names, counts: vec![1; count] })
    }

    fn answers() -> Answers {
        Answers {
            mean: vec![1234.5678, -0.000_123_45],
            uncertainty: Some(vec![0.999_9, 0.0]),
            log_density: Some(vec![-12.345, 7.0]),
            familiar: Some(vec![true, false]),
            far_out: Some(Vec::new()),
            unseen: None,
            error_scales: Some(ErrorScales {
                below: vec![1.234_5, 20.0],
                above: vec![0.056_78, 30.0],
                own_share: vec![0.999_9, 0.123_45],
            }),
        }
    }

    #[test]
    fn the_template_changes_nothing_and_its_examples_parse() {
        assert_eq!(Policy::parse(Policy::TEMPLATE).unwrap().redact(answers(), &numbers()), answers());
        let examples = Policy::TEMPLATE.lines().map(|line| match line.strip_prefix("# ") {
            Some(example) if example.contains(" = ") => example,
            _ => line,
        });
        let policy = Policy::parse(&examples.collect::<Vec<_>>().join("\n")).unwrap();
        assert_eq!(policy.budget, Budget { total: Some(1_000_000), per_client: Some(100_000), epsilon: Some(8.0) });
    }

    #[test]
    fn rounding_covers_every_number() {
        let rounded = Policy::parse("version = 1\nsignificant_digits = 3").unwrap().redact(answers(), &numbers());
        assert_eq!(rounded.mean, [1230.0, -0.000_123]);
        assert_eq!((rounded.uncertainty, rounded.log_density), (Some(vec![1.0, 0.0]), Some(vec![-12.3, 7.0])));
        assert_eq!(rounded.error_scales.unwrap().columns(), [[1.23, 20.0], [0.056_8, 30.0], [1.0, 0.123]]);
    }

    #[test]
    fn rounded_probabilities_still_sum_to_1() {
        let policy = Policy::parse("version = 1\nsignificant_digits = 1").unwrap();
        let told = |mean: &[f64]| {
            policy.redact(Answers { mean: mean.into(), ..Answers::default() }, &classes(mean.len())).mean
        };
        assert_eq!(told(&[0.003_449, 0.996_551]), [0.003, 0.997]);
        assert_eq!(told(&[0.149, 0.149, 0.702]), [0.1, 0.1, 0.8]);
        assert!(told(&[1.0 / 60.0; 60]).iter().all(|probability| (probability - 1.0 / 60.0).abs() < 1e-12));
    }

    #[test]
    fn withholding_the_density_withholds_what_would_betray_it() {
        let told = Policy::parse("version = 1\ntell_log_density = false").unwrap().redact(answers(), &numbers());
        assert_eq!(told, Answers { log_density: None, familiar: None, far_out: None, error_scales: None, ..answers() });
    }

    #[test]
    fn slips_are_refused() {
        for slip in [
            "significant_digits = 0",
            "tell_density = false",
            "[budget]\ntotal = -1",
            "total = 5",
            "fewest_persons = 4",
        ] {
            assert!(Policy::parse(&format!("version = 1\n{slip}")).is_err(), "{slip}");
        }
        assert!(Policy::parse("").is_err() && Policy::parse("version = 2").is_err());
    }
}
