//! From a table and what the user said of it, to those that training takes.

#[cfg(test)]
mod tests;

use confero_notice::{Notice, Remedy};
use confero_table::{Column, Spellings, Table, lists_name};
use confero_task::{FOUND_PERSONS, Found, Framing, TargetError, TargetKind, Truths, with_signed_times};

use crate::{
    baseline_rows::{filled_in, stranded_columns},
    codes, date_codes,
    events::{doubt_event, refuse_follow_up, refuse_unnamed_event},
    findings::Findings,
    giveaway,
    persons::{Persons, is_usual},
    sample::{Sample, Ties},
    target::{as_classes_or_numbers, is_constant, refuse_doubtful_na},
};

/// Fewer persons that were found are counted, but too few to hold any out.
const FEWEST_HELD_OUT: usize = 5;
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
            self.framing.settled(&self.table, target)?;
            self.table = with_signed_times(&self.table, target, event)?;
            let signed_times = self.table.column(target)?.numbers();
            self.warnings.extend(doubt_event(event, &signed_times, self.framing.is_described())?);
        }
        self.framing = self.framing.settled(&self.table, target)?;
        Truths::for_training(&self.table, target, &self.framing)?;
        self.framing.structure(&self.table, target).map(drop)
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

    /// Finds the identifiers, the persons and the time. Returns all identifiers, also those that stay features.
    fn tie_rows(&mut self, target: &str, site: Option<&str>) -> Result<Vec<String>, TargetError> {
        let Self { table, framing, .. } = &*self;
        let features = framing.features(table, target)?.without(site.as_slice())?;
        let targets = table.column(target)?;
        let sites = rows_of_sites(targets, site.map(|name| table.column(name)).transpose()?);
        let groups = framing.group().map(|name| table.column(name)).transpose()?;
        let findings = sites.iter().map(|rows| {
            let groups = groups.map(|groups| Ties::of(&groups.take(rows.iter().copied())));
            Findings::of(&Sample::new(&features, targets, rows), framing, groups.as_ref())
        });
        let findings: Vec<Findings> = findings.collect();
        // What holds for the sites that have most of the rows is applied to all.
        let holds = |test: &dyn Fn(&Findings) -> bool| {
            let rows = findings.iter().zip(&sites).filter(|(found, _)| test(found)).map(|(_, rows)| rows.len());
            2 * rows.sum::<usize>() >= sites.iter().map(Vec::len).sum()
        };
        let Some(largest) = findings.first() else { return Ok(Vec::new()) };
        let mut identifiers = largest.identifiers.clone();
        identifiers.retain(|name| holds(&|found| found.identifiers.contains(name)));
        let mut left_out = self.left_out(&features, &identifiers);

        let is_kept = |name: &String| identifiers.contains(name) && !left_out.contains(name);
        let can_hold_out = |persons: &&Persons| {
            is_usual(persons) && persons.ties.values() >= FEWEST_HELD_OUT && !persons.columns.iter().any(is_kept)
        };
        let is_grouped = !framing.is_independent() && holds(&|found| found.persons.iter().any(|it| can_hold_out(&it)));
        let shown =
            findings.iter().find_map(|found| found.persons.as_ref().filter(|it| !is_grouped || can_hold_out(it)));
        let group = shown.filter(|_| is_grouped).map(|persons| match &persons.columns[..] {
            [column] if left_out.contains(column) => column.clone(),
            _ => FOUND_PERSONS.to_owned(),
        });
        // Follow-up is shorter for later rows, whatever their risks.
        let may_order = !framing.is_independent() && !framing.is_described() && framing.event().is_none();
        let time = largest.time.clone().filter(|_| may_order && holds(&|found| found.time == largest.time));

        // Where new rows will be of the same persons, it tells much whose row one is. A dictionary's queries
        // have only its features.
        let are_the_same = framing.is_independent() && !framing.is_described();
        let of_persons = shown.filter(|persons| are_the_same && is_usual(persons));
        let tells_persons = |name: &mut String| of_persons.is_some_and(|persons| persons.columns == [name.clone()]);
        let private_feature = left_out.extract_if(.., tells_persons).next();
        if let Some(column) = &private_feature {
            let note = format!("column {column:?} tells the persons, and is in no protected model and no query");
            self.notes.push(note.into());
        }
        if !left_out.is_empty() {
            let cause = match &left_out[..] {
                [column] => format!("column {column:?} is an identifier, and is left out"),
                columns => format!("columns {} are identifiers, and are left out", listed(columns)),
            };
            if left_out.len() == features.columns().len() {
                let cause = format!("{cause}, so nothing is left to predict the target from");
                return Err(Notice::new(cause, Remedy::KeepFeature).into());
            }
            self.notes.push(Notice::new(cause, Remedy::KeepFeature));
        }
        if let Some(shown) = shown {
            let persons = joined_persons(&findings, &sites, self.table.rows());
            self.notes.extend(note_of_persons(shown, &persons, is_grouped));
            let codes = persons.filled().codes.into_iter().map(f64::from).collect();
            self.table.push(FOUND_PERSONS, Column::Numbers(codes))?;
        }
        if let Some(time) = &time {
            let cause =
                format!("errors run in time along column {time:?}, so later rows are held out, as for a forecast");
            self.notes.push(Notice::new(cause, Remedy::DeclareUnordered));
        }
        self.framing = self.framing.with_found(Found { group, time, identifiers: left_out, private_feature });
        Ok(identifiers)
    }

    /// Those of the `identifiers` that are no features.
    fn left_out(&self, features: &Table, identifiers: &[String]) -> Vec<String> {
        // A dictionary has said what its numbers measure, and a lone column of numbers is meant as the feature.
        let keeps_numbers = self.framing.is_described() || features.columns().len() == 1;
        let is_kept = |name: &String| {
            self.framing.names_feature(name) || keeps_numbers && matches!(features.get(name), Some(Column::Numbers(_)))
        };
        identifiers.iter().filter(|name| !is_kept(name)).cloned().collect()
    }

    /// Fills in what only a person's other rows have, and empties codes for missing.
    fn mend_features(&mut self, target: &str, site: Option<&str>, identifiers: &[String]) -> Result<(), TargetError> {
        let features = |examined: &Self| examined.framing.features(&examined.table, target)?.without(site.as_slice());
        let targets = self.table.column(target)?;
        let stranded = stranded_columns(&features(self)?, targets);
        if !stranded.is_empty() {
            let group = self.framing.group().filter(|&group| group != FOUND_PERSONS);
            let keys: Vec<&str> = group.into_iter().chain(identifiers.iter().map(String::as_str)).collect();
            let (table, note) = filled_in(&self.table, targets, &stranded, &keys)?;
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

/// The rows of each site that have a target, the largest site first.
fn rows_of_sites(targets: &Column, sites: Option<&Column>) -> Vec<Vec<usize>> {
    let mut rows: Vec<usize> = (0..targets.rows()).filter(|&row| targets.is_filled(row)).collect();
    let Some(sites) = sites.map(Ties::of) else { return vec![rows] };
    rows.retain(|&row| sites.codes[row] != Ties::GAP);
    rows.sort_by_key(|&row| sites.codes[row]);
    let mut parts: Vec<Vec<usize>> =
        rows.chunk_by(|&a, &b| sites.codes[a] == sites.codes[b]).map(<[_]>::to_vec).collect();
    parts.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
    parts
}

/// Over all `rows` of the table, with a gap for those that no site examined.
fn joined_persons(findings: &[Findings], sites: &[Vec<usize>], rows: usize) -> Ties {
    let mut keys = vec![None; rows];
    for (site, (found, rows)) in (0_u64..).zip(findings.iter().zip(sites)) {
        for (place, &row) in rows.iter().enumerate() {
            let person = found.persons.as_ref().map_or(place as u32, |persons| persons.ties.codes[place]);
            keys[row] = Some(site << 32 | u64::from(person));
        }
    }
    Ties::new(keys.into_iter())
}

/// Nothing is said of the odd row that repeats.
fn note_of_persons(shown: &Persons, all: &Ties, are_held_out: bool) -> Option<Notice> {
    let sign = match &shown.columns[..] {
        [] => "rows that are nearly equal".to_owned(),
        columns => listed(columns),
    };
    let found = format!("the {} rows are of {} persons, to go by {sign}", all.rows(), all.values());
    is_usual(shown).then(|| match are_held_out {
        true => Notice::new(
            format_args!("{found}, so each person's rows are held out together"),
            Remedy::DeclareSamePersons,
        ),
        false => format!("{found}. Each is protected as one, and intervals hold only for those same persons").into(),
    })
}

fn listed(texts: &[String]) -> String {
    let named: Vec<String> = texts.iter().take(MOST_NAMED).map(|text| format!("{text:?}")).collect();
    let more = texts.len() - named.len();
    named.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}
