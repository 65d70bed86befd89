//! What the other sites said of the queries.

use confero_answers::{Abstention, Answers, FarOut, Profile};
use confero_fusion::Absence;
use confero_table::Table;
use confero_task::TargetSummary;
use confero_units::{UnitCheck, are_recoded_classes};

/// The answers of every teacher to the same rows.
#[derive(Debug, Clone)]
pub struct Replies {
    pub asked: Table,
    /// In the order of the sites' names.
    pub teachers: Vec<Reply>,
    /// The sites that teach nothing, and why.
    pub absent: Vec<Absence>,
    pub warnings: Vec<String>,
}

/// One site's answers, `[asked rows]` each.
#[derive(Debug, Clone)]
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
}

impl Replies {
    /// How many sites answered.
    pub fn teachers(&self) -> usize {
        self.teachers.len()
    }

    /// From sites in this process.
    pub fn of<'a>(
        asked: &Table,
        units: &UnitCheck,
        sites: impl IntoIterator<Item = (&'a Profile, Result<Answers, Abstention>)>,
    ) -> Self {
        let mut replies = Self { asked: asked.clone(), teachers: Vec::new(), absent: Vec::new(), warnings: Vec::new() };
        for (profile, answers) in sites {
            let unfit = units.reason_not_to_teach(&profile.name, asked);
            match unfit.map_or_else(|| Reply::of(profile, answers, asked.rows()), Err) {
                Ok(reply) => replies.teachers.push(reply),
                Err(reason) => replies.absent.push(Absence { site: profile.name.clone(), reason }),
            }
        }
        replies.teachers.sort_by(|a, b| a.site.cmp(&b.site));
        replies
    }

    /// Leaves out the teachers that have other codes for the member's `classes`.
    pub(crate) fn among_classes(mut self, classes: &[String]) -> Self {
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
        answers.check(profile, rows).map_err(|fault| format!("its reply was dropped: {fault}"))?;
        Ok(Self {
            site: profile.name.clone(),
            model: profile.hash.clone(),
            rows: profile.rows,
            summary: profile.summary.clone(),
            mean: answers.mean,
            log_density: answers.log_density,
            unseen_levels: count_unseen(answers.unseen.as_deref().unwrap_or_default(), rows),
        })
    }

    /// How many rows it answered.
    pub fn answered(&self) -> usize {
        self.unseen_levels.len()
    }

    /// Keeps the answers to the first `rows` rows.
    pub fn truncate(&mut self, rows: usize) {
        self.mean.truncate(rows * self.summary.width());
        self.log_density.iter_mut().for_each(|densities| densities.truncate(rows));
        self.unseen_levels.truncate(rows);
    }
}

/// `[rows]`.
pub fn count_unseen(unseen: &[FarOut], rows: usize) -> Vec<u8> {
    let mut counts = vec![0u8; rows];
    for &row in unseen.iter().flat_map(|column| &column.rows).filter(|&&row| (row as usize) < rows) {
        counts[row as usize] = counts[row as usize].saturating_add(1);
    }
    counts
}
