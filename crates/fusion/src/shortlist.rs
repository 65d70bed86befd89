//! The sites that rule `familiarity` hears on a row, chosen by what is known before any of them predicts.
//!
//! docs/method.md gives the reasons for the constants.

use std::collections::HashMap;

use confero_task::DENSITY_POWER;

use crate::voter::Voter;

/// The sites with the strongest claims to a row are heard, as many as this.
const PLACES: usize = 12;
/// So is any other site whose log-claim comes this close to the strongest.
const CLOSE: f64 = 3.0;

/// Whether this many sites are too many to hear them all.
pub(crate) fn is_shortlisted(sites: usize) -> bool {
    sites > PLACES
}

/// For sites by name, the `[rows]` on which each is heard. The default has no site, as if there were no shortlist.
#[derive(Default)]
pub(crate) struct Heard(HashMap<String, Vec<bool>>);

impl Heard {
    /// `pairs` are the positions of a voter and a row.
    pub fn new(voters: &[Voter<'_>], rows: usize, pairs: impl Iterator<Item = [usize; 2]>) -> Self {
        let mut heard = vec![vec![false; rows]; voters.len()];
        pairs.for_each(|[voter, row]| heard[voter][row] = true);
        Self(voters.iter().map(|voter| voter.name.to_owned()).zip(heard).collect())
    }

    /// `[rows]`. `None` for a site that has no vote.
    pub fn rows(&self, site: &str) -> Option<&[bool]> {
        self.0.get(site).map(Vec::as_slice)
    }
}

pub(crate) struct Shortlist<'a> {
    /// `[sites]`.
    candidates: Vec<Candidate<'a>>,
    /// `[sites]`: the last row's log-claims.
    claims: Vec<f64>,
    /// Those of the sites without a cap, in no order.
    uncapped: Vec<f64>,
}

struct Candidate<'a> {
    /// `[rows]`.
    log_densities: &'a [f64],
    log_prior: f64,
    is_capped: bool,
}

impl<'a> Shortlist<'a> {
    /// `log_priors` are `[voters]`. `None` if all of them are always heard.
    pub fn new(voters: &[&'a Voter<'a>], log_priors: Vec<f64>) -> Option<Self> {
        if !is_shortlisted(voters.len()) {
            return None;
        }
        let candidate = |(voter, log_prior): (&&'a Voter<'a>, f64)| {
            let log_densities = voter.answers.log_density.as_deref()?;
            Some(Candidate { log_densities, log_prior, is_capped: voter.weight_cap < 1.0 })
        };
        let candidates = voters.iter().zip(log_priors).map(candidate).collect::<Option<_>>()?;
        Some(Self { candidates, claims: Vec::new(), uncapped: Vec::new() })
    }

    /// The positions of the sites that are heard, ascending. Sites that tie are heard together, so no name matters.
    pub fn of_row(&mut self, row: usize) -> impl Iterator<Item = usize> {
        let claim = |site: &Candidate<'_>| DENSITY_POWER * site.log_densities[row] + site.log_prior;
        self.claims.clear();
        self.claims.extend(self.candidates.iter().map(claim));
        let least = self.least_claim();
        (0..).zip(&self.claims).filter_map(move |(position, &claim)| (claim >= least).then_some(position))
    }

    /// A site with a cap takes no place, so that there are always sites to take the weight above it.
    fn least_claim(&mut self) -> f64 {
        let uncapped = self.candidates.iter().zip(&self.claims).filter(|(site, _)| !site.is_capped);
        self.uncapped.clear();
        self.uncapped.extend(uncapped.map(|(_, claim)| claim));
        if self.uncapped.len() < PLACES {
            return f64::NEG_INFINITY;
        }
        let (stronger, &mut last, _) = self.uncapped.select_nth_unstable_by(PLACES - 1, |a, b| b.total_cmp(a));
        last.min(stronger.iter().copied().fold(last, f64::max) - CLOSE)
    }
}
