//! A plan's claims about its own results.

use confero_trial::Method;
use toml::Spanned;

use super::{arms::Arm, file::CheckEntry, text::Text};
use crate::{
    error::{Place, StudyError},
    metric::Metric,
};

/// A claim about a measure's mean over the seeds, or about its ratio to another method's or variant's.
#[derive(Debug)]
pub(crate) struct Check {
    pub claim: String,
    pub measure: Metric,
    /// Of the measure.
    pub place: Place,
    pub method: Method,
    /// By default, every variant.
    pub variant: Option<String>,
    pub over_method: Option<Method>,
    pub over_variant: Option<String>,
    pub goal: Goal,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Goal {
    Between(Option<f64>, Option<f64>),
    /// The two means differ by at most the other's standard deviation over the seeds.
    WithinSeedNoise,
}

impl Check {
    pub(crate) fn is_ratio(&self) -> bool {
        self.over_method.is_some() || self.over_variant.is_some()
    }
}

pub(super) fn read(text: &Text, entry: &CheckEntry, methods: &[Method], arms: &[Arm]) -> Result<Check, StudyError> {
    let listed = |method: &Spanned<Method>| {
        let found = *method.get_ref();
        text.require(methods.contains(&found), method, format!("{found} is not among the plan's rules")).map(|()| found)
    };
    let defined = |variant: &Spanned<String>| {
        let name = variant.get_ref();
        let is_defined = arms.iter().any(|arm| arm.variant == *name);
        text.require(is_defined, variant, format!("the plan has no variant {name:?}")).map(|()| name.clone())
    };
    let check = Check {
        claim: entry.claim.get_ref().clone(),
        measure: *entry.measure.get_ref(),
        place: text.place(&entry.measure),
        method: listed(&entry.rule)?,
        variant: entry.variant.as_ref().map(defined).transpose()?,
        over_method: entry.over_rule.as_ref().map(listed).transpose()?,
        over_variant: entry.over_variant.as_ref().map(defined).transpose()?,
        goal: if entry.within_seed_noise {
            Goal::WithinSeedNoise
        } else {
            Goal::Between(entry.at_least, entry.at_most)
        },
    };
    let bounds = [entry.at_least, entry.at_most];
    let require = |holds, otherwise| text.require(holds, &entry.claim, otherwise);
    require(bounds.iter().flatten().all(|bound| bound.is_finite()), "at-least and at-most must be finite")?;
    require(
        bounds.iter().any(Option::is_some) != entry.within_seed_noise,
        "a check needs either at-least or at-most, or else within-seed-noise",
    )?;
    require(check.is_ratio() || !entry.within_seed_noise, "within-seed-noise needs over-rule or over-variant")?;
    Ok(check)
}
