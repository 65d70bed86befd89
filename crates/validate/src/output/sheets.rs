//! The tables.

use confero_learn::Finding;
use confero_report::{Cell, Sheet};

use crate::{
    Estimate, Validation,
    assessment::{Assessment, Role},
    baselines::FOLDS,
    numbers::{Style, percent, plain, signed_percent},
    subgroups::Subgroup,
    tasks::RegionKind,
};

impl Validation {
    pub(super) fn error_sheet(&self, overall: &Assessment) -> Sheet {
        let note = format!(
            "{} The gain is the share by which the model's {} is lower. For the simple alternatives, the rows were \
             dealt into {FOLDS} parts, and each was predicted by a fit to the others.",
            self.card().glossary,
            self.measure().name
        );
        let measures = self.card().measures.iter().map(|measure| measure.title());
        let mut sheet = Sheet::new(
            "Errors, beside simple alternatives",
            note,
            &["Predictor"],
            measures.chain(["The model's gain", "Finding"].map(String::from)),
        );
        for errors in &overall.errors {
            let measures = errors.measures.iter().map(|(measure, estimate)| cell(*estimate, measure.style));
            let finding = errors.finding.map(|finding| finding.label().to_owned());
            let gain = cell(errors.gain.unwrap_or(Estimate::NONE), signed_percent);
            let finding = Cell::or_dash(finding).bold_if(errors.finding == Some(Finding::Harms));
            sheet.push(&[&self.label(errors)], measures.chain([gain, finding]));
        }
        sheet
    }

    pub(super) fn coverage_sheet(&self, overall: &Assessment) -> Sheet {
        let note =
            format!("Coverage is the share of the {} that hold the truth. It should reach the level.", self.ranges());
        let size = match self.card().region {
            RegionKind::Intervals => "Mean width",
            RegionKind::Sets => "Classes in a set",
        };
        let mut sheet = Sheet::new("Coverage at each level", note, &["Level"], ["Coverage", size, "Rows"]);
        for coverage in &overall.coverage {
            let size = match self.card().region {
                RegionKind::Sets => plain(coverage.size),
                RegionKind::Intervals if coverage.size.is_finite() => self.style()(coverage.size),
                RegionKind::Intervals => "unbounded".to_owned(),
            };
            sheet.push(
                &[&percent(coverage.level)],
                [cell(coverage.share, percent), size.into(), coverage.rows.to_string().into()],
            );
        }
        sheet
    }

    /// `subgroups` are those of one column.
    pub(super) fn subgroup_sheet(&self, subgroups: &[Subgroup]) -> Sheet {
        let (measure, headline) = (self.measure(), self.card().headline);
        let mut head = vec!["Rows".to_owned()];
        let mut note = "Unusual rows are unlike any training row.".to_owned();
        if self.overall.is_some() {
            head.extend([measure.title(), headline.title(), "Bias".to_owned()]);
            head.extend(self.horizons.is_none().then(|| format!("Coverage at {}", percent(self.level))));
            head.push("Worse in".to_owned());
            note += &format!(" The bias is what was predicted less what was observed, for {}.", self.quantity());
        }
        head.push("Unusual".to_owned());
        let mut sheet = Sheet::new(format!("By {}", subgroups[0].column), note, &["Subgroup"], head);
        for subgroup in subgroups {
            let mut cells = vec![Cell::from(subgroup.rows.to_string())];
            if let Some(assessment) = &subgroup.assessment {
                let faults = [
                    (subgroup.errs_more, "error"),
                    (subgroup.is_biased, "bias"),
                    (subgroup.is_covered_less, "coverage"),
                ];
                let faults: Vec<&str> = faults.iter().filter(|(is_so, _)| *is_so).map(|(_, fault)| *fault).collect();
                cells.extend([
                    cell(assessment.of(Role::Model).error(), measure.style),
                    cell(assessment.of(Role::Model).of(headline), headline.style),
                    cell(assessment.calibration.bias, self.style()),
                ]);
                cells.extend(assessment.coverage_at(self.level).map(|coverage| cell(coverage.share, percent)));
                cells.push(Cell::or_dash(subgroup.is_worse().then(|| faults.join(", "))).bold_if(subgroup.is_worse()));
            }
            cells.push(percent(subgroup.unfamiliar.value).into());
            sheet.push(&[&subgroup.label], cells);
        }
        sheet
    }

    pub(super) fn importance_sheet(&self) -> Sheet {
        let note = "Each column's cells were shuffled among the rows in turn. Columns that tell the same thing share \
                    their importance, so one can look small while the information matters.";
        let growth = self.overall.as_ref().map(|_| format!("Change in {}", self.measure().name));
        let head = growth.into_iter().chain(["A prediction moves by".to_owned()]);
        let mut sheet = Sheet::new("When a column is shuffled", note, &["Column"], head);
        for importance in &self.importance {
            let growth = importance.error_growth.map(|growth| cell(growth, signed_percent));
            sheet.push(
                &[&importance.column],
                growth.into_iter().chain([self.style()(importance.movement.value).into()]),
            );
        }
        sheet
    }

    /// For rows that have drifted.
    pub(super) fn drift_sheet(&self) -> Sheet {
        let columns = &self.drift.columns;
        let mut note =
            "These are the shares of rows with a number far outside every site's range, with a category that no \
                        site has learned, and with an empty cell."
                .to_owned();
        let mut head = vec!["Far out", "Unknown category", "Empty"];
        let has_shifts = columns.iter().any(|column| column.shift.is_some());
        if has_shifts {
            head.push("Shift");
            note +=
                " The shift is the distance of the mean from the nearest site's, in that site's standard deviations.";
        }
        head.extend(["Explains", "Finding"]);
        note += " A column explains an unusual row if a usual value there makes the row usual.";
        let mut sheet = Sheet::new("How each column differs from training", note, &["Column"], head);
        for column in columns {
            let mut cells =
                Vec::from([column.far_out, column.unseen, column.empty].map(|share| Cell::from(percent(share))));
            cells.extend(has_shifts.then(|| Cell::or_dash(column.shift.map(|shift| format!("{shift:+.1}")))));
            let finding = Cell::or_dash(column.is_cause.then(|| "drifted".to_owned())).bold_if(column.is_cause);
            cells.extend([Cell::or_dash(column.mended.map(percent)), finding]);
            sheet.push(&[&column.column], cells);
        }
        sheet
    }
}

/// With its interval in brackets.
pub(super) fn cell(estimate: Estimate, style: Style) -> Cell {
    let is_known = estimate.value.is_finite() || estimate.upper - estimate.lower < 1.0;
    Cell::or_dash(is_known.then(|| estimate.short(style))).beside(estimate.interval(style))
}
