//! Whether the rows are like those that the sites were trained on, and which columns make them unlike.

use confero_answers::FarOut;
use confero_columns::Columns;
use confero_fusion::Predictions;
use confero_table::{Column, Levels, lists_name};
use serde::Serialize;

use super::{Replacement, changed, drawn, shift::Shift};
use crate::{
    cases::Cases,
    inquiry::Inquiry,
    sites::SiteFacts,
    statistics::{Estimate, mean},
};

/// A site calls about one in a hundred of its own new rows unfamiliar, and a small site a few. More is drift.
pub(crate) const MOST_UNFAMILIAR: f64 = 0.05;
/// A column is a cause if it alone accounts for this share of the unfamiliar rows, and for half as many as any other.
const LEAST_MENDED: f64 = 0.25;
/// Or if its mean has moved by so many standard deviations, as it does in another unit.
const LEAST_SHIFT: f64 = 2.0;
/// Or if this share of its cells have a level that no site knows, or are empty where none was in training.
const LEAST_STRANGE: f64 = 0.25;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Drift {
    pub unfamiliar: Estimate,
    /// Whether a site withholds which rows it knows, so that fewer may be unfamiliar.
    pub is_withheld: bool,
    pub has_drifted: bool,
    /// The causes first.
    pub columns: Vec<ColumnDrift>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct ColumnDrift {
    pub column: String,
    pub is_cause: bool,
    /// The share of the unfamiliar rows that become familiar with a usual cell in this column. It is
    /// measured only if many rows are unfamiliar.
    pub mended: Option<f64>,
    /// Shares of all rows: with a cell far outside every site's range, a level that no site has learned, or none.
    pub far_out: f64,
    pub unseen: f64,
    pub empty: f64,
    /// How many standard deviations the mean lies above that of the nearest site, and 0 between two sites'. A hub does
    /// not tell.
    pub shift: Option<f64>,
    /// Whether its mean or its mix of levels clearly differs from training.
    pub has_shifted: bool,
    /// For levels that do: the share of rows that would need another level to match training.
    pub changed_share: Option<f64>,
    /// What the shift adds to the mean prediction, or to the mean risk.
    pub moves: Option<f64>,
    #[serde(skip)]
    change: Option<Shift>,
    /// Whether its empty cells are new, or go with unfamiliar rows.
    #[serde(skip)]
    pub has_strange_gaps: bool,
    /// The mean of that site.
    #[serde(skip)]
    usual: Option<f64>,
    /// Whether most cells lie to one side of every site's usual values.
    #[serde(skip)]
    pub is_one_sided: bool,
}

impl Drift {
    /// It asks about at most `count` rows per column. `event` is the class or horizon whose risk matters.
    pub(crate) fn new(
        cases: &Cases,
        predictions: &Predictions,
        event: Option<usize>,
        sites: &[SiteFacts],
        count: usize,
        inquiry: &mut Inquiry<'_>,
    ) -> Self {
        let all = cases.sample(0..cases.rows());
        let unfamiliar = all.share(&all.values(|row| f64::from(!predictions.familiar[row])));
        let is_withheld = predictions.is_familiar_withheld;
        let are_many = unfamiliar.lower > MOST_UNFAMILIAR && !is_withheld;
        let summaries = Columns::new(&cases.features, &all.rows);
        let describe = |(name, cells)| ColumnDrift::new(cases, name, cells, &summaries, predictions, sites);
        let mut columns: Vec<ColumnDrift> = cases.features.columns().map(describe).collect();
        columns.iter_mut().for_each(|column| column.is_cause = column.has_moved());
        let has_drifted = are_many || columns.iter().any(|column| column.is_cause);
        if are_many {
            let shares = mended_shares(cases, &columns, &predictions.familiar, count, inquiry).unwrap_or_default();
            let least = shares.iter().map(|share| share / 2.0).fold(LEAST_MENDED, f64::max);
            // Where two columns are amiss in the same rows, mending one mends no row. And where one has a plain fault,
            // rows lie near the edge, so that a usual cell in any other mends some. So the plain signs come first.
            let is_plain = |column: &ColumnDrift| column.strange() >= unfamiliar.value / 2.0;
            let is_explained = columns.iter().any(is_plain);
            for (position, column) in columns.iter_mut().enumerate() {
                column.mended = shares.get(position).copied();
                column.is_cause |=
                    is_plain(column) || !is_explained && column.mended.is_some_and(|mended| mended >= least);
            }
        } else if let Some(output) = event.or((predictions.forecast.width == 1).then_some(0)) {
            for ColumnDrift { column, change, moves, .. } in &mut columns {
                *moves = change.as_ref().and_then(|it| it.moves(cases, column, (predictions, output), count, inquiry));
            }
        }
        columns.sort_by(|a, b| b.weight().partial_cmp(&a.weight()).unwrap_or(std::cmp::Ordering::Equal));
        Self { unfamiliar, is_withheld, has_drifted, columns }
    }
}

impl ColumnDrift {
    fn new(
        cases: &Cases,
        name: &str,
        cells: &Column,
        summaries: &Columns,
        predictions: &Predictions,
        sites: &[SiteFacts],
    ) -> Self {
        let share = |rows: usize| rows as f64 / cases.rows() as f64;
        let marked =
            |all: &[FarOut]| all.iter().filter(|it| lists_name([&it.column], name)).map(|it| it.rows.len()).sum();
        let filled: Vec<usize> = (0..cases.rows()).filter(|&row| cells.is_filled(row)).collect();
        let centre =
            summaries.numbers.iter().find(|it| it.name == name && cases.are_enough(&filled)).map(|it| it.centre);
        let theirs = sites.iter().filter_map(|site| site.column(name)).filter(|column| column.sd > 0.0);
        let shifts = theirs.filter_map(|column| Some(((centre? - column.centre) / column.sd, column.centre)));
        let is_between = shifts.clone().any(|(shift, _)| shift > 0.0) && shifts.clone().any(|(shift, _)| shift < 0.0);
        let (shift, usual) = shifts.min_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).unzip();
        let mut tallies = predictions.findings.column_tallies.iter().filter(|tally| lists_name([&tally.name], name));
        let shift = shift.map(|shift| if is_between { 0.0 } else { shift });
        let persons = cases.persons.count(filled.iter().copied());
        let change = match (shift, centre.zip(usual)) {
            (Some(shift), Some((centre, usual))) => Shift::of_mean(shift, centre - usual, persons, sites),
            _ => Shift::of_levels(name, cells, persons, sites).filter(|_| cases.are_enough(&filled)),
        };
        let unfamiliar = |is_filled: bool| {
            let rows = (0..cases.rows()).filter(|&row| cells.is_filled(row) == is_filled);
            mean(&rows.map(|row| f64::from(!predictions.familiar[row])).collect::<Vec<_>>())
        };
        let was_full = sites.iter().all(|site| lists_name(&site.full_columns, name));
        Self {
            has_shifted: change.is_some(),
            changed_share: if let Some(Shift::Levels { share, .. }) = change { Some(share) } else { None },
            moves: None,
            change,
            has_strange_gaps: was_full
                || filled.is_empty()
                || unfamiliar(false) > 3.0 * unfamiliar(true) + LEAST_STRANGE,
            column: name.to_owned(),
            is_cause: false,
            mended: None,
            far_out: share(marked(&predictions.far_out)),
            unseen: share(marked(&predictions.findings.unseen)),
            empty: share(cases.rows() - filled.len()),
            shift,
            usual,
            is_one_sided: tallies.any(|tally| 2 * tally.above.max(tally.below) > tally.rows),
        }
    }

    /// Among many columns, one in another unit can leave most rows familiar. It is drift all the same.
    fn has_moved(&self) -> bool {
        self.is_one_sided
            || self.strange() >= LEAST_STRANGE
            || self.shift.is_some_and(|shift| shift.abs() >= LEAST_SHIFT)
    }

    /// The share of its cells with the commonest plain fault.
    fn strange(&self) -> f64 {
        self.far_out.max(self.unseen).max(if self.has_strange_gaps { self.empty } else { 0.0 })
    }

    fn weight(&self) -> (bool, Option<f64>, Option<f64>, Option<f64>, f64, Option<f64>) {
        let plain = Some(self.strange()).filter(|&share| share >= LEAST_STRANGE);
        (self.is_cause, plain, self.mended, self.moves.map(f64::abs), self.strange(), self.shift.map(f64::abs))
    }
}

