//! The sites that count for a row: their weights, and the prediction and the interval or set that follow.

use crate::{
    FusionSettings, Profile,
    averaging::{claims_to_shares, draw_together},
    classes::{AlignedVote, Sets, likeliest, pool},
    interval::{Law, central_interval},
    profile::overall_spread,
    rules::{Parameters, Vote, Weigher},
    shortlist::Shortlist,
    voter::Voter,
};

#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    pub prediction: f64,
    pub lower: f64,
    pub upper: f64,
    pub familiar: bool,
}

impl Outcome {
    pub const UNANSWERED: Self = Self { prediction: f64::NAN, lower: f64::NAN, upper: f64::NAN, familiar: false };
}

/// Some voters, weighed as if there were no others.
pub(crate) struct Panel<'a> {
    /// `[members]`, and their positions among all voters.
    members: Vec<&'a Voter<'a>>,
    positions: Vec<usize>,
    settings: &'a FusionSettings,
    weigher: Box<dyn Weigher>,
    shortlist: Option<Shortlist<'a>>,
    has_error_law: bool,
    /// The members that were heard on the last row. The vectors below are `[heard]`, and hold that row.
    heard: Vec<usize>,
    voters: Vec<&'a Voter<'a>>,
    caps: Vec<f64>,
    told: Vec<Vote<'a>>,
    judged: Vec<Vote<'a>>,
    weights: Vec<f64>,
    law_weights: Vec<f64>,
    laws: Vec<Law<'a>>,
}

