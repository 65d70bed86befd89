//! Which approaches are set against which, and their gains overall and at each site.

use confero_learn::{DecidingRow, Draw, Finding, Gain, Pair};

use crate::{approach::Approach, run::SeedOutcome, scope::Scope};

#[derive(Debug, Clone)]
pub(crate) struct Comparisons(pub Vec<Comparison>);

#[derive(Debug, Clone)]
pub(crate) struct Comparison {
    pub approach: Approach,
    pub base: Approach,
    pub overall: Gain,
    /// The site on which the overall finding turns, where one row or group holds most of that site's variance.
    pub deciding_site: Option<usize>,
    /// `[sites]`, over each site's own test rows.
    pub sites: Vec<Gain>,
}

/// What a member could do in place of training alone.
pub(crate) fn for_members() -> [Approach; 6] {
    use Approach::*;
    [Learned, Approach::fused(), FedAvgTuned, PooledWithSite, OwnLinear, OwnConstant]
}

/// What a client could do in place of asking the best single site.
pub(crate) fn for_clients() -> [Approach; 5] {
    use Approach::*;
    [Approach::fused(), FedAvg, Pooled, PooledLinear, PooledConstant]
}

impl Comparisons {
    pub(crate) fn new(scope: &Scope, outcomes: &[SeedOutcome]) -> Self {
        let mut wanted = Vec::new();
        wanted.extend(for_members().map(|approach| (approach, Approach::OWN_SITE)));
        wanted.extend(for_clients().map(|approach| (approach, Approach::BestSite)));
        wanted.extend([
            (Approach::NEW_SITE, Approach::BestOtherSite),
            (Approach::CHOSEN, Approach::OWN_SITE),
            (Approach::Learned, Approach::OwnLinear),
            (Approach::fused(), Approach::PooledConstant),
            (Approach::NEW_SITE, Approach::PooledConstant),
        ]);
        Self(wanted.into_iter().map(|(approach, base)| Comparison::new(approach, base, scope, outcomes)).collect())
    }

    pub(crate) fn of(&self, approach: Approach, base: Approach) -> &Comparison {
        let mut all = self.0.iter();
        all.find(|found| found.approach == approach && found.base == base).expect("only listed pairs are asked for")
    }
}

impl Comparison {
    fn new(approach: Approach, base: Approach, scope: &Scope, outcomes: &[SeedOutcome]) -> Self {
        let gain = |is_counted: &dyn Fn(usize) -> bool| gain([approach, base], is_counted, scope, outcomes);
        let sites = (0..scope.sites.len()).map(|site| gain(&|other| other == site)).collect();
        let mut comparison = Self { approach, base, overall: gain(&|_| true), deciding_site: None, sites };
        // An outlier that is trained on spoils its site's model, and so the errors on all of that site's test rows.
        for (site, outlier) in scope.site_outliers.iter().enumerate() {
            let Some(outlier) = outlier.filter(|_| comparison.overall.finding != Finding::NoClearGain) else {
                continue;
            };
            let without = gain(&|other| other != site);
            if without.finding != comparison.overall.finding {
                comparison.overall.finding = Finding::NoClearGain;
                comparison.overall.deciding_row =
                    Some(DecidingRow { row: outlier.row, estimate_without: without.estimate });
                comparison.deciding_site = Some(site);
            }
        }
        comparison
    }

    /// Each site's position and gain, the largest gain first.
    pub(crate) fn sorted_sites(&self) -> Vec<(usize, Gain)> {
        let mut sites: Vec<_> = self.sites.iter().copied().enumerate().collect();
        sites.sort_by(|a, b| b.1.estimate.total_cmp(&a.1.estimate));
        sites
    }
}

/// Of the first approach over the second, on the test rows of the sites that are counted.
fn gain(
    approaches: [Approach; 2],
    is_counted: &dyn Fn(usize) -> bool,
    scope: &Scope,
    outcomes: &[SeedOutcome],
) -> Gain {
    let mut pairs = Vec::new();
    for (seed, outcome) in outcomes.iter().enumerate() {
        let tests = &outcome.tests;
        let positions = tests.of_sites(is_counted);
        let [ours, base] = approaches.map(|approach| tests.losses(&positions, &outcome.of(approach).prediction));
        let pair = |at: usize| Pair { row: tests.rows[positions[at]], seed, ours: ours[at], base: base[at] };
        pairs.extend((0..positions.len()).map(pair));
    }
    let (_, first_rows) = Draw::of_rows(&pairs.iter().map(|pair| pair.row).collect::<Vec<_>>(), &scope.structure);
    pairs.iter_mut().zip(first_rows).for_each(|(pair, row)| pair.row = scope.table_rows[row]);
    Gain::of(pairs, scope.measure())
}
