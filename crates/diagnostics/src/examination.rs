//! From a table and what the user said of it, to those that training takes.

#[cfg(test)]
mod tests;
mod ties;

use confero_notice::{Notice, Remedy};
use confero_table::{Column, Spellings, Table, lists_name};
use confero_task::{FOUND_PERSONS, Found, Framing, TargetError, TargetKind, Truths, with_signed_times};

use crate::{
    baseline_rows::{filled_in, stranded_columns},
    codes, date_codes,
    events::{doubt_event, refuse_follow_up, refuse_unnamed_event},
    giveaway,
    target::{as_classes_or_numbers, is_constant, is_often_zero, refuse_doubtful_na},
};

/// A line names no more columns than this.
const MOST_NAMED: usize = 6;

pub struct Examined {
    /// It has the same rows, as [`Table::for_training`] reads them. If some are of one person, it also has the column
    /// [`FOUND_PERSONS`].
    pub table: Table,
    /// With its task, and with what was found.
    pub framing: Framing,
    /// What was done, with the way to undo it.
    pub notes: Vec<Notice>,
    /// What the user should see to.
    pub warnings: Vec<Notice>,
}

/// What an earlier examination left in `framing` is forgotten.
pub fn examine(table: &Table, target: &str, framing: &Framing) -> Result<Examined, TargetError> {
    examine_sites(table, target, framing, None)
}

/// For the rows of several sites, which the column `site` tells. Each site's persons are found among its own rows.
pub fn examine_sites(
    table: &Table,
    target: &str,
    framing: &Framing,
    site: Option<&str>,
) -> Result<Examined, TargetError> {
    let (target, _) = table.named_column(target)?;
    framing.named_features().iter().try_for_each(|name| table.column(name).map(drop))?;
    let mut examined = Examined {
        table: table.for_training().filter_columns(|name| name != FOUND_PERSONS),
        framing: framing.with_found(Found::default()),
        notes: Vec::new(),
        warnings: Vec::new(),
    };
    if !framing.is_described() {
        refuse_doubtful_na(table, target, examined.table.column(target)?)?;
    }
    examined.settle_target(target, table.spellings(target))?;
    examined.empty_date_codes(target, site)?;
    let identifiers = examined.tie_rows(target, site)?;
    examined.mend_features(target, site, &identifiers)?;
    examined.find_zero_minimum(target)?;

    let Examined { table, framing, warnings, .. } = &mut examined;
    let truths = Truths::for_training(table, target, framing)?;
    let features = framing.for_sharing().features(table, target)?.without(site.as_slice())?;
    warnings.extend(giveaway::check(&features, &truths, framing)?);
    // Training itself warns of a single class.
    if truths.outcome.task.kind() == TargetKind::Quantity && is_constant(&truths) {
        let cause =
            "the target has the same value in every row, so the model can only repeat it, with intervals of no width";
        warnings.push(cause.into());
    }
    Ok(examined)
}

impl Examined {
    /// Empties its codes for missing, and settles the task.
    fn settle_target(&mut self, target: &str, spellings: Option<&Spellings>) -> Result<(), TargetError> {
        if !self.framing.is_described() {
            let bounds = self.framing.bounds();
            // A declared bound on its side says that a value can be true.
            let is_within_bound = |code: &String| match code.parse::<f64>() {
                Ok(code) if code < 0.0 => bounds.min.is_some_and(|min| min <= code),
                Ok(code) => bounds.max.is_some_and(|max| code <= max),
                Err(_) => false,
            };
            let mut codes = codes::in_target(self.table.column(target)?);
            codes.retain(|code| !is_within_bound(code));
            self.empty_codes(target, codes)?;
            if self.framing.event().is_none() {
                refuse_unnamed_event(&self.table, target, &self.framing)?;
                refuse_follow_up(&self.table, target, &self.framing)?;
                let (column, note) = as_classes_or_numbers(&self.table, target, spellings, &mut self.framing)?;
                self.table = self.table.with_column(target, column);
                self.notes.extend(note);
            }
        }
        if let Some(event) = self.framing.event() {
            // A column with two roles is named as such, before its cells are read as events.
            self.framing.settled(&self.table, target)?;
            self.table = with_signed_times(&self.table, target, event)?;
            let signed_times = self.table.column(target)?.numbers();
            self.warnings.extend(doubt_event(event, &signed_times, self.framing.is_described())?);
        }
        self.framing = self.framing.settled(&self.table, target)?;
        Truths::for_training(&self.table, target, &self.framing)?;
        self.framing.structure(&self.table, target).map(drop)
    }

