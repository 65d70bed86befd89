//! Whether a client gains by asking the federation. It has no model, and cannot say which site a row belongs to.

use confero_learn::{Finding, Gain};
use confero_report::{Answer, four_digits, percent};
use confero_task::Region;
use confero_trial::Intervals;

use super::short::unclear;
use crate::{approach::Approach, measurements::Measurements};

pub(super) fn answer(measured: &Measurements) -> Answer {
    let fused = Approach::fused();
    let measure = measured.measure();
    let mut reasons = vec![format!(
        "For rows like the members', fusing the answers of all sites gives {} of {}, which is {}",
        measured.scope.terms().an_error,
        measured.error(fused),
        measured.against(fused, Approach::BestSite, "from the best single site")
    )];
    reasons.extend(unless_better_than_constant(measured, fused));
    reasons.push(format!(
        "For rows from a site that has not joined, it gives {}, which is {}",
        measured.error(Approach::NEW_SITE),
        measured.against(Approach::NEW_SITE, Approach::BestOtherSite, "from the best single site")
    ));
    reasons.extend(unless_better_than_constant(measured, Approach::NEW_SITE));
    reasons.push(format!(
        "For a member's own rows, the fused {measure} is {}",
        measured.against(fused, Approach::OWN_SITE, "with each site on its own")
    ));
    let losers = measured.name_sites(fused, Gain::is_clear_loss);
    reasons.extend(losers.map(|sites| format!("Fusing is clearly worse than the site's own model at {sites}.")));
    let describe = |regions| match measured.scope.outcome.unanswered(0).region {
        Region::Intervals { .. } => Some(describe_intervals(regions, measured.scope.level)),
        Region::Sets(_) => Some(describe_sets(regions, measured.scope.level)),
        Region::Bands { .. } | Region::Unstated => None,
    };
    reasons.extend(measured.of(fused).intervals.and_then(describe));
    Answer::new("clients", "Does a client gain, with rows of no site?", (in_short(measured), false), reasons)
}

fn in_short(measured: &Measurements) -> &'static str {
    let gain = |approach, base| measured.comparisons.of(approach, base).overall;
    let beats_constant = |approach| gain(approach, Approach::PooledConstant).is_clear();
    let helps_outsiders =
        gain(Approach::NEW_SITE, Approach::BestOtherSite).is_clear() && beats_constant(Approach::NEW_SITE);
    let over_best_site = gain(Approach::fused(), Approach::BestSite);
    match over_best_site.finding {
        Finding::Helps if !beats_constant(Approach::fused()) => "Not clearly.",
        Finding::Helps if helps_outsiders => "Yes.",
        Finding::Helps => "Yes, if its rows are like the members'.",
        Finding::Harms => "No.",
        Finding::NoClearGain => unclear(&over_best_site, measured.scope.draw()),
    }
}

/// To beat a single site means little if all sites are poor.
fn unless_better_than_constant(measured: &Measurements, approach: Approach) -> Option<String> {
    let is_better = measured.comparisons.of(approach, Approach::PooledConstant).overall.is_clear();
    let constant = &format!("from always answering {}", measured.scope.terms().constant_answer);
    let comparison = measured.against(approach, Approach::PooledConstant, constant);
    (!is_better).then(|| format!("That {} is {comparison}", measured.measure()))
}

fn describe_sets(sets: Intervals, level: f64) -> String {
    let size = sets.width.map(|size| format!(", and have {size:.2} classes on average")).unwrap_or_default();
    format!("The fused sets at level {level} hold {} of the true classes{size}.", percent(sets.coverage))
}

fn describe_intervals(intervals: Intervals, level: f64) -> String {
    let Some(width) = intervals.width else {
        return format!("The sites have too few rows for intervals at level {level}: all are unbounded.");
    };
    let mut sentence = format!(
        "The fused intervals at level {level} hold {} of the true values, and are {} wide on average",
        percent(intervals.coverage),
        four_digits(width)
    );
    if intervals.unbounded > 0.0 {
        sentence += &format!(", but {} of them are unbounded, and so hold any value", percent(intervals.unbounded));
    }
    sentence + "."
}
