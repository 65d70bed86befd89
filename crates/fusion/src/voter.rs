//! A site whose answers are fused, and the rows for which the check of units lets it count.

use std::borrow::Cow;

use confero_table::Table;

use crate::{Answers, Profile, classes::Alignment, interval::Laws, rules::Vote, units::Standing};

pub(crate) struct Voter<'a> {
    pub profile: &'a Profile,
    pub answers: &'a Answers,
    pub laws: Laws<'a>,
    pub weight_cap: f64,
    pub standing: &'a Standing,
    /// The profile as rules see it.
    pub judged: Cow<'a, Profile>,
    /// For a classifier.
    pub alignment: Option<&'a Alignment<'a>>,
    /// `[rows]`, for a doubted site.
    own_rows: Option<Vec<bool>>,
}

impl<'a> Voter<'a> {
    pub fn new(
        profile: &'a Profile,
        answers: &'a Answers,
        weight_cap: f64,
        standing: &'a Standing,
        queries: &Table,
    ) -> Self {
        let judged = standing.profile(profile);
        let (laws, own_rows) = (Laws::new(profile, answers), standing.own_rows(queries));
        Self { profile, answers, laws, weight_cap, standing, judged, own_rows, alignment: None }
    }

    pub fn aligned(self, alignment: &'a Alignment<'a>) -> Self {
        Self { judged: Cow::Borrowed(&alignment.profile), alignment: Some(alignment), ..self }
    }

    /// `site` is its position among the sites that the rule was prepared for.
    pub fn vote(&self, site: usize, row: usize) -> Vote<'_> {
        let vote = Vote::new(site, self.profile, self.answers, row);
        match self.alignment {
            Some(alignment) => vote.for_classes(&alignment.profile, alignment.row(row)),
            None => vote,
        }
    }

    fn may_answer(&self, row: usize) -> bool {
        self.own_rows.as_ref().is_none_or(|own_rows| own_rows[row])
    }
}

/// The voters whose units are in doubt, each with its position. All others count for every row.
pub(crate) struct Doubted<'a>(Vec<(usize, &'a Voter<'a>)>);

impl<'a> Doubted<'a> {
    pub fn among(voters: &'a [Voter<'a>]) -> Self {
        Self(voters.iter().enumerate().filter(|(_, voter)| voter.standing.is_doubted()).collect())
    }

    /// Fills `excluded` with the positions, ascending, of those that do not count for a row. Sites that may each be
    /// right all count, unless the row is one side's own. Returns whether their targets then contest the row.
    pub fn exclude(&self, row: usize, excluded: &mut Vec<usize>) -> bool {
        let undecided = || self.0.iter().map(|(_, voter)| voter).filter(|voter| voter.standing.is_undecided());
        let is_claimed = undecided().any(|voter| voter.may_answer(row));
        let counts = |voter: &Voter<'_>| voter.may_answer(row) || voter.standing.is_undecided() && !is_claimed;
        excluded.clear();
        excluded.extend(self.0.iter().filter(|(_, voter)| !counts(voter)).map(|&(position, _)| position));
        !is_claimed && undecided().any(|voter| voter.standing.has_doubted_target())
    }
}
