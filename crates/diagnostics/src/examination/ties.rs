//! Acting on what ties a table's rows together: its identifiers, its persons and its time.

use confero_notice::{Notice, Remedy};
use confero_table::{Column, Table};
use confero_task::{FOUND_PERSONS, Found, TargetError};

use super::{Examined, listed};
use crate::{
    findings::Findings,
    persons::{Persons, is_usual},
    sample::{Sample, Ties},
};

/// Fewer persons that were found are counted, but too few to hold any out.
const FEWEST_HELD_OUT: usize = 5;

impl Examined {
    /// Finds the identifiers, the persons and the time. Returns all identifiers, also those that stay features.
    pub(super) fn tie_rows(&mut self, target: &str, site: Option<&str>) -> Result<Vec<String>, TargetError> {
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
        self.framing =
            self.framing.with_found(Found { group, time, identifiers: left_out, private_feature, ends_at_zero: false });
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
    for (site, (found, rows)) in (0..).zip(findings.iter().zip(sites)) {
        for (place, &row) in rows.iter().enumerate() {
            let person = found.persons.as_ref().map_or(place as u32, |persons| persons.ties.codes[place]);
            keys[row] = Some((site, person));
        }
    }
    Ties::of_pairs(keys.into_iter())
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
