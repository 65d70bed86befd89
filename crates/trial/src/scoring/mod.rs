//! Asks trained sites about validation and test rows, and scores every method on their answers.

mod choice;
mod method;
mod oracle;
mod scorer;
mod scores;
#[cfg(test)]
mod tests;
mod trained;
mod uncertainty;

pub use method::Method;
pub use oracle::oracle_picks;
pub use scorer::Scorer;
pub use scores::{Figures, Intervals, Score, TrialScores, figures};
pub use trained::TrainedSites;
pub use uncertainty::ErrorByUncertainty;
