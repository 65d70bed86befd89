//! Why an evaluation cannot finish.

use confero_learn::LearnError;
use confero_trial::TrialError;

#[derive(Debug, thiserror::Error)]
pub enum EvaluateError {
    #[error("there is no site {0:?} to accept the units of")]
    UnknownSite(String),
    #[error("a federation needs two sites with enough persons to protect, and the table gives {0}")]
    TooFewShare(usize),
    #[error(transparent)]
    Learn(LearnError),
    #[error(transparent)]
    Trial(TrialError),
}

impl<E: Into<TrialError>> From<E> for EvaluateError {
    fn from(cause: E) -> Self {
        Self::Trial(cause.into())
    }
}

impl EvaluateError {
    /// Whether the user's input is at fault.
    pub fn is_input(&self) -> bool {
        match self {
            Self::UnknownSite(_) | Self::TooFewShare(_) => true,
            Self::Learn(cause) => cause.is_input(),
            Self::Trial(cause) => cause.is_input(),
        }
    }
}
