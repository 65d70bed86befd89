//! Trees, and the sum of their outputs.

use confero_net::Inputs;
use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

/// So that a leaf's number fits a byte.
pub(crate) const MOST_DEPTH: usize = 8;
pub(crate) const MOST_LEAVES: usize = 1 << MOST_DEPTH;
/// How many rows go through a tree together.
const BLOCK_ROWS: usize = 64;

/// Is this input above the threshold?
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Question {
    pub input: usize,
    pub threshold: f32,
}

/// Trees of one depth. A yes to a tree's question `i` sets bit `i` of the row's leaf.
#[derive(Debug, Clone)]
pub struct Forest {
    depth: usize,
    /// `[trees, depth]`.
    questions: Vec<Question>,
    /// `[trees, leaves]`, and then [`MOST_LEAVES`] zeros, so that any byte can index any tree unchecked.
    values: Vec<f32>,
}

impl Forest {
    /// `questions` is `[trees, depth]`. Takes `[trees, leaves]` values off the front of `parameters`. `None` if the
    /// sizes do not fit.
    pub fn from_parts(depth: usize, questions: Vec<Question>, parameters: &mut &[f32]) -> Option<Self> {
        if !(1..=MOST_DEPTH).contains(&depth) || !questions.len().is_multiple_of(depth) {
            return None;
        }
        let values = parameters.split_off(..(questions.len() / depth) << depth)?;
        Some(Self { depth, questions, values: [values, &[0.0; MOST_LEAVES]].concat() })
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn trees(&self) -> usize {
        self.questions.len() / self.depth
    }

    /// `[trees, depth]`.
    pub fn questions(&self) -> &[Question] {
        &self.questions
    }

    /// `[depth]`.
    pub fn questions_of(&self, tree: usize) -> &[Question] {
        &self.questions[tree * self.depth..][..self.depth]
    }

    /// `[trees, leaves]`.
    pub fn values(&self) -> &[f32] {
        &self.values[..self.values.len() - MOST_LEAVES]
    }

    /// `[rows]`. Every question must be about one of the `inputs`.
    pub fn predict(&self, inputs: &dyn Inputs, rows: &[usize]) -> Vec<f32> {
        let level = Level::new();
        let mut row_inputs = vec![0.0; inputs.width()];
        let mut columns = vec![[0.0; BLOCK_ROWS]; inputs.width()];
        let mut outputs = Vec::with_capacity(rows.len());
        for rows in rows.chunks(BLOCK_ROWS) {
            for (position, &row) in rows.iter().enumerate() {
                inputs.write_row(row, &mut row_inputs);
                columns.iter_mut().zip(&row_inputs).for_each(|(column, &input)| column[position] = input);
            }
            outputs.extend(&dispatch!(level, simd => sum_trees(simd, self, &columns))[..rows.len()]);
        }
        outputs
    }
}

/// `columns` is `[inputs]`.
#[simd]
fn sum_trees<S: Simd>(_: S, forest: &Forest, columns: &[[f32; BLOCK_ROWS]]) -> [f32; BLOCK_ROWS] {
    let mut sums = [0.0; BLOCK_ROWS];
    for (tree, questions) in forest.questions.chunks_exact(forest.depth).enumerate() {
        let mut leaves = [0_u32; BLOCK_ROWS];
        for (bit, question) in questions.iter().enumerate() {
            for (leaf, &value) in leaves.iter_mut().zip(&columns[question.input]) {
                *leaf |= if value > question.threshold { 1 << bit } else { 0 };
            }
        }
        let values = &forest.values[tree << forest.depth..][..MOST_LEAVES];
        sums.iter_mut().zip(&leaves).for_each(|(sum, &leaf)| *sum += values[usize::from(leaf as u8)]);
    }
    sums
}
