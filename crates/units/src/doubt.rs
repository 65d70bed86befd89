//! A doubt of a site, and its wording.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A site's target or column that looks to mean something else than at the other sites.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Doubt {
    pub site: String,
    /// `None` is the target.
    pub column: Option<String>,
    #[serde(default)]
    pub cause: Cause,
    /// For a unit: its size over that at the other sites, to two digits. Otherwise 1.
    pub factor: f64,
    /// Whether as many sites side with this one as against it, so that either side may be right.
    pub is_undecided: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    #[default]
    Unit,
    Codes,
    Reversed,
}

impl Doubt {
    /// What follows the site's name.
    pub fn predicate(&self) -> String {
        let subject = subject(self.column.as_deref());
        let finding = match self.cause {
            Cause::Unit => {
                format!("may have {subject} in another unit: its values are {} than elsewhere", Times(self.factor))
            }
            Cause::Codes => format!("has other codes for {subject} than other sites have"),
            Cause::Reversed => {
                format!("may have {subject} the other way round: its predictions fall where others' rise")
            }
        };
        finding + if self.is_undecided { ", and no majority of sites shows which is right" } else { "" }
    }

    /// Why the site is left out.
    pub(crate) fn reason(&self) -> String {
        let subject = self.column.as_ref().map_or_else(|| "target".to_owned(), |column| format!("column {column:?}"));
        let finding = match self.cause {
            Cause::Unit => "looks to be in another unit",
            Cause::Codes => "has other codes",
            Cause::Reversed => "looks to be the other way round",
        };
        format!("its {subject} {finding}")
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "site {:?} {}", self.site, self.predicate())
    }
}

pub(crate) fn subject(column: Option<&str>) -> String {
    column.map_or_else(|| "the target".to_owned(), |column| format!("column {column:?}"))
}

/// A factor in words.
pub(crate) struct Times(pub f64);

impl fmt::Display for Times {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (times, direction) = if self.0 < 1.0 { (1.0 / self.0, "smaller") } else { (self.0, "larger") };
        match two_digits(times) {
            times @ 1e9.. => write!(formatter, "about {times:e} times {direction}"),
            times => write!(formatter, "about {times} times {direction}"),
        }
    }
}

/// Bounded, so that JSON can hold it.
pub(crate) fn two_digits(factor: f64) -> f64 {
    format!("{:.1e}", factor.clamp(1e-300, 1e300)).parse().unwrap_or(factor)
}
