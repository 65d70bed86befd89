//! Internal to confero: what is predicted, with one module per task.
//!
//! A task owns its target, its loss, its calibration, its pooling of answers, its measures and its output columns.
//! Other crates ask a [`Task`] for those, and hold only plain shapes: a truth is one number, and a mean is one number
//! per label of the [`Outcome`]. So a new task cannot pass for an old one. docs/architecture.md says how to add one.

mod bounds;
mod calibrating;
mod error;
mod forecast;
mod framing;
mod labels;
mod loss;
mod measure;
mod outcome;
mod output;
mod pooling;
mod scores;
mod summary;
mod tasks;
mod truths;

pub use bounds::Bounds;
pub use calibrating::{Calibrator, HeldOut, Surroundings};
pub use error::{FEWEST_ROWS, FramingError, TargetError};
pub use forecast::{Forecast, Held, Region};
pub use framing::{FOUND_PERSONS, Found, Framing, FramingOptions};
pub use labels::{label_positions, with_labels};
pub use loss::Loss;
pub use measure::{CalibrationBin, Measure, Statistic};
pub use outcome::Outcome;
pub use output::{ForecastColumn, Layout, NamedValues, OutputColumn, ValueKind, Values};
pub use pooling::{DENSITY_POWER, Point, Pooling, RowWeights, SiteAnswers, SiteFigures, Weights};
pub use scores::{Coverage, Scores};
pub use summary::Summary;
pub use tasks::classification::{
    CLASS_SEPARATOR, ClassAnswers, ClassCalibration, Classes, MOST_CLASSES, Tempering, complete_classes, likeliest,
};
pub use tasks::regression::{NumberCalibration, NumberSummary};
pub use tasks::survival::{
    Baseline, EventCalibration, ExpectedBaseline, FEWEST_AT_RISK, FollowUp, Horizons, LifeTable, brier_score,
    censoring_weights, concordance, concordant_pairs, errors_of_scores, hazard_of, in_order_of_ending, risk_at,
    risk_of, with_signed_times,
};
pub use tasks::{Calibration, TargetKind, TargetSummary, Task, TaskDefinition};
pub use truths::Truths;
