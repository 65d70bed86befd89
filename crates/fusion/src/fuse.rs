//! From every site's answers to one prediction per row.

use std::ops::Range;

use confero_table::Table;
use confero_task::{Forecast, Outcome, Pooling};
use confero_units::UnitCheck;
use rayon::prelude::*;

use crate::{
    FusionError, FusionSettings, Predictions, Reply, Share,
    assembly::Assembly,
    shortlist::{Heard, is_shortlisted},
    voter::Voter,
    weighing::{Block, Panels},
};

const BLOCK_ROWS: usize = 512;

/// Fuses the replies to `queries`. The order of the replies does not change a bit of the outcome.
///
/// A site that `units` doubts counts only for the rows that are shown to be its own. The parts of one file are in the
/// same units, and need only the default check.
pub fn fuse(
    replies: &[Reply<'_>],
    queries: &Table,
    units: &UnitCheck,
    settings: &FusionSettings,
) -> Result<Predictions, FusionError> {
    let rows = queries.rows();
    let assembly = Assembly::new(replies, queries, units, settings)?;
    let voters = assembly.voters(units, queries);
    let Some(pooling) = assembly.pooling.as_deref() else {
        return Ok(assembly.predictions(units, &Heard::default(), queries));
    };
    let of_block = |rows| {
        let block = Panels::new(&voters, pooling, settings).weigh(rows);
        (pooling.pool(&block.weights, settings.level), block)
    };
    let (forecasts, blocks): (Vec<Forecast>, Vec<Block>) = blocks(rows).map(of_block).unzip();
    let outcome = &assembly.outcome;
    let mut forecast = outcome.unanswered(0);
    for part in forecasts {
        forecast.append(outcome.task.relabelled(part, pooling.labels(), &outcome.labels, 0.0));
    }

    let weights = blocks.iter().flat_map(|block| block.weights.rows());
    let pairs = weights.flat_map(|row| row.sites.iter().map(move |&site| [site, row.row]));
    let heard = if is_shortlisted(voters.len()) { Heard::new(&voters, rows, pairs) } else { Heard::default() };
    Ok(Predictions {
        forecast,
        familiar: blocks.iter().flat_map(|block| &block.familiar).copied().collect(),
        shares: if settings.explain { shares(&voters, pooling, &blocks, outcome, settings.level) } else { Vec::new() },
        ..assembly.predictions(units, &heard, queries)
    })
}

/// The rows on which fusing would hear each site. The replies' estimates play no part.
pub(crate) fn rows_heard(
    replies: &[Reply<'_>],
    queries: &Table,
    units: &UnitCheck,
    settings: &FusionSettings,
) -> Result<Heard, FusionError> {
    let assembly = Assembly::new(replies, queries, units, settings)?;
    let voters = assembly.voters(units, queries);
    let Some(pooling) = assembly.pooling.as_deref() else { return Ok(Heard::default()) };
    let pairs: Vec<_> =
        blocks(queries.rows()).map(|rows| Panels::new(&voters, pooling, settings).heard(rows)).collect();
    Ok(Heard::new(&voters, queries.rows(), pairs.into_iter().flatten()))
}

/// Each site's part in the predictions.
fn shares(voters: &[Voter<'_>], pooling: &dyn Pooling, blocks: &[Block], outcome: &Outcome, level: f64) -> Vec<Share> {
    let share = |(site, voter): (usize, &Voter<'_>)| {
        let alone = outcome.task.relabelled(pooling.alone(site, level), pooling.labels(), &outcome.labels, f64::NAN);
        let uncertainty = voter.answers.uncertainty.clone();
        Share { site: voter.name.to_owned(), weight: vec![0.0; alone.rows()], alone, uncertainty }
    };
    let mut shares: Vec<Share> = voters.iter().enumerate().map(share).collect();
    for row in blocks.iter().flat_map(|block| block.weights.rows()) {
        row.sites.iter().zip(row.weights).for_each(|(&site, &weight)| shares[site].weight[row.row] = weight);
    }
    shares
}

fn blocks(rows: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
    (0..rows).into_par_iter().step_by(BLOCK_ROWS).map(move |start| start..rows.min(start + BLOCK_ROWS))
}