    /// As for costs, counts and rainfall. A dictionary has said what the bounds are.
    fn find_zero_minimum(&mut self, target: &str) -> Result<(), TargetError> {
        let Self { table, framing, notes, .. } = self;
        let is_open = framing.task().is_some_and(|task| task.kind() == TargetKind::Quantity)
            && framing.bounds().min.is_none()
            && !framing.is_described();
        if is_open && is_often_zero(&table.column(target)?.numbers()) {
            *framing = framing.with_found(Found { ends_at_zero: true, ..framing.options().found.clone() });
            let cause = "the target is often 0 and never less, so none of the site's own predictions will be negative";
            notes.push(Notice::new(cause, Remedy::DeclareLowerMinimum));
        }
        Ok(())
    }

    fn empty_codes(&mut self, name: &str, mut codes: Vec<String>) -> Result<(), TargetError> {
        codes.retain(|code| !self.table.declared().keeps(code));
        let filled = |column: &Column| (0..column.rows()).filter(|&row| column.is_filled(row)).count();
        if !codes.is_empty() {
            let listed = listed(&codes);
            let table = self.table.with_missing_codes(name, codes);
            let cells = filled(self.table.column(name)?) - filled(table.column(name)?);
            let cause = format!("column {name:?}: read {listed} as missing, in {cells} of {} rows", table.rows());
            self.notes.push(Notice::new(cause, Remedy::KeepCode));
            self.table = table;
        }
        Ok(())
    }

    /// Before a time is looked for, since such codes make a linear fit err along their column.
    fn empty_date_codes(&mut self, target: &str, site: Option<&str>) -> Result<(), TargetError> {
        for (name, column) in self.framing.features(&self.table, target)?.without(site.as_slice())?.columns() {
            if let Column::Dates(seconds) = column
                && self.may_have_codes(name)
            {
                self.empty_codes(name, date_codes::among_dates(seconds))?;
            }
        }
        Ok(())
    }

    fn may_have_codes(&self, feature: &str) -> bool {
        let framing = &self.framing;
        !framing.is_described() && !framing.names_feature(feature) && !lists_name(framing.time(), feature)
    }

    /// Fills in what only a person's other rows have, and empties codes for missing.
    fn mend_features(&mut self, target: &str, site: Option<&str>, identifiers: &[String]) -> Result<(), TargetError> {
        let features = |examined: &Self| examined.framing.features(&examined.table, target)?.without(site.as_slice());
        let targets = self.table.column(target)?;
        let stranded = stranded_columns(&features(self)?, targets);
        if !stranded.is_empty() {
            let group = self.framing.group().filter(|&group| group != FOUND_PERSONS);
            let keys: Vec<&str> = group.into_iter().chain(identifiers.iter().map(String::as_str)).collect();
            let (table, note) = filled_in(&self.table, targets, &stranded, &keys, site)?;
            self.table = table;
            self.notes.push(note);
        }
        for (name, column) in features(self)?.columns() {
            if self.may_have_codes(name) {
                self.empty_codes(name, codes::in_feature(column))?;
            }
        }
        Ok(())
    }
}

fn listed(texts: &[String]) -> String {
    let named: Vec<String> = texts.iter().take(MOST_NAMED).map(|text| format!("{text:?}")).collect();
    let more = texts.len() - named.len();
    named.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}
