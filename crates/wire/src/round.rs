//! Each site's own answers to one batch of rows, which nothing has fused.

use confero_answers::FarOut;
use confero_answers::SiteSummary;
use confero_fusion::Absence;
use serde::{Deserialize, Serialize};

use crate::{
    Malformed,
    frame::{self, Arrays, Reader},
    query::require_rows,
};

/// What came of asking the sites once. Both lists are in the order of the sites' names.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub answers: Vec<SiteAnswers>,
    /// The sites that were wanted and gave no answer.
    pub absent: Vec<Absence>,
}

/// `[rows]` each, in the target's units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SiteAnswers {
    pub site: SiteSummary,
    /// `[rows, width]`: one number, or one for each of the site's labels.
    pub mean: Vec<f64>,
    /// The variance u, where the model has one.
    pub uncertainty: Option<Vec<f64>>,
    /// Unless the site withholds it.
    pub log_density: Option<Vec<f64>>,
    /// The cells with a level that the site does not know, unless it withholds them.
    pub unseen: Option<Vec<FarOut>>,
}

impl Round {
    pub fn encode(self) -> Vec<u8> {
        frame::encode(self, Self::arrays)
    }

    pub(crate) fn decode(bytes: &[u8], rows: usize) -> Result<Self, Malformed> {
        let mut reader = Reader(bytes);
        let mut round: Self = reader.json()?;
        for answers in &round.answers {
            crate::description::check_site(&answers.site)?;
            require_rows(answers.unseen.iter().flatten(), rows)?;
        }
        reader.fill(round.arrays(), rows)?;
        Ok(round)
    }

    fn arrays(&mut self) -> Arrays<'_> {
        let mut arrays = Arrays::default();
        for answers in &mut self.answers {
            arrays.numbers(answers.site.summary.width(), [&mut answers.mean]);
            arrays.numbers(1, answers.uncertainty.iter_mut().chain(&mut answers.log_density));
        }
        arrays
    }
}
