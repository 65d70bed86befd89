//! Asking in two stages, so that a site predicts only the rows on which its prediction is read.
//!
//! Fusing the outcome gives the same bits as fusing whole answers, unless the settings ask to explain.

use confero_answers::{Abstention, Answerer, Answers, Profile, Query};
use confero_error_model::ErrorScales;
use confero_units::UnitCheck;
use rayon::prelude::*;

use crate::{FusionError, FusionSettings, Reply, fuse::rows_heard, shortlist::is_shortlisted};

/// Whether fusing under `settings` would leave some estimates unread.
pub(crate) fn can_spare(sites: &[&dyn Answerer], settings: &FusionSettings) -> bool {
    let summaries: Vec<_> = sites.iter().map(|site| &site.profile().summary).collect();
    let has_shortlist = settings.rule.needs_density() && is_shortlisted(sites.len());
    has_shortlist && !settings.explain && !summaries[0].task().reads_all_sites(&summaries)
}

/// `[sites]` answers, with blanks for the estimates that are not read. `None` if a site fails in the second stage:
/// which sites are heard was then worked out for too many.
pub(crate) fn ask_in_stages(
    sites: &[&dyn Answerer],
    query: Query<'_>,
    units: &UnitCheck,
    settings: &FusionSettings,
) -> Result<Option<Vec<Result<Answers, Abstention>>>, FusionError> {
    let first_stage = |site: &&dyn Answerer| match site.staged() {
        Some(staged) => Ok(with_blanks(staged.recognise(query)?, site.profile(), query.rows.rows())),
        None => site.answer(query),
    };
    let mut answers: Vec<_> = sites.par_iter().map(first_stage).collect();
    let replies = Reply::uncapped(sites.iter().map(|site| site.profile()), &answers);
    let heard = rows_heard(&replies, query.rows, units, settings)?;

    let second_stage = |(site, answers): (&&dyn Answerer, &mut Result<Answers, Abstention>)| {
        let (profile, Some(staged), Ok(answers)) = (site.profile(), site.staged(), answers) else { return Some(()) };
        // A site without a vote may still be compared by the check of units.
        let is_read = heard.rows(&profile.name).or(answers.familiar.as_deref()).unwrap_or_default();
        let rows: Vec<usize> = (0..is_read.len()).filter(|&row| is_read[row]).collect();
        if !rows.is_empty() {
            let estimates = staged.estimate(&query.rows.take(rows.iter().copied())).ok()?;
            estimates.check(profile, rows.len()).ok()?;
            fill_in(answers, &estimates, &rows);
        }
        Some(())
    };
    Ok(sites.par_iter().zip(&mut answers).try_for_each(second_stage).map(|()| answers))
}

/// Adds estimates that pass [`Answers::check`], and say nothing.
fn with_blanks(recognised: Answers, profile: &Profile, rows: usize) -> Answers {
    let zeros = || vec![0.0; rows];
    Answers {
        mean: vec![1.0 / profile.summary.width() as f64; rows * profile.summary.width()],
        uncertainty: profile.mean_uncertainty.map(|_| zeros()),
        error_scales: profile.errors.distribution.as_ref().map(|_| ErrorScales {
            below: zeros(),
            above: zeros(),
            own_share: zeros(),
        }),
        ..recognised
    }
}

/// `estimates` are those of `rows`, which are not empty.
fn fill_in(answers: &mut Answers, estimates: &Answers, rows: &[usize]) {
    let copy = |whole: &mut [f64], part: &[f64]| {
        let width = part.len() / rows.len();
        for (&row, values) in rows.iter().zip(part.chunks(width)) {
            whole[row * width..][..width].copy_from_slice(values);
        }
    };
    copy(&mut answers.mean, &estimates.mean);
    if let (Some(whole), Some(part)) = (&mut answers.uncertainty, &estimates.uncertainty) {
        copy(whole, part);
    }
    match (&mut answers.error_scales, &estimates.error_scales) {
        (Some(whole), Some(part)) => {
            whole.columns_mut().into_iter().zip(part.columns()).for_each(|(whole, part)| copy(whole, part));
        }
        (whole, _) => *whole = None,
    }
}
