//! A site's population as independent columns, and rows that are drawn from it.

use confero_curator::{Curator, CuratorError, Statistic};
use confero_smooth::standard_normal;
use confero_table::{Column, Table};
use rand::{Rng, RngExt, distr::weighted::WeightedIndex};
use serde::{Deserialize, Serialize};

use crate::{
    domain::{Domain, Range, Values},
    marginal::Marginal,
};

/// Of what a population costs, the count of its persons takes this share.
const SHARE_OF_COUNT: f64 = 0.2;
/// A column of levels takes this share of what one of numbers does. A wrong share of a level does a fit little harm.
const COST_OF_LEVELS: f64 = 0.4;
/// The count is at least this, and at least twice its noise, since sums are divided by it.
const FEWEST_PERSONS: f64 = 8.0;
/// Queries lie a little further out than the member's rows, and a share of them much further.
const USUAL_REACH: f64 = 1.1;
const WIDE_REACH: f64 = 2.0;
const WIDE_SHARE: f64 = 0.2;

/// It is stored, so that the same queries can be drawn again at no cost.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NoisyPopulation {
    pub persons: f64,
    pub(crate) columns: Vec<Marginal>,
}

impl NoisyPopulation {
    /// Spends `share` of the budget.
    pub(crate) fn measure(curator: &mut Curator, domains: &[Domain], share: f64) -> Result<Self, CuratorError> {
        let count = curator.release(Statistic::Persons, SHARE_OF_COUNT * share)?;
        let persons = count.sums[0].max(FEWEST_PERSONS).max(2.0 * count.sd).round();
        let cost = |domain: &Domain| if matches!(domain.values, Values::Range(_)) { 1.0 } else { COST_OF_LEVELS };
        let share = (1.0 - SHARE_OF_COUNT) * share / domains.iter().map(cost).sum::<f64>();
        let measure = |domain| Marginal::measure(curator, domain, persons, share * cost(domain));
        Ok(Self { persons, columns: domains.iter().map(measure).collect::<Result<_, _>>()? })
    }

    /// Its columns with their bounds and levels, which are public.
    pub fn domains(&self) -> serde_json::Value {
        self.columns.iter().map(|column| serde_json::json!(column.domain)).collect()
    }

    /// Rows that stand in for the site's.
    pub fn outline(&self, rows: usize, rng: &mut impl Rng) -> Table {
        self.draw(&vec![1.0; rows], 1.0, rng)
    }

    /// Rows that also cover the member's tails, and its rare levels.
    pub fn queries(&self, rows: usize, rng: &mut impl Rng) -> Table {
        let reaches = (0..rows).map(|_| if rng.random_bool(WIDE_SHARE) { WIDE_REACH } else { USUAL_REACH });
        self.draw(&Vec::from_iter(reaches), 0.7, rng)
    }

    /// `reaches` are `[rows]`, in standard deviations. Each level's share is raised to `power`.
    fn draw(&self, reaches: &[f64], power: f64, rng: &mut impl Rng) -> Table {
        let columns = self.columns.iter().map(|column| (&column.domain.name, column.draw(reaches, power, rng)));
        Table::new(columns).expect("a dictionary's names differ")
    }
}

impl Marginal {
    fn draw(&self, reaches: &[f64], power: f64, rng: &mut impl Rng) -> Column {
        let choices = WeightedIndex::new(self.shares.iter().map(|share| share.powf(power))).ok();
        let cell = |reach: &f64| match (&self.domain.values, &choices) {
            _ if rng.random::<f64>() < self.gaps => f64::NAN,
            (Values::Range(range), _) => range.nearest(self.centre + reach * self.sd * standard_normal(rng)),
            (_, choices) => choices.as_ref().map_or(f64::NAN, |choices| rng.sample(choices) as f64),
        };
        let cells = reaches.iter().map(cell);
        match &self.domain.values {
            Values::Range(Range { is_date: true, .. }) => Column::Dates(cells.collect()),
            Values::Range(_) => Column::Numbers(cells.collect()),
            Values::Two(low) => Column::Numbers(cells.map(|choice| low + choice).collect()),
            Values::Levels(levels) => {
                Column::Levels(cells.map(|choice| levels.get(choice as usize).filter(|_| !choice.is_nan())).collect())
            }
        }
    }
}

impl Range {
    /// A value that the dictionary allows. One past a bound is reflected at it.
    fn nearest(self, value: f64) -> f64 {
        let within = self.high - (self.high - self.low - (value - self.low).abs()).abs();
        let rounded = if self.step > 0.0 { (within / self.step).round() * self.step } else { within };
        rounded.clamp(self.low, self.high)
    }
}
