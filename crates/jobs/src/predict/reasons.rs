//! Why a row has its prediction: each column's Shapley share of the distance from a usual row's.

use confero_answers::{Answerer, Staged};
use confero_fusion::Predictions;
use confero_model::Model;
use confero_sites::{Sites, usual_positive, usual_row};
use confero_table::{Column, Feature, Table, name_key};
use confero_task::{Forecast, TargetKind, label_positions, likeliest};
use rayon::prelude::*;

use super::shapley::Coalitions;
use crate::JobError;

const BASELINE: &str = "baseline";
const PREFIX: &str = "reason:";

pub struct Explainer<'a> {
    sites: &'a Sites,
    model: &'a Model,
    usual: Table,
    /// The class whose probability is explained. Without one, that is each row's likeliest.
    positive: Option<usize>,
}

/// In each row, the baseline and the shares add up to what is explained. All are NaN where that is.
#[derive(Debug, Clone, PartialEq)]
pub struct Reasons {
    /// Each column's name and its `[rows]` shares.
    pub shares: Vec<(String, Vec<f64>)>,
    /// `[rows]`: what the model gives the usual row.
    pub baseline: Vec<f64>,
}

impl Reasons {
    /// As columns of the output.
    pub fn columns(&self) -> impl Iterator<Item = (String, &[f64])> {
        let shares = self.shares.iter().map(|(column, shares)| (format!("{PREFIX}{column}"), &shares[..]));
        shares.chain([(BASELINE.to_owned(), &self.baseline[..])])
    }

    /// Whether the output may have a column of this name.
    pub(super) fn claims(name: &str) -> bool {
        name_key(name) == BASELINE || name_key(name).starts_with(PREFIX)
    }
}

impl<'a> Explainer<'a> {
    /// A chunk of more rows would take seconds.
    pub const CHUNK_ROWS: usize = 128;

    /// For one model in this process. Other sites would have to answer a thousand changed copies of each row.
    pub fn new(sites: &'a Sites, positive: Option<&str>) -> Result<Self, JobError> {
        let [site] = sites.local() else { return Err(JobError::NoLoneModel) };
        let model = site.model().ok_or(JobError::NoLoneModel)?;
        let profile = model.profile();
        let classes = if profile.task().kind() == TargetKind::Category { profile.summary.labels() } else { &[] };
        let position = |class: &str| {
            let unknown = || JobError::NoSuchClass { class: class.to_owned(), classes: classes.to_vec() };
            label_positions(&[class.to_owned()], classes)[0].ok_or_else(unknown)
        };
        let positive = positive.map(position).transpose()?.or(usual_positive(profile));
        Ok(Self { sites, model, usual: usual_row(model), positive })
    }

    /// For classes, what the reasons add up to.
    pub fn subject(&self) -> Option<String> {
        let summary = &self.model.profile().summary;
        let class = |class: usize| format!("the class {:?}", summary.labels()[class]);
        let class = self.positive.map_or_else(|| "each row's likeliest class".to_owned(), class);
        (summary.task().kind() == TargetKind::Category).then(|| format!("the probability of {class}"))
    }

    /// `predictions` are those of `queries`.
    pub fn reasons(&self, queries: &Table, predictions: &Predictions) -> Result<Reasons, JobError> {
        let wanted: Vec<Feature> = self.sites.columns().cloned().collect();
        let translated = self.sites.translation()?.map(|it| it.select(queries, &wanted, None)).transpose()?;
        let rows = self.beneath_usual(translated.as_ref().map_or(queries, |it| &it.table));
        let horizons = &predictions.shown_horizons()[..];
        let explain = |row: usize| {
            let given = predictions.forecast.row(row);
            let class = self.positive.unwrap_or_else(|| likeliest(given));
            let read = |means| self.explained(means, class, horizons.first());
            match read(given.to_vec())[0] {
                given if given.is_nan() => (vec![f64::NAN; self.usual.columns().len()], f64::NAN),
                given => shares(&rows.take([0, row + 1]), given, |mixed| read(self.means(mixed))),
            }
        };
        let (by_row, baseline): (Vec<Vec<f64>>, _) = (0..queries.rows()).into_par_iter().map(explain).unzip();
        let of_column = |(column, (name, _)): (usize, (&str, _))| {
            (name.to_owned(), by_row.iter().map(|shares| shares[column]).collect())
        };
        Ok(Reasons { shares: self.usual.columns().enumerate().map(of_column).collect(), baseline })
    }

    /// The usual row and then the queries, as the model reads them.
    fn beneath_usual(&self, queries: &Table) -> Table {
        let queries = self.model.declared().apply(queries);
        let read = |(name, usual): (&'_ str, &Column)| Some((name.to_owned(), queries.get(name)?.in_kind_of(usual)));
        let mut table = Table::with_rows(queries.rows());
        for (name, cells) in self.usual.columns().filter_map(read) {
            table.push(name, cells).expect("they are the columns of one table");
        }
        self.usual.clone().stacked(&table)
    }

    /// `[rows, labels]`. Unless noisy passes make the mean, one pass gives it, and saves the work for u.
    fn means(&self, rows: &Table) -> Vec<f64> {
        let sampled = self.model.settings().passes.and_then(|_| self.model.site().estimate(rows).ok());
        sampled.map_or_else(|| self.model.single_pass(rows), |answers| answers.mean)
    }

    /// `[rows]`, from their `[rows, labels]` means.
    fn explained(&self, means: Vec<f64>, class: usize, horizon: Option<&String>) -> Vec<f64> {
        let summary = &self.model.profile().summary;
        let means = Forecast::of_means(means, summary.width());
        match horizon {
            Some(time) => summary.task().relabelled(means, summary.labels(), std::slice::from_ref(time), f64::NAN).mean,
            None => means.mean.into_iter().skip(class).step_by(means.width).collect(),
        }
    }
}

/// The `[columns]` shares and the baseline. `pair` holds the usual row and the one for which the model has `given`.
fn shares(pair: &Table, given: f64, predict: impl Fn(&Table) -> Vec<f64>) -> (Vec<f64>, f64) {
    let is_player: Vec<bool> = pair.columns().map(|(_, cells)| differ(cells)).collect();
    let coalitions = Coalitions::new(is_player.iter().filter(|&&is_player| is_player).count());
    let mut players = 0..;
    let mixed = pair.columns().zip(&is_player).map(|((name, cells), &is_player)| {
        let player = is_player.then(|| players.next()).flatten();
        let having = player.map_or_else(|| vec![false; coalitions.count()], |player| coalitions.having(player));
        (name, cells.take(having.into_iter().map(usize::from)))
    });
    let mut values = predict(&Table::new(mixed).expect("they are the columns of one table"));
    // The two differ by rounding at most, and the sum is to be the number that stands in the output.
    values.pop();
    values.push(given);
    let mut shares = coalitions.shares(&values).into_iter();
    (is_player.iter().map(|is_player| is_player.then(|| shares.next()).flatten().unwrap_or(0.0)).collect(), values[0])
}

fn differ(pair: &Column) -> bool {
    match pair {
        Column::Numbers(cells) | Column::Dates(cells) => cells[0] != cells[1],
        Column::Levels(levels) => levels.codes()[0] != levels.codes()[1],
    }
}
