//! From a row's cells to a network's inputs.

mod packed;
mod term;

use confero_table::SECONDS_PER_DAY;
use std::f64::consts::SQRT_2;

use confero_columns::{CLIP_LIMIT, Cells, Columns, LevelColumn, NumberColumn};
use confero_net::{Inputs, Packing};
use confero_smooth::Source;
use confero_statistics::evenly;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::site_data::SiteData;
pub(crate) use packed::BLOCK_ROWS;
use packed::Packed;
use term::Term;

/// The cycles of a date, in seconds.
const PERIODS: [f64; 3] = [SECONDS_PER_DAY, 7.0 * SECONDS_PER_DAY, 365.2425 * SECONDS_PER_DAY];
/// Training holds up to this many packed floats.
const MOST_HELD: usize = 32 << 20;
/// How many rows settle the edges of bins, and which cycles a date has.
const SAMPLE_ROWS: usize = 20_000;

/// How numbers become inputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Standardised,
    /// Standardised, and without the cycles of a date.
    Linear,
    /// Standardised, and softly clipped so that no outlier swamps a network.
    Clipped,
    /// Clipped further out, for a fit whose linear part should reach the tails.
    WidelyClipped,
    /// Clipped, and beside that piecewise linear over this many quantile bins (Gorishniy et al., 2022).
    Binned(usize),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Encoding {
    terms: Vec<Term>,
}

impl Encoding {
    /// A column that is constant at the site gives no input.
    pub(crate) fn new(data: &SiteData<'_>, style: Style) -> Self {
        let (sample, mut terms) = (evenly(&data.outline, SAMPLE_ROWS), Vec::new());
        for (index, column) in data.columns.numbers.iter().enumerate() {
            if column.sd > 0.0 {
                let filled = sample.iter().map(|&row| data.cells.number(index, row)).filter(|value| !value.is_nan());
                terms.extend(number_terms(index, column, filled.collect(), style));
            }
            terms.extend(column.has_gaps.then_some(Term::Gap { column: index }));
        }
        terms.extend(data.columns.levels.iter().enumerate().filter_map(|(index, column)| one_hot(index, column)));
        Self { terms }
    }

    pub(crate) fn width(&self) -> usize {
        self.terms.iter().map(Term::width).sum()
    }

    /// `[width]`.
    pub(crate) fn sources(&self, columns: &Columns) -> Vec<Source> {
        let of_term = |term: &Term| {
            let source = match *term {
                // Two levels then lie as far apart as two deviations of a number.
                Term::OneHot { column, .. } => Source { column: columns.numbers.len() + column, size: SQRT_2 },
                _ => Source { column: term.column(), size: 1.0 },
            };
            vec![source; term.width()]
        };
        self.terms.iter().flat_map(of_term).collect()
    }

    /// Whether an encoding that was read from a file is safe to use.
    pub(crate) fn fits(&self, columns: &Columns) -> bool {
        self.terms.iter().all(|term| match term {
            Term::OneHot { column, codes } => {
                let is_known = |level: &LevelColumn| codes.last().is_some_and(|&last| last <= level.gap_code());
                columns.levels.get(*column).is_some_and(is_known) && codes.is_sorted_by(|a, b| a < b)
            }
            Term::Bins { edges, .. } if edges.len() < 2 => false,
            _ => term.column() < columns.numbers.len(),
        })
    }

    fn layout(&self) -> impl Iterator<Item = Packing> {
        self.terms.iter().flat_map(Term::layout)
    }

    pub(crate) fn encode(&self, columns: &Columns, cells: &Cells<'_>, rows: &[usize]) -> Packed {
        Packed::new(&self.terms, columns, cells, rows)
    }

    /// `[rows, outputs]`. `predict` gets a block of rows at a time: their inputs, and their positions in those.
    pub(crate) fn outputs(
        &self,
        columns: &Columns,
        cells: &Cells<'_>,
        rows: &[usize],
        predict: impl Fn(&dyn Inputs, &[usize]) -> Vec<f32> + Sync,
    ) -> Vec<f64> {
        let of_block = |rows: &[usize]| predict(&self.encode(columns, cells, rows), &Vec::from_iter(0..rows.len()));
        let blocks: Vec<Vec<f32>> = rows.par_chunks(BLOCK_ROWS).map(of_block).collect();
        blocks.concat().into_iter().map(f64::from).collect()
    }

    /// Every row of a site's table, to be read many times.
    pub(crate) fn for_training<'a>(&'a self, data: &'a SiteData<'a>) -> Box<dyn Inputs + 'a> {
        let (columns, cells, rows) = (&data.columns, &data.cells, data.truths.values.len());
        if rows * self.layout().count() <= MOST_HELD {
            Box::new(self.encode(columns, cells, &Vec::from_iter(0..rows)))
        } else {
            Box::new(OnDemand { encoding: self, columns, cells })
        }
    }
}

