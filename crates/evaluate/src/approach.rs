//! What is compared, and what an approach hands in.

use confero_answers::Profile;
use confero_error_model::ErrorScales;
use confero_fusion::Rule;
use confero_trial::{Intervals, Method};
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Approach {
    /// A way of answering with the sites' own models.
    Sites(Method),
    /// Each site learns a model of its own from the others' answers.
    Learned,
    BestSite,
    BestOtherSite,
    FedAvg,
    FedAvgTuned,
    Pooled,
    PooledWithSite,
    OwnLinear,
    OwnConstant,
    PooledLinear,
    PooledConstant,
}

/// An approach's predictions for one seed.
pub(crate) struct Predicted {
    pub approach: Approach,
    /// `[test rows, width]`.
    pub prediction: Vec<f64>,
    pub intervals: Option<Intervals>,
    /// `None` for a reference that nobody could deploy.
    pub traffic: Option<Traffic>,
}

/// The bytes that cross between sites, without framing or compression.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) struct Traffic {
    /// Before the first query.
    pub training: u64,
    pub per_query: u64,
}

impl Traffic {
    pub(crate) const CELL: u64 = 8;

    pub(crate) fn to_train(training: u64) -> Self {
        Self { training, per_query: 0 }
    }

    /// Each site tells its profile once, and is then asked about every query.
    pub(crate) fn of_fusing<'a>(profiles: impl Iterator<Item = &'a Profile>, columns: usize) -> Self {
        let mut traffic = Self::to_train(0);
        for profile in profiles {
            traffic.training += serde_json::to_vec(profile).expect("a profile is plain data").len() as u64;
            traffic.per_query += Self::of_asking(profile, columns);
        }
        traffic
    }

    /// The bytes of one row to one site, and of its answer: a mean or the probabilities, u, a log-density, any scales
    /// of the row's error, and whether the row is familiar.
    pub(crate) fn of_asking(site: &Profile, columns: usize) -> u64 {
        let scales = if site.errors.distribution.is_some() { ErrorScales::default().columns().len() } else { 0 };
        Self::CELL * (columns + site.summary.width() + 2 + scales) as u64 + 1
    }
}

impl Approach {
    pub(crate) const OWN_SITE: Self = Self::Sites(Method::OwnSite);
    pub(crate) const NEW_SITE: Self = Self::Sites(Method::NewSite);
    pub(crate) const CHOSEN: Self = Self::Sites(Method::Chosen);

    /// All sites under the default rule.
    pub(crate) fn fused() -> Self {
        Self::Sites(Rule::default().into())
    }

    /// A key to sort by, under which the approaches of the first release keep their positions.
    pub(crate) fn place_in_json(self) -> u8 {
        match self {
            Self::Sites(_) => 0,
            Self::FedAvg => 1,
            Self::Pooled => 2,
            _ => 3,
        }
    }

    /// Its name in JSON.
    pub(crate) fn name(self) -> String {
        let name = match self {
            Self::Sites(method) => return method.to_string(),
            Self::Learned => "learned",
            Self::BestSite => "best-site",
            Self::BestOtherSite => "best-other-site",
            Self::FedAvg => "fedavg",
            Self::FedAvgTuned => "fedavg-tuned",
            Self::Pooled => "pooled",
            Self::PooledWithSite => "pooled-with-site",
            Self::OwnLinear => "own-linear",
            Self::OwnConstant => "own-constant",
            Self::PooledLinear => "pooled-linear",
            Self::PooledConstant => "pooled-constant",
        };
        name.to_owned()
    }
}