impl<'a> Panel<'a> {
    pub fn new(all: &'a [Voter<'a>], positions: Vec<usize>, settings: &'a FusionSettings) -> Self {
        let members: Vec<&Voter<'_>> = positions.iter().map(|&position| &all[position]).collect();
        let profiles: Vec<&Profile> = members.iter().map(|voter| &*voter.judged).collect();
        let scale = settings.target_scale.unwrap_or_else(|| overall_spread(&profiles));
        let weigher = settings.rule.prepare(&profiles, Parameters { alpha: settings.alpha, scale });
        Self {
            shortlist: weigher.log_priors().and_then(|log_priors| Shortlist::new(&members, log_priors)),
            has_error_law: members.iter().any(|voter| voter.profile.error_law.is_some()),
            heard: (0..members.len()).collect(),
            voters: members.clone(),
            caps: members.iter().map(|voter| voter.weight_cap).collect(),
            told: Vec::new(),
            judged: Vec::new(),
            weights: vec![0.0; members.len()],
            law_weights: vec![0.0; members.len()],
            laws: Vec::new(),
            members,
            positions,
            settings,
            weigher,
        }
    }

    /// Settles who is heard on a row, and reads no estimate to do so. A contested row needs both sides.
    pub fn hear(&mut self, row: usize, is_contested: bool) {
        let Some(shortlist) = &mut self.shortlist else { return };
        self.heard.clear();
        if is_contested {
            self.heard.extend(0..self.members.len());
        } else {
            self.heard.extend(shortlist.of_row(row));
        }
        self.voters.clear();
        self.voters.extend(self.heard.iter().map(|&member| self.members[member]));
        self.caps.clear();
        self.caps.extend(self.voters.iter().map(|voter| voter.weight_cap));
        self.weights.resize(self.heard.len(), 0.0);
        self.law_weights.resize(self.heard.len(), 0.0);
    }

    /// `[heard]`: their positions among all voters.
    pub fn heard(&self) -> impl Iterator<Item = usize> {
        self.heard.iter().map(|&member| self.positions[member])
    }

    /// `[heard]`.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Whether any member does, heard or not.
    pub fn knows(&self, row: usize) -> bool {
        self.voters.iter().chain(&self.members).any(|voter| voter.answers.knows(row))
    }

    fn weigh(&mut self, row: usize, is_contested: bool) {
        self.told.clear();
        self.judged.clear();
        for (&member, &voter) in self.heard.iter().zip(&self.voters) {
            let vote = voter.vote(member, row);
            let judged = voter.standing.vote(&vote, &voter.judged);
            // A rule that reads densities rewards agreement. On a row that is one site's own, a converted mean would
            // draw in sites whose true answers are far off.
            let keeps_mean = self.settings.rule.needs_density() && !is_contested;
            self.judged.push(if keeps_mean { Vote { mean: vote.mean, ..judged } } else { judged });
            self.told.push(vote);
        }
        self.weigher.weigh(&self.judged, &mut self.weights);
        apply_caps(&mut self.weights, &self.caps);
    }

    pub fn regress(&mut self, row: usize, is_contested: bool) -> Outcome {
        let (prediction, (lower, upper)) = if let [alone] = self.voters[..] {
            // Every rule gives a lone site all the weight.
            self.weights[0] = 1.0;
            (alone.answers.mean[row], central_interval(&[alone.laws.of_row(row, 1.0)], self.settings.level))
        } else {
            self.weigh(row, is_contested);
            let prediction = self.told.iter().zip(&self.weights).map(|(vote, weight)| weight * vote.mean).sum();
            (prediction, self.interval(row, prediction, is_contested))
        };
        // A light site that is far off can pull the prediction out of the mixture's central part.
        Outcome { prediction, lower: lower.min(prediction), upper: upper.max(prediction), ..Outcome::UNANSWERED }
    }

    /// Fills the row's `probabilities` and `in_set`, `[classes]` each.
    pub fn classify(&mut self, row: usize, sets: &mut Sets, probabilities: &mut [f64], in_set: &mut [bool]) -> Outcome {
        self.weigh(row, false);
        let sites = self.voters.iter().zip(&self.told).zip(&self.weights).filter_map(|((voter, vote), &weight)| {
            let (residuals, alignment) = (&voter.profile.residuals, voter.alignment?);
            Some(AlignedVote { weight, probabilities: vote.probabilities, residuals, alignment })
        });
        pool(sites.clone(), self.weigher.sharpening(), probabilities);
        sets.fill(probabilities, sites, in_set);
        Outcome { prediction: likeliest(probabilities) as f64, ..Outcome::UNANSWERED }
    }

    /// On a contested row either unit may be the right one, so the interval must hold both.
    fn interval(&mut self, row: usize, prediction: f64, is_contested: bool) -> (f64, f64) {
        // Sites that all lack a law per row are mixed as version 1 mixes them.
        let is_averaged = !is_contested && self.has_error_law;
        if is_contested {
            self.law_weights.fill(1.0 / self.voters.len() as f64);
        } else {
            self.law_weights.copy_from_slice(&self.weights);
            self.weigher.reweigh_for_interval(&self.judged, &mut self.law_weights);
        }
        if is_averaged && self.settings.rule.needs_density() {
            let excesses = self.voters.iter().map(|voter| voter.laws.excess(row));
            claims_to_shares(&mut self.law_weights, &self.weights, excesses);
        }
        apply_caps(&mut self.law_weights, &self.caps);
        self.laws.clear();
        self.laws
            .extend(self.voters.iter().zip(&self.law_weights).map(|(voter, &share)| voter.laws.of_row(row, share)));
        if is_averaged {
            draw_together(&mut self.laws, &self.weights, prediction);
        }
        self.laws.retain(Law::counts);
        central_interval(&self.laws, self.settings.level)
    }
}

/// Hands the weight above a cap to the sites below theirs: in proportion to their weights, or evenly if those are 0.
fn apply_caps(weights: &mut [f64], caps: &[f64]) {
    // Each round pins at least one more site to its cap.
    for _ in 0..weights.len() {
        let excess: f64 = weights.iter().zip(caps).map(|(weight, cap)| (weight - cap).max(0.0)).sum();
        if excess == 0.0 {
            return;
        }
        let open = weights.iter().zip(caps).filter(|(weight, cap)| weight < cap);
        let (open_sites, open_weight) = open.fold((0.0, 0.0), |(count, sum), (weight, _)| (count + 1.0, sum + weight));
        if open_sites == 0.0 {
            let total: f64 = caps.iter().sum();
            weights.iter_mut().zip(caps).for_each(|(weight, cap)| *weight = cap / total);
            return;
        }
        for (weight, &cap) in weights.iter_mut().zip(caps) {
            let part = if open_weight > 0.0 { *weight / open_weight } else { 1.0 / open_sites };
            *weight = if *weight < cap { *weight + excess * part } else { cap };
        }
    }
}
