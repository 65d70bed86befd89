//! A site whose answers are fused, and the rows for which the check of units lets it count.

use confero_answers::Answers;
use confero_task::SiteFigures;
use confero_units::Standing;

pub(crate) struct Voter<'a> {
    pub name: &'a str,
    pub answers: &'a Answers,
    pub weight_cap: f64,
    pub standing: &'a Standing,
    /// As rules see them.
    pub figures: SiteFigures,
    /// `[rows]`, for a doubted site.
    pub own_rows: Option<Vec<bool>>,
    /// `[rows]`, where sites code a column differently.
    pub readable_rows: Option<Vec<bool>>,
}

impl Voter<'_> {
    fn may_answer(&self, row: usize) -> bool {
        self.own_rows.as_ref().is_none_or(|own_rows| own_rows[row])
    }

    fn reads(&self, row: usize) -> bool {
        self.readable_rows.as_ref().is_none_or(|readable_rows| readable_rows[row])
    }
}

/// The voters whose units or codes are in doubt, each with its position. All others count for every row.
pub(crate) struct Doubted<'a>(Vec<(usize, &'a Voter<'a>)>);

impl<'a> Doubted<'a> {
    pub fn among(voters: &'a [Voter<'a>]) -> Self {
        Self(
            voters
                .iter()
                .enumerate()
                .filter(|(_, voter)| voter.own_rows.is_some() || voter.readable_rows.is_some())
                .collect(),
        )
    }

    /// Fills `excluded` with the positions, ascending, of those that do not count for a row. Sites whose columns may
    /// each be right all count, unless the row is one side's own. Returns whether sites whose targets may each be right
    /// contest the row, so that it must get no number.
    pub fn exclude(&self, row: usize, excluded: &mut Vec<usize>) -> bool {
        let undecided = || self.0.iter().map(|(_, voter)| voter).filter(|voter| voter.standing.is_undecided());
        let is_claimed = undecided().any(|voter| voter.may_answer(row));
        let counts = |voter: &Voter<'_>| {
            voter.reads(row) && (voter.may_answer(row) || voter.standing.is_undecided() && !is_claimed)
        };
        excluded.clear();
        excluded.extend(self.0.iter().filter(|(_, voter)| !counts(voter)).map(|&(position, _)| position));
        !is_claimed && undecided().any(|voter| voter.standing.has_doubted_target())
    }
}
