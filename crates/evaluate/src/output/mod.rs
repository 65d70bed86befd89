//! An evaluation as text and as a page. Both open with the verdict and each site's gain, and end with the details.

mod calibration;
mod cut;
mod details;
mod gains;
mod labels;
mod origin;
mod weights;

use confero_report::{Block, Page, Section};
use confero_trial::rule_glossary;

use crate::{approach::Approach, evaluation::Evaluation};
pub use origin::Origin;

impl Evaluation {
    /// The verdict and the main tables, for a terminal.
    pub fn text(&self) -> String {
        let measured = &self.measured;
        let mut blocks = self.answers();
        blocks.push(measured.site_sheet(Approach::Learned).into());
        blocks.push(measured.member_sheet().into());
        blocks.push(measured.client_sheet().into());
        blocks.push(measured.rule_sheet().into());
        blocks.push(measured.chosen_rule().into());
        let scope = &measured.scope;
        blocks
            .extend([measured.explain_terms(), scope.describe_sites(), scope.describe_method()].map(Block::Paragraph));
        Block::text(&blocks)
    }

    /// A self-contained HTML page.
    pub fn report(&self, origin: &Origin<'_>) -> String {
        let measured = &self.measured;
        let scope = &measured.scope;
        let mut lead = self.answers();
        let warnings = origin.notices.iter().chain(&self.warnings);
        lead.extend(warnings.map(|notice| Block::Warning(notice.worded(origin.wording))));
        lead.push(measured.explain_terms().into());
        let mut sections = vec![
            Section::new("Each member's gain")
                .with([measured.site_figure(Approach::Learned)])
                .with([measured.site_sheet(Approach::Learned), measured.member_sheet()]),
            Section::new("A client's gain").with([measured.client_sheet()]),
            Section::new("If members fused answers instead")
                .with([measured.site_figure(Approach::fused())])
                .with([measured.site_sheet(Approach::fused())]),
            Section::new("Every approach in detail")
                .with([measured.error_figure()])
                .with([measured.detail_sheet(), measured.site_error_sheet()]),
            Section::new("Calibration").with(measured.calibration_blocks()),
            Section::new("The rules")
                .with([measured.rule_sheet()])
                .with([measured.chosen_rule()])
                .with([rule_glossary(&details::rules(scope.task()))]),
            Section::new("Who gets the weight").with([measured.weight_figure()]).with([measured.weight_sheet()]),
            Section::new("Uncertainty against error").with([measured.uncertainty_figure()]),
            Section::new("What this report was made from").with(scope.describe(origin)),
        ];
        sections.retain(|section| !section.blocks.is_empty());
        let title = format!("Should these {} sites federate to predict {}?", scope.sites.len(), scope.target);
        Page { title, lead, sections }.html()
    }

    fn answers(&self) -> Vec<Block> {
        vec![Block::Answer(self.verdict.members.clone()), Block::Answer(self.verdict.clients.clone())]
    }
}