/// `[columns]`, or none if `count` is 0. A usual cell is that of a familiar row, or else a site's mean. An empty one is
/// the last resort, since a predictor that is not ours may refuse it.
fn mended_shares(
    cases: &Cases,
    columns: &[ColumnDrift],
    familiar: &[bool],
    count: usize,
    inquiry: &mut Inquiry<'_>,
) -> Option<Vec<f64>> {
    let (known, strange): (Vec<usize>, Vec<usize>) = (0..cases.rows()).partition(|&row| familiar[row]);
    let count = Some(count.min(strange.len())).filter(|&count| count > 0)?;
    let rows = drawn(strange, count, 3);
    let donors = drawn(known, count, 4);
    let share = |ColumnDrift { column: name, usual, .. }: &ColumnDrift| {
        let cells = match (usual, cases.queries.get(name)?) {
            _ if !donors.is_empty() => Replacement::OfRows(&donors),
            (Some(mean), _) => Replacement::Given(Column::Numbers(vec![*mean; count])),
            (None, Column::Numbers(_)) => Replacement::Given(Column::Numbers(vec![f64::NAN; count])),
            (None, Column::Dates(_)) => Replacement::Given(Column::Dates(vec![f64::NAN; count])),
            (None, Column::Levels(_)) => {
                Replacement::Given(Column::Levels(Levels::from_iter(vec![None::<&str>; count])))
            }
        };
        let said = inquiry.ask_again(&changed(&cases.queries, &rows, name, cells), None)?;
        Some(said.familiar.iter().filter(|&&is_familiar| is_familiar).count() as f64 / count as f64)
    };
    columns.iter().map(share).collect()
}
