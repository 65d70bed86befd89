//! Whether probabilities come true as often as they say.

use confero_report::{Block, CurveAxes, CurvePanel, CurvePoint, Figure, percent};
use confero_task::CalibrationBin;

use crate::{approach::Approach, measurements::Measurements};

impl Measurements {
    /// None for a task without a calibration error.
    pub(super) fn calibration_blocks(&self) -> Vec<Block> {
        if self.of(Approach::OWN_SITE).calibration.is_empty() {
            return Vec::new();
        }
        let event = match &self.scope.outcome.labels[..] {
            [_, second] => format!("the class \"{second}\""),
            _ => "the likeliest class".to_owned(),
        };
        let panel = |approach: Approach| CurvePanel {
            title: approach.label(self.scope.task()),
            curves: vec![self.of(approach).calibration.iter().map(point).collect()],
        };
        let panels = [Approach::OWN_SITE, Approach::Learned, Approach::fused()].map(panel);
        let axes = CurveAxes { across: "probability given", up: "share of rows", has_diagonal: true };
        let caption = format!(
            "The test rows of all seeds, in up to ten bins by the probability given to {event}, and how often it was the \
             true one. Points of a calibrated model lie near the diagonal."
        );
        let terms = "The calibration error is the mean distance of such points from the diagonal. The Brier score is \
                     the mean squared error of the probabilities. Accuracy is the share of rows whose likeliest class \
                     is true. The AUC is the chance that a row of a class gives it a higher probability than a row of \
                     another does, so 0.5 is a coin toss.";
        vec![Figure::curves(caption, &[], axes, &panels).into(), terms.to_owned().into()]
    }
}

fn point(&CalibrationBin { rows, predicted, observed }: &CalibrationBin) -> CurvePoint {
    let tip = format!("{} given and {} found, over {rows} rows", percent(predicted), percent(observed));
    CurvePoint { x: predicted, y: observed, range: [observed; 2], tip }
}
