//! The columns of the output: those of the task, and those that every task has.

use confero_table::name_key;
use confero_task::{Forecast, ForecastColumn, Layout, NamedValues, OutputColumn, Task, ValueKind, Values};

use crate::{Predictions, Share};

const FAMILIAR: OutputColumn =
    OutputColumn::new("familiar", ValueKind::Flag, "Whether any site knows rows like this one.");
const ANSWERED: OutputColumn =
    OutputColumn::new("answered", ValueKind::Count, "How many sites were fused.").only_in(Layout::Table);
/// Only predictions under a dictionary have it.
pub const ERROR_COLUMN: OutputColumn = OutputColumn::new(
    "error",
    ValueKind::Text,
    "Which cells the dictionary does not allow. Such a row has no prediction. It is empty for any other row.",
);
const WEIGHT: OutputColumn = OutputColumn::new(
    "weight",
    ValueKind::Weight,
    "The site's weight. In each row, the weights of all sites sum to 1.",
);
const UNCERTAINTY: OutputColumn = OutputColumn::new(
    "uncertainty",
    ValueKind::NumberOrEmpty,
    "The variance u of the site's passes, if its model has one.",
);

/// The columns of the fused prediction, in order.
pub fn fused_columns(task: Task, layout: Layout) -> impl Iterator<Item = OutputColumn> {
    let own = task.columns().iter().map(|own| own.column);
    own.chain([FAMILIAR, ANSWERED]).filter(move |column| column.is_in(layout))
}

/// The columns that explain one site's part, in order. In a table, `:SITE` ends their names.
pub fn site_columns(task: Task, layout: Layout) -> impl Iterator<Item = OutputColumn> {
    let own = task.site_columns().iter().map(|own| own.column);
    [WEIGHT].into_iter().chain(own).chain([UNCERTAINTY]).filter(move |column| column.is_in(layout))
}

impl Predictions {
    /// Those of [`fused_columns`], and then any [`ERROR_COLUMN`].
    pub fn columns(&self, layout: Layout) -> Vec<NamedValues<'_>> {
        let mut columns = self.read(self.outcome.task.columns(), &self.forecast, layout);
        columns.push((FAMILIAR.name.to_owned(), Values::Flags(&self.familiar)));
        if ANSWERED.is_in(layout) {
            columns.push((ANSWERED.name.to_owned(), Values::Counts(vec![self.answered.len() as u32; self.rows()])));
        }
        columns.extend(self.errors.clone().map(|errors| (ERROR_COLUMN.name.to_owned(), Values::Texts(errors))));
        columns
    }

    /// Those of [`site_columns`], with `None` for what the site did not tell.
    pub fn share_columns<'a>(&self, layout: Layout, share: &'a Share) -> Vec<(String, Option<Values<'a>>)> {
        let own = self.read(self.outcome.task.site_columns(), &share.alone, layout);
        let mut columns = vec![(WEIGHT.name.to_owned(), Some(Values::Numbers(share.weight[..].into())))];
        columns.extend(own.into_iter().map(|(name, values)| (name, Some(values))));
        columns.push((UNCERTAINTY.name.to_owned(), share.uncertainty.as_deref().map(|u| Values::Numbers(u.into()))));
        columns
    }

    /// A table's columns: the fused ones, then those of each of `sites`, whether it answered or not.
    pub fn table(&self, sites: &[String]) -> Vec<NamedValues<'_>> {
        let filled = |filler: f64| Values::Numbers(vec![filler; self.rows()].into());
        let mut columns = self.columns(Layout::Table);
        for site in sites {
            let of_site: Vec<NamedValues<'_>> = match self.shares.iter().find(|share| share.site == *site) {
                Some(share) => {
                    let told = self.share_columns(Layout::Table, share).into_iter();
                    told.map(|(name, values)| (name, values.unwrap_or_else(|| filled(f64::NAN)))).collect()
                }
                None => {
                    let no_rows = Share::unanswered(site, &self.outcome, 0);
                    let names = self.share_columns(Layout::Table, &no_rows).into_iter().map(|(name, _)| name);
                    names.map(|name| (name.clone(), filled(if name == WEIGHT.name { 0.0 } else { f64::NAN }))).collect()
                }
            };
            columns.extend(of_site.into_iter().map(|(name, values)| (name_for_site(&name, site), values)));
        }
        columns
    }

    fn read<'a>(&self, columns: &[ForecastColumn], forecast: &'a Forecast, layout: Layout) -> Vec<NamedValues<'a>> {
        let shown = columns.iter().filter(|own| own.column.is_in(layout));
        ForecastColumn::read_all(shown, forecast, &self.outcome, &self.shown_horizons())
    }
}

/// The name that one of [`site_columns`] has in a table.
pub fn name_for_site(column: &str, site: &str) -> String {
    format!("{column}:{site}")
}

/// The first of `kept`, as its [`name_key`], that would give a table of predictions two columns of one name.
pub fn clashing_name(kept: &[String], task: Task, explain: bool) -> Option<String> {
    let (per_label, single): (Vec<_>, Vec<_>) =
        fused_columns(task, Layout::Table).partition(|column| column.kind.is_repeated());
    let mut taken: Vec<String> = single.iter().map(|column| column.name.to_owned()).collect();
    let of_sites = site_columns(task, Layout::Table).filter(|_| explain).map(|column| column.name);
    let prefixes: Vec<&str> = per_label.iter().map(|column| column.name).chain(of_sites).collect();
    for key in kept.iter().map(|name| name_key(name)) {
        if taken.contains(&key) || key.split_once(':').is_some_and(|(prefix, _)| prefixes.contains(&prefix)) {
            return Some(key);
        }
        taken.push(key);
    }
    None
}
