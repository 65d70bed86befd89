//! Every way in which a table differs from a dictionary, and the mapping that would mend what can be told.

mod codes;
mod conversion;
mod names;

use std::{collections::HashSet, fmt};

use confero_cells::counted;
use confero_table::{Kind, Table, name_key};

use crate::{
    Field, Mapping, Mismatch, Role, Translation,
    field_reader::{FieldReader, Source},
    mapping::Rule,
    translation::lacking_column,
};

#[derive(Debug, Clone)]
pub struct Check {
    /// Columns that the table must have and lacks, and those whose names show another unit.
    pub column_faults: Vec<String>,
    /// Those of a column that is only proposed for a field are among them.
    pub mismatches: Vec<Mismatch>,
    /// The optional fields that the table lacks.
    pub lacking: Vec<String>,
    /// The table's columns that are no field.
    pub unread: Vec<String>,
    pub proposals: Vec<Proposal>,
    /// The mapping that was given, less the rules that a proposal replaces.
    kept: Mapping,
}

/// One line for the mapping. It displays as TOML, with its reasons in a comment.
#[derive(Debug, Clone)]
pub struct Proposal {
    rule: Rule,
    reasons: Vec<String>,
}

impl Check {
    pub fn new(translation: &Translation, table: &Table) -> Self {
        let sources = translation.sources();
        let (present, absent): (Vec<_>, Vec<_>) =
            sources.into_iter().partition(|(_, column)| table.get(column).is_some());
        let dictionary = translation.dictionary();
        let is_identifier =
            |name: &str| dictionary.field(name).is_some_and(|field| field.role == Some(Role::Identifier));
        let taken: HashSet<String> = present.iter().map(|(_, column)| name_key(column)).collect();
        let spare = table
            .columns()
            .map(|(name, _)| name)
            .filter(|name| !taken.contains(&name_key(name)) && !is_identifier(name));
        let spare: Vec<Source<'_>> = spare.filter_map(|name| Source::of(table, name)).collect();
        let found = names::pair(&absent.iter().map(|(field, _)| *field).collect::<Vec<_>>(), &spare);

        let is_found = |source: &&Source<'_>| found.iter().flatten().any(|(it, _)| it.name == source.name);
        let mut check = Self {
            column_faults: Vec::new(),
            mismatches: Vec::new(),
            lacking: Vec::new(),
            unread: spare.iter().filter(|it| !is_found(it)).map(|it| it.name.to_owned()).collect(),
            proposals: Vec::new(),
            kept: translation.mapping().clone(),
        };
        let given = |field: &Field| translation.mapping().rule(&field.name).cloned().unwrap_or(Rule::new(&field.name));
        for (&(field, column), found) in absent.iter().zip(&found) {
            let lacks = format!("the table has no column {}", lacking_column((field, column)));
            match found {
                Some((source, reason)) => {
                    check.column_faults.push(format!("{lacks}, but {:?} may be it", source.name));
                    let rule = Rule { from: Some(source.name.to_owned()), ..given(field) };
                    check.examine(field, *source, Proposal { rule, reasons: vec![(*reason).to_owned()] });
                }
                None if translation.is_needed(field) => check.column_faults.push(lacks),
                None => check.lacking.push(field.name.clone()),
            }
        }
        for (field, source) in
            present.into_iter().filter_map(|(field, column)| Some((field, Source::of(table, column)?)))
        {
            check.examine(field, source, Proposal { rule: given(field), reasons: Vec::new() });
        }
        let position =
            |name: &str| dictionary.fields().iter().position(|field| name_key(&field.name) == name_key(name));
        check.proposals.sort_by_cached_key(|proposal| position(&proposal.rule.field));
        check.mismatches.sort_by_cached_key(|mismatch| position(&mismatch.field));
        check
    }

    /// Whether training would take the table as it is, and leave out no column that it seems to have.
    pub fn passes(&self) -> bool {
        self.column_faults.is_empty() && self.mismatches.is_empty()
    }

    /// One sentence for each.
    pub fn faults(&self) -> Vec<String> {
        self.column_faults.iter().cloned().chain(self.mismatches.iter().map(Mismatch::to_string)).collect()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::json!({
            "passes": self.passes(),
            "faults": self.faults(),
            "lacking": self.lacking,
            "unread": self.unread,
            "mapping": self.mapping(),
        })
    }

    /// The given mapping with the proposals, as a file. One with a `"?"` is refused until somebody has filled that in.
    pub fn mapping(&self) -> String {
        self.proposals.iter().fold(self.kept.to_string(), |text, proposal| format!("{text}{proposal}\n"))
    }

    fn examine(&mut self, field: &Field, source: Source<'_>, mut proposal: Proposal) {
        let missing = &self.kept.missing;
        let mismatches = |rule: &Rule| FieldReader::new(field, rule, missing).read_column(source).1;
        let found = mismatches(&proposal.rule);
        let gaps = codes::for_missing(field, &found);
        self.mismatches.extend(found);
        proposal.reasons.extend((!gaps.is_empty()).then(|| "what looks like a code for missing".to_owned()));
        proposal.rule.missing.extend(gaps);
        if field.has_classes() {
            let reason = codes::propose(field, source, &mismatches(&proposal.rule), missing, &mut proposal.rule);
            proposal.reasons.extend(reason);
        } else if field.kind() == Kind::Number
            && !proposal.rule.converts()
            && let Some(conversion) = conversion::propose(field, source, &proposal.rule, missing)
        {
            let [theirs, ours] = conversion.names;
            self.column_faults
                .push(format!("column {:?} looks to be in {theirs}, and the dictionary has {ours}", source.name));
            proposal.reasons.push(format!("{theirs} to {ours}"));
            proposal.rule = conversion.rule;
        }
        if !proposal.reasons.is_empty() {
            self.kept.rules.retain(|rule| rule.field != proposal.rule.field);
            self.proposals.push(proposal);
        }
    }
}

/// A report for a terminal.
impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let faults = self.faults();
        match faults.len() {
            0 => writeln!(formatter, "The table fits the dictionary.")?,
            count => writeln!(formatter, "The table differs from the dictionary in {}:", counted(count as u64, "way"))?,
        }
        faults.iter().try_for_each(|fault| writeln!(formatter, "- {fault}."))?;
        for (heading, names) in [
            ("Optional, and not in the table", &self.lacking),
            ("Not in the dictionary, and so not read", &self.unread),
        ] {
            if !names.is_empty() {
                let names: Vec<String> = names.iter().map(|name| format!("{name:?}")).collect();
                writeln!(formatter, "{heading}: {}.", names.join(", "))?;
            }
        }
        if !self.proposals.is_empty() {
            write!(
                formatter,
                "\nA proposed mapping. Check each line against what you know of your export:\n\n{}",
                self.mapping()
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Proposal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}  # {}", self.rule, self.reasons.join("; "))
    }
}
