//! Telling the member's own site from the others. Its answers would be the member's own rows, heard again.

use confero_columns::ColumnScale;
use confero_table::name_key;
use confero_task::{TargetSummary, label_positions};

/// The mean target of the member's own site is off by at most the first number of standard deviations, as its table
/// grows, plus the second over the root of its rows, by the noise of protection.
const DRIFT_SDS: f64 = 0.5;
const CHANCE_SDS: f64 = 5.0;

/// What a site that was trained on the member's rows would tell.
pub struct OwnSite {
    pub(crate) name: String,
    /// Each with its rows: without the outlying targets, and with them, which some models keep.
    pub(crate) summaries: [(u64, TargetSummary); 2],
    pub(crate) scales: Vec<ColumnScale>,
    /// See [`Profile::source`](confero_answers::Profile::source).
    pub(crate) source: u16,
}

impl OwnSite {
    /// Without the outlying targets.
    pub(crate) fn summary(&self) -> &TargetSummary {
        &self.summaries[0].1
    }

    pub fn has_name(&self, site: &str) -> bool {
        name_key(site) == name_key(&self.name)
    }

    /// Why a site is the member's own, if it is. `scales` are empty if they are not told.
    pub fn recognise(
        &self,
        site: &str,
        source: Option<u16>,
        rows: u64,
        summary: &TargetSummary,
        scales: &[ColumnScale],
    ) -> Option<&'static str> {
        // Two sites may well have as many rows of each label, so without a mean the columns must match too.
        let has_our_columns = !scales.is_empty() && scales.iter().all(|scale| self.scales.contains(scale));
        let is_same = source == Some(self.source) && self.has_similar_target(rows, summary)
            || self.has_target(rows, summary) && (summary.mean().is_some() || has_our_columns);
        self.has_name(site)
            .then_some("it is the member's own")
            .or(is_same.then_some("it was trained on the member's own rows"))
    }

    /// A warning of a site that is like the member, and tells too little to be recognised.
    pub fn doubt(&self, site: &str, rows: u64, summary: &TargetSummary, scales: &[ColumnScale]) -> Option<String> {
        let is_alike = scales.is_empty() && self.has_target(rows, summary);
        (is_alike && self.recognise(site, None, rows, summary, scales).is_none()).then(|| {
            format!(
                "site {site:?} has as many rows as the member. If it is the member's own, the verdict is too kind: give \
                 the member that name"
            )
        })
    }

    /// Sites that follow one design, such as a calendar, have the same tag. It leaves the targets out, since anyone who
    /// knows the design could else test guesses at them.
    fn has_similar_target(&self, rows: u64, theirs: &TargetSummary) -> bool {
        let sds = DRIFT_SDS + CHANCE_SDS / (rows.min(self.summaries[0].0) as f64).sqrt();
        let sd = self.summaries[1].1.sd().max(theirs.sd());
        self.summary().mean().zip(theirs.mean()).is_none_or(|(ours, theirs)| (ours - theirs).abs() <= sds * sd)
    }

    fn has_target(&self, rows: u64, theirs: &TargetSummary) -> bool {
        self.summaries.iter().any(|(own_rows, ours)| {
            let moments = |summary: &TargetSummary| [summary.mean().unwrap_or_default(), summary.sd()];
            let is_close = |(a, b): (f64, f64)| (a - b).abs() <= 1e-9 * ours.sd();
            let positions = label_positions(ours.labels(), theirs.labels()).into_iter();
            let counts = positions.map(|position| theirs.counts().get(position?));
            *own_rows == rows
                && moments(ours).into_iter().zip(moments(theirs)).all(is_close)
                && ours.labels().len() == theirs.labels().len()
                && counts.eq(ours.counts().iter().map(Some))
        })
    }
}

#[cfg(test)]
mod tests {
    use confero_task::Task;

    use super::*;

    #[test]
    fn a_site_of_the_same_design_with_other_targets_is_not_the_members_own() {
        let around = |mean: f64| Task::Regression.summarise(&[mean - 1.0, mean + 1.0], &[], Default::default());
        let summaries = [(400, around(10.0)), (400, around(10.0))];
        let own = OwnSite { name: "north".into(), summaries, scales: Vec::new(), source: 7 };
        let is_own = |source, mean| own.recognise("south", Some(source), 390, &around(mean), &[]).is_some();
        assert_eq!([is_own(7, 10.3), is_own(7, 12.0), is_own(8, 10.3)], [true, false, false]);
    }
}
