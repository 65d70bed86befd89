//! The sites' replies to one query, fused or each on its own.

use std::{collections::HashMap, sync::Arc};

use confero_answers::{Abstention, Answers, Profile, SiteSummary};
use confero_fusion::{Absence, FusionSettings, Predictions, Reply, fuse};
use confero_table::Table;
use confero_task::Outcome;
use confero_wire::{Code, Fused, Round, SiteAnswers};

use crate::{
    rejection::Rejection,
    units::{ModelScales, Units},
};

/// A site that replied in time and in order.
pub(crate) struct Replied {
    pub profile: Arc<Profile>,
    pub answers: Result<Answers, Abstention>,
    pub weight_cap: f64,
}

/// What came of asking every site.
pub(crate) struct Gathered {
    /// As they were sent.
    pub rows: Table,
    pub replied: Vec<Replied>,
    pub absent: Vec<Absence>,
    /// That of every connected site, if there is one.
    pub outcome: Option<Outcome>,
}

impl Gathered {
    pub fn fuse(mut self, mut units: Arc<Units>, settings: &FusionSettings) -> Result<Fused, Rejection> {
        let replies: Vec<_> = self.replied.iter().map(Replied::as_reply).collect();
        // A site may have swapped its model since it answered.
        for Reply { profile, .. } in &replies {
            if units.site(&profile.name).is_none_or(|site| site.served.hash != profile.hash) {
                units = units.with(&profile.name, ModelScales::of(profile)).into();
            }
        }
        let outcome = self.outcome.ok_or_else(|| Code::Unavailable.because("no site is connected"))?;
        let mut predictions = if replies.is_empty() {
            Predictions::unanswered(outcome, self.rows.rows())
        } else {
            let fused = fuse(&replies, &self.rows, units.check(), settings);
            let fused = fused.map_err(|error| Code::BadRequest.because(error))?;
            fused.over(&outcome).map_err(|error| Code::Unavailable.because(error))?
        };
        predictions.absent.append(&mut self.absent);
        predictions.absent.sort_by(|a, b| a.site.cmp(&b.site));
        let hashes: HashMap<_, _> = replies.iter().map(|reply| (&reply.profile.name, &reply.profile.hash)).collect();
        let models = predictions.answered.iter().map(|site| hashes[site].clone()).collect();
        Ok(Fused { predictions, models })
    }

    /// A site that would misread the rows, or means something else by its answers, is left out.
    pub fn into_round(self, units: &Units) -> Round {
        let mut round = Round { answers: Vec::new(), absent: self.absent };
        for Replied { profile, answers, .. } in self.replied {
            let unfit = units.check().reason_not_to_teach(&profile.name, &self.rows);
            match unfit.map_or(answers.map_err(|abstention| abstention.to_string()), Err) {
                Ok(Answers { mean, uncertainty, log_density, unseen, .. }) => {
                    let site = SiteSummary::of(&profile);
                    round.answers.push(SiteAnswers { site, mean, uncertainty, log_density, unseen });
                }
                Err(reason) => round.absent.push(Absence { site: profile.name.clone(), reason }),
            }
        }
        round.answers.sort_by(|a, b| a.site.name.cmp(&b.site.name));
        round.absent.sort_by(|a, b| a.site.cmp(&b.site));
        round
    }
}

impl Replied {
    fn as_reply(&self) -> Reply<'_> {
        Reply { profile: &self.profile, answers: self.answers.as_ref(), weight_cap: self.weight_cap }
    }
}
