//! A validation as JSON, as text and as a model card. Each opens with the verdict.

mod about;
mod checklist;
mod clinical;
mod dictionary;
mod disclosure;
mod figures;
mod sheets;

use confero_report::{Answer, Block, Page, Section, Sheet};

use serde::Serialize;

use crate::Validation;
pub use about::Origin;

/// Of the JSON. Keys may be added under one version, and none is taken away or changes its meaning.
const VERSION: u32 = 1;

#[derive(Serialize)]
struct Json<'a> {
    version: u32,
    passed: bool,
    verdict: Vec<Answer>,
    #[serde(flatten)]
    validation: &'a Validation,
}

impl Validation {
    /// A figure that does not exist, or is infinite, is null.
    pub fn json(&self) -> String {
        let json = Json { version: VERSION, passed: self.passed(), verdict: self.verdict(), validation: self };
        serde_json::to_string_pretty(&json).expect("all keys are text") + "\n"
    }

    /// The verdict and the main tables, for a terminal. The warnings are not in it.
    pub fn text(&self) -> String {
        let mut blocks = vec![Block::Paragraph(self.describe_rows())];
        blocks.extend(self.verdict().into_iter().map(Block::Answer));
        let mut sheets = Vec::new();
        if let Some(overall) = &self.overall {
            sheets.extend([
                self.error_sheet(overall),
                self.event_sheet(),
                self.threshold_sheet(),
                self.coverage_sheet(overall),
            ]);
        }
        sheets.extend(self.breakdowns().map(|subgroups| self.subgroup_sheet(subgroups)));
        sheets.push(self.importance_sheet());
        sheets.extend(self.drift.has_drifted.then(|| self.drift_sheet()));
        blocks.extend(sheets.into_iter().filter(|sheet| !sheet.is_empty()).map(Block::Sheet));
        blocks.extend(self.describe_asking().map(Block::Paragraph));
        Block::text(&blocks)
    }

    /// A self-contained HTML page. After the verdict, its sections follow the order of TRIPOD+AI.
    pub fn report(&self, origin: &Origin<'_>) -> String {
        let mut lead = vec![Block::Paragraph(self.describe_rows())];
        lead.extend(self.warnings.iter().cloned().chain(origin.warning()).map(Block::Warning));
        lead.extend(self.verdict().into_iter().map(Block::Answer));
        let rows = Section::new("The rows").with([self.population_sheet()]);
        let mut sections = vec![
            Section::new("The model").with(self.describe_training()),
            Section::new("What leaves a site").with(self.describe_disclosure()),
            rows.with(self.drift.has_drifted.then(|| self.drift_sheet())),
        ];
        if let Some(overall) = &self.overall {
            let filled = |sheet: Sheet| Some(sheet).filter(|sheet| !sheet.is_empty());
            let calibration =
                Section::new("Calibration").with(filled(self.event_sheet())).with([self.calibration_figure()]);
            let coverage = (!overall.coverage.is_empty()).then(|| self.coverage_figure(overall));
            sections.extend([
                Section::new("Errors").with([self.error_sheet(overall)]),
                calibration.with(self.risk_group_figure()).with(coverage),
                Section::new("Decisions").with(filled(self.threshold_sheet())).with(self.decision_figure()),
            ]);
        }
        if !self.subgroups.is_empty() {
            sections.push(self.subgroup_section());
        }
        let importance = (!self.importance.is_empty()).then(|| self.importance_figure());
        sections.extend([
            Section::new("What each column does").with(importance).with(self.effect_figures()),
            Section::new("Limits").with(self.describe_limits()),
            Section::new("For the authors").with([checklist::checklist_sheet()]).with([origin.describe()]),
        ]);
        sections.retain(|section| !section.blocks.is_empty());
        Page { title: format!("Model card: predicting {}", self.target), lead, sections }.html()
    }

    fn subgroup_section(&self) -> Section {
        let section = Section::new("Subgroups").with([self.describe_subgroups()]).with([self.subgroup_figure()]);
        section.with(self.breakdowns().map(|subgroups| self.subgroup_sheet(subgroups)))
    }

    /// The subgroups of each column.
    fn breakdowns(&self) -> impl Iterator<Item = &[crate::subgroups::Subgroup]> {
        self.subgroups.chunk_by(|a, b| a.column == b.column)
    }
}
