//! The approaches in plain words.

use confero_fusion::Rule;
use confero_task::Task;
use confero_trial::{Method, Terms};

use crate::approach::Approach;

impl Approach {
    pub(super) fn label(self, task: Task) -> String {
        let terms = Terms::of(task);
        let label = match self {
            Self::Learned => "learned from the other sites",
            Self::Sites(Method::OwnSite) => "each site on its own",
            Self::Sites(Method::NewSite) => "fused, without the row's site",
            Self::Sites(Method::Chosen) => "rule that validation picks",
            Self::Sites(Method::Oracle) => "Oracle",
            Self::Sites(method) if method == Rule::default().into() => "fused answers of all sites",
            Self::Sites(method) => return method.to_string(),
            Self::BestSite => "best single site",
            Self::BestOtherSite => "best site but the row's own",
            Self::FedAvg => "FedAvg",
            Self::FedAvgTuned => "FedAvg, fine-tuned at each site",
            Self::Pooled => "pooled rows",
            Self::PooledWithSite => "pooled rows, told the site",
            Self::OwnLinear => return format!("{} at each site", terms.linear),
            Self::OwnConstant => terms.own_constant,
            Self::PooledLinear => return format!("{} on pooled rows", terms.linear),
            Self::PooledConstant => terms.pooled_constant,
        };
        label.to_owned()
    }

    /// What a site must give away for it.
    pub(super) fn shares(self, task: Task) -> &'static str {
        match self {
            Self::Sites(Method::OwnSite) | Self::OwnLinear | Self::OwnConstant => "nothing",
            Self::Sites(Method::Oracle) | Self::Pooled | Self::PooledWithSite | Self::PooledLinear => "rows",
            Self::Learned | Self::Sites(_) | Self::BestSite | Self::BestOtherSite => "answers",
            Self::FedAvg | Self::FedAvgTuned => "parameters",
            Self::PooledConstant => Terms::of(task).shared_for_constant,
        }
    }
}
