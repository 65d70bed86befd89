//! The attacks, their limits, and what came of one.

use serde::Serialize;

/// How many standard errors a margin of error spans, for 95% confidence.
const MARGIN: f64 = 1.96;

/// What an attacker tries.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Attack {
    /// To tell whether a known person was trained on. The figure is an AUC.
    Membership,
    /// The same, with few false alarms. The figure is the share of those trained on who are found.
    Found,
    /// Membership, for persons who stand out.
    Unusual,
    /// To work out a cell of the one person who was added. The figure is an R².
    Added,
}

/// What an attacker reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// A site's profile and answers.
    Answers,
    /// The rows that a member makes up when it learns.
    Queries,
}

/// An attack's figure, with its standard error, and what the same attack gives where there is nothing to find.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Measured {
    pub value: f64,
    pub error: f64,
    pub chance: f64,
}

#[derive(Debug, Clone, Serialize)]
pub struct Outcome {
    pub attack: Attack,
    pub source: Source,
    pub value: f64,
    /// The ends of its 95% confidence interval.
    pub lower: f64,
    pub upper: f64,
    pub chance: f64,
    pub limit: f64,
    pub passed: bool,
    /// For [`Attack::Added`], the column that is recovered best.
    pub column: Option<String>,
}

impl Attack {
    fn limit(self) -> f64 {
        match self {
            Self::Membership => 0.62,
            Self::Found => 0.035,
            Self::Unusual => 0.75,
            Self::Added => 0.25,
        }
    }

    /// It fails only beyond doubt, so that a model near a limit does not fail by chance.
    pub(crate) fn judge(self, source: Source, Measured { value, error, chance }: Measured) -> Outcome {
        let lower = (value - MARGIN * error).max(0.0);
        let upper = (value + MARGIN * error).min(1.0);
        let limit = self.limit();
        let passed = lower <= limit.max(chance);
        Outcome { attack: self, source, value, lower, upper, chance, limit, passed, column: None }
    }
}
