//! Boosted trees in a model file. Their questions are in the header, and their leaves among the parameters.

use confero_columns::Columns;
use confero_net::Head;
use confero_trees::{Forest, Question};
use serde::{Deserialize, Serialize};

use super::parameters::Parameters;
use crate::{encoding::Encoding, ensemble::Trees, error::Fault, limits::MOST_TREE_INPUTS};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredTrees {
    share: f64,
    encoding: Encoding,
    depth: usize,
    /// `[trees, depth]`: an input and a threshold.
    questions: Vec<(usize, f32)>,
}

impl From<&Trees> for StoredTrees {
    fn from(Trees { share, encoding, forest }: &Trees) -> Self {
        let questions = forest.questions().iter().map(|question| (question.input, question.threshold)).collect();
        Self { share: *share, encoding: encoding.clone(), depth: forest.depth(), questions }
    }
}

impl StoredTrees {
    pub(super) fn take(self, columns: &Columns, head: Head, parameters: &mut Parameters) -> Result<Trees, Fault> {
        let Self { share, encoding, depth, questions } = self;
        let inputs = encoding.width();
        let is_consistent = head.outputs() == 1
            && (0.0..=1.0).contains(&share)
            && encoding.fits(columns)
            && inputs <= MOST_TREE_INPUTS
            && questions.iter().all(|&(input, _)| input < inputs);
        if !is_consistent {
            return Err(Fault::misfit());
        }
        let questions = questions.into_iter().map(|(input, threshold)| Question { input, threshold }).collect();
        let forest = parameters.take_with(|rest| Forest::from_parts(depth, questions, rest));
        Ok(Trees { share, encoding, forest: forest.ok_or_else(Fault::misfit)? })
    }
}
