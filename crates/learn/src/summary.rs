//! The outcome of learning as plain data. Its serialised form is the JSON of `confero learn --json`.

use serde::Serialize;

use crate::{Learned, Verdict};

const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Summary {
    version: u32,
    /// How many rows each teacher answered.
    pub queries: u64,
    /// `None` if there were too few rows or events to judge by.
    pub verdict: Option<Verdict>,
    /// Which model was saved: `learned`, or `own`.
    pub saved: &'static str,
    /// The weightiest first.
    pub teachers: Vec<TeacherSummary>,
    pub absent: Vec<AbsentSite>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TeacherSummary {
    pub site: String,
    pub rows: u64,
    /// Its share in the consensus.
    pub weight: f64,
    /// These two are those of a [`SiteVerdict`](crate::SiteVerdict).
    pub added_correlation: Option<f64>,
    pub helped: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AbsentSite {
    pub site: String,
    pub reason: String,
}

impl Learned {
    pub fn summary(&self) -> Summary {
        let lineage = self.model.lineage().expect("a learned model has a lineage");
        let teachers = lineage.teachers.iter().enumerate().map(|(index, teacher)| {
            let judged = self.verdict.as_ref().map(|verdict| verdict.sites[index]);
            TeacherSummary {
                site: teacher.site.clone(),
                rows: teacher.rows,
                weight: teacher.weight,
                added_correlation: judged.map(|judged| judged.added_correlation),
                helped: judged.is_some_and(|judged| judged.helped),
            }
        });
        let mut teachers: Vec<TeacherSummary> = teachers.collect();
        teachers.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let absent = self.absent.iter().map(|it| AbsentSite { site: it.site.clone(), reason: it.reason.clone() });
        let verdict = self.verdict.clone();
        Summary {
            version: VERSION,
            queries: lineage.queries,
            saved: if verdict.as_ref().is_none_or(Verdict::is_learned_kept) { "learned" } else { "own" },
            verdict,
            teachers,
            absent: absent.collect(),
            warnings: self.warnings.clone(),
        }
    }
}
