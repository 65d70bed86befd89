//! What the other sites said of the queries.

use std::collections::BTreeMap;

use confero_answers::{Abstention, Answers, FarOut, Profile, quoted};
use confero_fusion::Absence;
use confero_model::Sent;
use confero_statistics::is_moderate;
use confero_table::{Column, Table, name_key};
use confero_task::{Classes, Outcome, TargetSummary};
use confero_units::{UnitCheck, are_recoded_classes};
use serde::{Deserialize, Serialize};

use crate::Queries;

/// The answers of every teacher to the same rows.
#[derive(Debug, Clone)]
pub struct Replies {
    pub asked: Table,
    /// In the order of the sites' names.
    pub teachers: Vec<Reply>,
    /// The sites that teach nothing, and why.
    pub absent: Vec<Absence>,
    pub warnings: Vec<String>,
    /// It may be more than was answered.
    pub sent: Sent,
}

/// One site's answers, `[asked rows]` each.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub site: String,
    pub model: String,
    pub rows: u64,
    pub summary: TargetSummary,
    /// `[asked rows, its width]`.
    pub mean: Vec<f64>,
    pub log_density: Option<Vec<f64>>,
    /// How many of a row's levels the site does not know.
    pub unseen_levels: Vec<u8>,
    /// By column: in how many rows the site does not know the level.
    pub unseen_cells: BTreeMap<String, usize>,
}

impl Replies {
    /// From sites that answer all queries at once.
    pub fn of<'a>(
        queries: &Queries,
        units: &UnitCheck,
        sites: impl IntoIterator<Item = (&'a Profile, Result<Answers, Abstention>)>,
    ) -> Self {
        let (mut teachers, mut absent) = (Vec::new(), Vec::new());
        for (profile, answers) in sites {
            let unfit = units.reason_not_to_teach(&profile.name, &queries.table);
            match unfit.map_or_else(|| Reply::of(profile, answers, queries.table.rows()), Err) {
                Ok(reply) => teachers.push(reply),
                Err(reason) => absent.push(Absence { site: profile.name.clone(), reason }),
            }
        }
        teachers.sort_by(|a, b| a.site.cmp(&b.site));
        Self {
            asked: queries.table.clone(),
            teachers,
            absent,
            warnings: queries.warnings.clone(),
            sent: queries.sent(),
        }
    }

    /// A warning for each column whose levels most teachers do not know, as when they spell them otherwise.
    pub fn unknown_levels(&self) -> Vec<String> {
        let warning = |(name, column): (&str, &Column)| {
            let Column::Levels(levels) = column else { return None };
            let filled = (0..self.asked.rows()).filter(|&row| levels.text(row).is_some()).count();
            let is_unknown =
                |(column, &cells): (&String, &usize)| name_key(column) == name_key(name) && 2 * cells > filled;
            let lacking = self.teachers.iter().filter(|teacher| teacher.unseen_cells.iter().any(is_unknown));
            let sites: Vec<String> = lacking.map(|teacher| teacher.site.clone()).collect();
            let consequence = match sites.len() {
                // A few sites often have other persons, or have not measured the column.
                count if 2 * count <= self.teachers.len() => return None,
                count if count == self.teachers.len() => {
                    "no other site knows them, so nothing is learned about it".into()
                }
                _ => format!("these sites do not know them, and count for little: {}", quoted(&sites)),
            };
            Some(format!(
                "column {name:?} has levels such as {}, and {consequence}. If others spell them another way, spell them \
                 alike and learn again",
                quoted(&levels.texts()[..levels.texts().len().min(3)])
            ))
        };
        self.asked.columns().filter_map(warning).collect()
    }

    /// Leaves out the teachers that have other codes for the member's classes.
    pub(crate) fn among_classes(mut self, own: &TargetSummary) -> Self {
        let TargetSummary::Classification(Classes { names: classes, .. }) = own else { return self };
        for teacher in self.teachers.extract_if(.., |it| are_recoded_classes(classes, it.summary.labels())) {
            let reason =
                format!("it codes the target as {:?}, and the member as {classes:?}", teacher.summary.labels());
            self.absent.push(Absence { site: teacher.site, reason });
        }
        self
    }
}

impl Reply {
    fn of(profile: &Profile, answers: Result<Answers, Abstention>, rows: usize) -> Result<Self, String> {
        let answers = answers.map_err(|abstention| abstention.to_string())?;
        answers.check_what_is_told(profile, rows).map_err(|fault| format!("its reply was dropped: {fault}"))?;
        let (unseen_levels, unseen_cells) = count_unseen(answers.unseen.as_deref().unwrap_or_default(), rows);
        Ok(Self {
            site: profile.name.clone(),
            model: profile.hash.clone(),
            rows: profile.rows,
            summary: profile.summary.clone(),
            mean: answers.mean,
            log_density: answers.log_density,
            unseen_levels,
            unseen_cells,
        })
    }

    /// How many rows it answered.
    pub fn answered(&self) -> usize {
        self.unseen_levels.len()
    }

    /// Whether it answers some rows as the site's task asks, with numbers that can be squared.
    pub fn is_usable(&self) -> bool {
        let rows = self.answered();
        let are_usable =
            |values: &[f64], count: usize| values.len() == count && values.iter().copied().all(is_moderate);
        rows > 0
            && self.summary.check().is_ok()
            && are_usable(&self.mean, rows.saturating_mul(self.summary.width()))
            && self.summary.check_means(&self.mean).is_ok()
            && self.log_density.iter().all(|densities| are_usable(densities, rows))
    }

    /// Its answers and then the `later` ones, under the later model. `None` if the two predict different things.
    pub fn followed_by(mut self, later: &Self) -> Option<Self> {
        self.mean.extend(&later.mean);
        self.unseen_levels.extend(&later.unseen_levels);
        for (column, cells) in &later.unseen_cells {
            *self.unseen_cells.entry(column.clone()).or_default() += cells;
        }
        (Outcome::from(&self.summary) == Outcome::from(&later.summary)).then(|| Self {
            model: later.model.clone(),
            rows: later.rows,
            summary: later.summary.clone(),
            log_density: self.log_density.zip(later.log_density.clone()).map(|(all, more)| [all, more].concat()),
            ..self
        })
    }

    /// Keeps the answers to the first `rows` rows.
    pub fn truncate(&mut self, rows: usize) {
        let answered = self.answered();
        self.unseen_cells.values_mut().for_each(|cells| *cells = *cells * rows / answered);
        self.mean.truncate(rows * self.summary.width());
        self.log_density.iter_mut().for_each(|densities| densities.truncate(rows));
        self.unseen_levels.truncate(rows);
    }
}

/// [`Reply::unseen_levels`] and [`Reply::unseen_cells`].
pub fn count_unseen(unseen: &[FarOut], rows: usize) -> (Vec<u8>, BTreeMap<String, usize>) {
    let mut counts = vec![0u8; rows];
    for &row in unseen.iter().flat_map(|column| &column.rows).filter(|&&row| (row as usize) < rows) {
        counts[row as usize] = counts[row as usize].saturating_add(1);
    }
    (counts, unseen.iter().map(|cells| (cells.column.clone(), cells.rows.len())).collect())
}
