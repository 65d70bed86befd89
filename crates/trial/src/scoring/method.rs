//! The ways in which trained sites can answer test rows.

use std::{fmt, str::FromStr};

use confero_fusion::{FusionOptions, Rule};
use serde::{Deserialize, Serialize};

/// A rule, or a reference that knows more than a rule can.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Method {
    /// Written `RULE` or `RULE@ALPHA`.
    Rule { rule: Rule, alpha: Option<f64> },
    /// The listed rule that errs least on validation rows.
    Chosen,
    /// The site that holds the nearest non-test row (thesis eq. 11).
    Oracle,
    /// The site that the row came from.
    OwnSite,
    /// The site with the most rows.
    LargestSite,
    /// The default rule over all sites but the row's own.
    NewSite,
}

impl Method {
    const NAMED: [(&str, Self); 5] = [
        ("chosen", Self::Chosen),
        ("oracle", Self::Oracle),
        ("own-site", Self::OwnSite),
        ("largest-site", Self::LargestSite),
        ("new-site", Self::NewSite),
    ];

    pub fn summary(self) -> &'static str {
        match self {
            Self::Rule { rule, .. } => rule.summary(),
            Self::Chosen => "The rule that errs least on validation rows",
            Self::Oracle => "The site that holds the nearest row, which takes everyone's rows to find",
            Self::OwnSite => "The site that the row came from",
            Self::LargestSite => "The site with the most rows",
            Self::NewSite => "The default rule, without the site that the row came from",
        }
    }

    pub fn needs_uncertainty(self) -> bool {
        matches!(self, Self::Rule { rule, .. } if rule.needs_uncertainty())
    }

    /// The rule that fuses its answers, with the α if one is set.
    pub(super) fn fusion_options(self) -> FusionOptions {
        let (rule, alpha) = match self {
            Self::Rule { rule, alpha } => (rule, alpha),
            _ => (Rule::default(), None),
        };
        FusionOptions { rule: Some(rule), alpha, ..FusionOptions::default() }
    }

    /// Whether a federation could use it without being told where a row came from.
    pub fn is_deployable(self) -> bool {
        matches!(self, Self::Rule { .. } | Self::Chosen)
    }
}

impl From<Rule> for Method {
    fn from(rule: Rule) -> Self {
        Self::Rule { rule, alpha: None }
    }
}

impl FromStr for Method {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(&(_, method)) = Self::NAMED.iter().find(|(name, _)| *name == text) {
            return Ok(method);
        }
        let (name, alpha) = text.split_once('@').map_or((text, None), |(name, alpha)| (name, Some(alpha)));
        let others = Self::NAMED.map(|(name, _)| name).join(", ");
        let rule: Rule = name.parse().map_err(|error| format!("{error}, and in a plan also {others}"))?;
        if alpha.is_some() && !name.starts_with("d-ens") {
            return Err(format!("rule {rule} has no alpha to set with @"));
        }
        let alpha =
            alpha.map(str::parse).transpose().map_err(|_| format!("in {text:?}, a number must follow the @"))?;
        FusionOptions { alpha, ..FusionOptions::default() }.check().map_err(|error| error.to_string())?;
        Ok(Self::Rule { rule, alpha })
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule { rule, alpha: None } => write!(formatter, "{rule}"),
            Self::Rule { rule, alpha: Some(alpha) } => write!(formatter, "{rule}@{alpha}"),
            _ => formatter.write_str(Self::NAMED.iter().find(|(_, method)| method == self).ok_or(fmt::Error)?.0),
        }
    }
}

impl TryFrom<String> for Method {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Method> for String {
    fn from(method: Method) -> Self {
        method.to_string()
    }
}
