//! What a client could do without a federation: pick one site, and ask only that.

use confero_trial::{TrainedSites, TrialError, lowest, validation_sample};

use crate::approach::{Approach, Predicted};

/// The site that errs least on all validation rows. And for each site's rows, the best of the other sites, as their
/// validation rows alone would pick it.
pub(super) fn predict(trained: TrainedSites<'_>) -> Result<[Predicted; 2], TrialError> {
    // [sites that the rows come from, sites that answer]
    let mut losses: Vec<Vec<f64>> = Vec::new();
    for rows in validation_sample(trained.sites) {
        let truths = trained.truths.take(rows);
        let total = |(site, answers)| match trained.silent.contains(&site) {
            true => f64::INFINITY,
            false => truths.losses(&trained.predictions(site, answers)).iter().sum(),
        };
        losses.push(trained.ask(rows)?.iter().enumerate().map(total).collect());
    }
    let best = best_site(&losses, None);
    let mut of_best = Vec::new();
    let mut of_best_other = Vec::new();
    for (home, site) in trained.sites.iter().enumerate() {
        let ask = |asked| trained.ask_one(asked, &site.test).map(|answers| trained.predictions(asked, &answers));
        of_best.extend(ask(best)?);
        of_best_other.extend(ask(best_site(&losses, Some(home)))?);
    }
    let predicted = |approach, prediction| Predicted { approach, prediction, intervals: None, traffic: None };
    Ok([predicted(Approach::BestSite, of_best), predicted(Approach::BestOtherSite, of_best_other)])
}

/// Neither the rows nor the model of the `absent` site count.
fn best_site(losses: &[Vec<f64>], absent: Option<usize>) -> usize {
    let present: Vec<usize> = (0..losses.len()).filter(|&site| Some(site) != absent).collect();
    let mut totals = vec![0.0; present.len()];
    for &home in &present {
        totals.iter_mut().zip(&present).for_each(|(total, &site)| *total += losses[home][site]);
    }
    present[lowest(totals).expect("there are two sites or more")]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_absent_site_neither_answers_nor_votes() {
        let losses = [vec![0.0, 9.0, 1.0], vec![2.0, 0.0, 4.0], vec![2.0, 1.0, 0.0]];
        assert_eq!([None, Some(0), Some(1)].map(|absent| best_site(&losses, absent)), [0, 1, 2]);
    }
}
