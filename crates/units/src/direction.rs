//! Whether a site has its target, or a column of two codes, the other way round.
//!
//! Such a site's predictions fall with what the other sites' rise with. Real sites differ in how steeply theirs rise,
//! so only a clear mirror image counts. docs/method.md gives the reasons for the constants.

use std::collections::BTreeMap;

use crate::{Scales, codes::Codes, scale::Pair};

/// In standard errors, for the whole of a site's slopes and for one of them. Both grow with the number of sites.
const LEAST_EVIDENCE: f64 = 1.5;
const LEAST_COLUMN_EVIDENCE: f64 = 2.5;
const LEAST_COSINE: f64 = 0.5;
/// A mirror image is at least this share as steep as the original.
const LEAST_STEEPNESS: f64 = 0.3;
/// Flatter slopes do little harm, and real sites differ in their signs.
const LEAST_COLUMN_SLOPE: f64 = 0.15;
/// How often each site's side is chosen anew.
const ROUNDS: usize = 4;

/// Which way one site's slopes point.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Lean {
    pub is_upward: bool,
    pub is_clear: bool,
}

/// `[sites]`: on which of two sides each lies, unless it has nothing to compare.
pub(crate) fn leans_of_targets(sites: &[&Scales]) -> Vec<Option<Lean>> {
    let peers: Vec<Vec<usize>> = (0..sites.len()).map(|site| peers(sites, site)).collect();
    let mut signs = vec![1.0; sites.len()];
    let mut agreements = vec![None; sites.len()];
    for _ in 0..ROUNDS {
        let before = signs.clone();
        for site in 0..sites.len() {
            agreements[site] = Agreement::of(sites[site], peers[site].iter().map(|&peer| (sites[peer], signs[peer])));
            signs[site] = agreements[site].map_or(1.0, |it| it.cosine.signum());
        }
        if signs == before {
            break;
        }
    }
    let least = LEAST_EVIDENCE + allowance(sites.len());
    let lean = |it: Agreement| Lean {
        is_upward: it.cosine > 0.0,
        is_clear: it.evidence >= least && it.cosine.abs() >= LEAST_COSINE && it.steepness >= LEAST_STEEPNESS,
    };
    // A small site's slopes are flat, but their direction still counts as a vote.
    let has_side = |it: &Agreement| it.evidence >= 1.0 || it.cosine.abs() >= LEAST_COSINE;
    agreements.into_iter().map(|agreement| agreement.filter(has_side).map(lean)).collect()
}

/// `[sites]`, for a column that the site codes as `codes` does.
pub(crate) fn leans_of_column(sites: &[&Scales], key: &str, codes: &Codes) -> Vec<Option<Lean>> {
    let least = LEAST_COLUMN_EVIDENCE + allowance(sites.len());
    let lean = |site: &&Scales| {
        let slope = site.trends.get(key).filter(|trend| trend.codes == *codes)?.slope;
        let evidence = slope.abs() / site.slope_error();
        let is_clear = evidence >= least && slope.abs() >= LEAST_COLUMN_SLOPE;
        (evidence >= 1.0).then_some(Lean { is_upward: slope > 0.0, is_clear })
    };
    sites.iter().map(lean).collect()
}

/// How far the largest of so many normal errors usually reaches.
fn allowance(sites: usize) -> f64 {
    (2.0 * (sites as f64).ln()).sqrt()
}

/// Whether two sites can be expected to have like slopes. In different ranges of a curve, both signs can be right.
pub(crate) fn overlap(one: &Scales, other: &Scales) -> bool {
    let is_apart =
        |key: &String| one.measured(key).zip(other.measured(key)).is_some_and(|(a, b)| Pair::new(a, b).is_apart());
    !one.columns.keys().any(is_apart)
}

fn peers(sites: &[&Scales], site: usize) -> Vec<usize> {
    let is_peer = |&other: &usize| {
        other != site && sites[site].classes == sites[other].classes && overlap(sites[site], sites[other])
    };
    (0..sites.len()).filter(is_peer).collect()
}

/// One site's slopes against the mean slopes of others.
#[derive(Debug, Clone, Copy)]
struct Agreement {
    cosine: f64,
    /// In standard errors.
    evidence: f64,
    /// Along the others' slopes, as a share of them.
    steepness: f64,
}

impl Agreement {
    /// Each of `others` has the sign that it counts with.
    fn of<'a>(site: &Scales, others: impl Iterator<Item = (&'a Scales, f64)>) -> Option<Self> {
        let pairs = slopes_beside(site, others);
        let sum = |term: fn(&[f64; 2]) -> f64| pairs.values().map(term).sum::<f64>();
        let product = sum(|[own, theirs]| own * theirs);
        let [own, theirs] = [sum(|[own, _]| own * own), sum(|[_, theirs]| theirs * theirs)];
        let error = site.slope_error() * theirs.sqrt();
        let cosine = product / (own * theirs).sqrt();
        cosine.is_finite().then(|| Self { cosine, evidence: product.abs() / error, steepness: product.abs() / theirs })
    }
}

/// The key of a column of two codes, if that alone sets `site` against `others`.
pub(crate) fn sole_cause<'a, 'b>(site: &'a Scales, others: impl Iterator<Item = &'b Scales>) -> Option<&'a String> {
    let pairs = slopes_beside(site, others.map(|other| (other, 1.0)));
    let total: f64 = pairs.values().map(|[own, theirs]| own * theirs).sum();
    let is_cause =
        |(key, [own, theirs]): &(&String, [f64; 2])| site.trends[*key].codes.0.len() == 2 && total > own * theirs;
    pairs
        .into_iter()
        .filter(is_cause)
        .min_by(|(_, a), (_, b)| (a[0] * a[1]).total_cmp(&(b[0] * b[1])))
        .map(|(key, _)| key)
}

/// By key: the site's slope, and the mean slope of the others that code the column alike.
fn slopes_beside<'a, 'b>(
    site: &'a Scales,
    others: impl Iterator<Item = (&'b Scales, f64)>,
) -> BTreeMap<&'a String, [f64; 2]> {
    let others: Vec<_> = others.collect();
    let mut pairs = BTreeMap::new();
    for (key, own) in &site.trends {
        let slope = |(other, sign): &(&Scales, f64)| {
            Some(sign * other.trends.get(key).filter(|it| it.codes == own.codes)?.slope)
        };
        let slopes: Vec<f64> = others.iter().filter_map(slope).collect();
        if !slopes.is_empty() {
            pairs.insert(key, [own.slope, slopes.iter().sum::<f64>() / slopes.len() as f64]);
        }
    }
    pairs
}