fn number_terms(index: usize, column: &NumberColumn, mut values: Vec<f64>, style: Style) -> Vec<Term> {
    values.sort_by(f64::total_cmp);
    let median = values.get(values.len() / 2).copied().unwrap_or(column.centre);
    let is_usual = 2 * values.iter().filter(|&&value| value == median).count() > values.len();
    let origin = if is_usual { column.clip_to(median, CLIP_LIMIT) } else { 0.0 };
    let mut terms = match style {
        Style::Standardised | Style::Linear => vec![Term::Standardised { column: index }],
        Style::WidelyClipped => vec![Term::WidelyClipped { column: index }],
        Style::Clipped | Style::Binned(_) => vec![Term::Clipped { column: index, origin }],
    };
    let (Some(&lowest), Some(&highest)) = (values.first(), values.last()) else { return terms };
    if let Style::Binned(bins) = style {
        let mut edges: Vec<f64> = (0..=bins).map(|edge| values[edge * (values.len() - 1) / bins]).collect();
        edges.dedup();
        terms.extend((edges.len() > 2).then_some(Term::Bins { column: index, edges }));
    }
    // A cycle that the rows do not go round, or always meet at one point, would only repeat the trend or a constant.
    let is_seen =
        |period: &f64| highest - lowest >= 0.9 * period && values.iter().any(|value| (value - lowest) % period != 0.0);
    if column.is_date && style != Style::Linear {
        terms.extend(PERIODS.into_iter().filter(is_seen).map(|period| Term::Cycle { column: index, period }));
    }
    terms
}

fn one_hot(index: usize, column: &LevelColumn) -> Option<Term> {
    let rest = [(column.pooled > 0).then(|| column.other_code()), column.has_gaps.then(|| column.gap_code())];
    let codes: Vec<usize> = (0..column.keys.len()).chain(rest.into_iter().flatten()).collect();
    (codes.len() > 1).then_some(Term::OneHot { column: index, codes })
}

/// The rows of a table that is too large to be held twice. Each is encoded when it is needed.
struct OnDemand<'a> {
    encoding: &'a Encoding,
    columns: &'a Columns,
    cells: &'a Cells<'a>,
}

impl Inputs for OnDemand<'_> {
    fn width(&self) -> usize {
        self.encoding.width()
    }

    fn write_row(&self, row: usize, inputs: &mut [f32]) {
        self.write_rows(&[row], inputs, inputs.len());
    }

    /// A column's cells are fetched together, so that their misses of the cache overlap.
    fn write_rows(&self, rows: &[usize], block: &mut [f32], stride: usize) {
        let packed = self.encoding.encode(self.columns, self.cells, rows);
        packed.write_rows(&Vec::from_iter(0..rows.len()), block, stride);
    }
}

#[cfg(test)]
mod tests {
    use confero_table::{Column, Table};
    use confero_task::Framing;

    use super::*;
    use crate::{TrainOptions, site_data::SiteData};

    #[test]
    fn rows_that_are_encoded_on_demand_equal_those_that_are_held() {
        let wave =
            |step: f64| (0..300).map(|row| if row == 7 { f64::NAN } else { (row as f64 * step).sin() }).collect();
        let columns = [
            ("size", Column::Numbers(wave(1.0))),
            ("day", Column::Dates((0..300).map(|day| f64::from(day) * 86_400.0).collect())),
            ("colour", Column::Levels((0..300).map(|row| Some(["red", "green", "blue"][row % 3])).collect())),
            ("y", Column::Numbers(wave(0.3))),
        ];
        let table = Table::new(columns).unwrap();
        let data = SiteData::new(&table, "y", &Framing::NONE, &TrainOptions::default().check().unwrap()).unwrap();
        let encoding = &Encoding::new(&data, Style::Binned(4));
        let row_of = |inputs: &dyn Inputs, row: usize| {
            let mut values = vec![f32::NAN; inputs.width()];
            inputs.write_row(row, &mut values);
            values
        };
        let (held, on_demand) =
            (encoding.for_training(&data), OnDemand { encoding, columns: &data.columns, cells: &data.cells });
        for row in [0, 7, 255, 256, 299] {
            assert_eq!(row_of(&*held, row), row_of(&on_demand, row));
        }
        let (rows, stride) = (Vec::from_iter((0..300).rev()), held.width() + 3);
        let mut block = vec![-7.0; rows.len() * stride];
        on_demand.write_rows(&rows, &mut block, stride);
        for (&row, written) in rows.iter().zip(block.chunks(stride)) {
            assert_eq!(written, [row_of(&*held, row), vec![-7.0; 3]].concat());
        }
        // The last day lies past all four of its bins. The size and the colours follow the day.
        assert_eq!(row_of(&*held, 299)[1..5], [0.0, 0.0, 1.0, 1.0]);
        assert_eq!(row_of(&*held, 299)[12..], [1.0, 0.0, 0.0]);
    }
}
