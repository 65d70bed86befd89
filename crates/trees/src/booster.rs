//! Growing trees one after another, each on what the others left. When to stop is the caller's choice.

use confero_net::{Head, Inputs, Key};
use rand::{RngExt, rngs::ChaCha8Rng, seq::SliceRandom};

use crate::{
    Edges, Forest, Question,
    forest::{MOST_DEPTH, MOST_LEAVES},
    search::{Derivatives, Rows, Search},
};

/// A leaf with fewer rows gives 0, so that no value tells of one or two targets.
const FEWEST_ROWS_PER_LEAF: u32 = 3;
/// A tree is so deep that a leaf has this many rows on average, or up to twice as many.
const ROWS_PER_LEAF: usize = 12;
/// A leaf's value shrinks as if this many more rows lay in it, with no error.
const DAMPING_ROWS: f32 = 15.0;
/// Each question is sought among a random subset of the inputs, of this many times the square root of their number. That
/// makes the trees differ. The two limits bound the work.
const SEARCHED_PER_ROOT: f64 = 2.2;
const MOST_SEARCHED_INPUTS: usize = 48;
const MOST_SEARCHED_ROWS: usize = 10_000;

/// What trees are fitted to.
#[derive(Clone, Copy)]
pub struct Examples<'a> {
    /// It has one output: a number, or the log of the odds of the second of two classes.
    pub head: Head,
    pub inputs: &'a dyn Inputs,
    /// Some input must vary.
    pub edges: &'a Edges,
    /// For each row of `inputs`, as [`Head`] says.
    pub targets: &'a [f32],
    /// The output before any tree.
    pub start: f32,
}

/// How one forest is grown.
#[derive(Clone, Copy)]
pub struct Growth<'a> {
    pub fit: &'a [usize],
    /// Rows whose outputs are followed.
    pub held_out: &'a [usize],
    /// The share of a Newton step that each leaf takes.
    pub rate: f32,
    pub key: Key,
}

pub struct Booster<'a> {
    examples: Examples<'a>,
    rate: f32,
    depth: usize,
    damping: f32,
    varying: Vec<usize>,
    /// `[inputs][rows]`. The rows that are fitted on come first, in random order, and those held out follow.
    bins: Vec<Vec<u8>>,
    /// `[rows]` each.
    targets: Vec<f32>,
    outputs: Vec<f32>,
    leaves: Vec<u8>,
    /// `[fitted rows]`.
    derivatives: Vec<Derivatives>,
    /// As in [`Forest::from_parts`].
    questions: Vec<Question>,
    values: Vec<f32>,
    search: Search,
    rng: ChaCha8Rng,
}

impl<'a> Booster<'a> {
    pub fn new(examples: Examples<'a>, Growth { fit, held_out, rate, key }: Growth<'_>) -> Self {
        let mut rng = key.rng();
        let mut rows = fit.to_vec();
        rows.shuffle(&mut rng);
        rows.extend(held_out);
        let [_, curvature] = derivatives_of(examples.head, examples.start, 0.0);
        Self {
            examples,
            rate,
            depth: ((fit.len() / ROWS_PER_LEAF).max(2).ilog2() as usize).min(MOST_DEPTH),
            damping: DAMPING_ROWS * curvature,
            varying: examples.edges.varying(),
            bins: examples.edges.bins(examples.inputs, &rows),
            targets: rows.iter().map(|&row| examples.targets[row]).collect(),
            outputs: vec![examples.start; rows.len()],
            leaves: vec![0; rows.len()],
            derivatives: vec![[0.0; 2]; fit.len()],
            questions: Vec::new(),
            values: Vec::new(),
            search: Search::new(DAMPING_ROWS * curvature),
            rng,
        }
    }

    pub fn held_out_outputs(&self) -> &[f32] {
        &self.outputs[self.derivatives.len()..]
    }

    /// The first `trees` that were grown, one or more. The first of them also gives the start.
    pub fn forest(&self, trees: usize) -> Forest {
        let mut values = self.values.clone();
        values[..1 << self.depth].iter_mut().for_each(|value| *value += self.examples.start);
        let questions = self.questions[..trees * self.depth].to_vec();
        Forest::from_parts(self.depth, questions, &mut &values[..]).expect("each tree has all its values")
    }

    /// Adds a tree that starts with the `given` questions, which are those of a tree with the same [`Edges`].
    pub fn grow(&mut self, given: &[Question]) {
        for (own, (&output, &target)) in self.derivatives.iter_mut().zip(self.outputs.iter().zip(&self.targets)) {
            *own = derivatives_of(self.examples.head, output, target);
        }
        self.leaves.fill(0);
        for bit in 0..self.depth {
            let (input, edge) = match given.get(bit) {
                Some(&Question { input, threshold }) => (input, self.examples.edges.bin(input, threshold)),
                None => self.best_question(1 << bit),
            };
            for (leaf, &bin) in self.leaves.iter_mut().zip(&self.bins[input]) {
                *leaf |= u8::from(bin > edge) << bit;
            }
            self.questions.push(Question { input, threshold: self.examples.edges.of_input(input)[usize::from(edge)] });
        }
        let values = self.leaf_values();
        self.outputs.iter_mut().zip(&self.leaves).for_each(|(output, &leaf)| *output += values[usize::from(leaf)]);
        self.values.extend(&values[..1 << self.depth]);
    }

    /// An input, and the position of one of its edges.
    fn best_question(&mut self, leaf_count: usize) -> (usize, u8) {
        let count = self.derivatives.len().min(MOST_SEARCHED_ROWS);
        let first = self.rng.random_range(0..=self.derivatives.len() - count);
        let rows = Rows { derivatives: &self.derivatives[first..][..count], leaves: &self.leaves[first..], leaf_count };
        let searched = (SEARCHED_PER_ROOT * (self.varying.len() as f64).sqrt()).round() as usize;
        let searched = searched.min(MOST_SEARCHED_INPUTS).min(self.varying.len());
        let (inputs, _) = self.varying.partial_shuffle(&mut self.rng, searched);
        let cuts = inputs.iter().map(|&input| {
            let edges = self.examples.edges.of_input(input).len();
            (input, self.search.best_cut(rows, &self.bins[input][first..], edges, self.rng.random()))
        });
        let (input, cut) = cuts.max_by(|(_, a), (_, b)| a.gain.total_cmp(&b.gain)).expect("an input varies");
        (input, cut.edge)
    }

    fn leaf_values(&self) -> [f32; MOST_LEAVES] {
        let mut sums = [([0.0; 2], 0); MOST_LEAVES];
        for (&leaf, own) in self.leaves.iter().zip(&self.derivatives) {
            let (sum, rows) = &mut sums[usize::from(leaf)];
            *sum = [sum[0] + own[0], sum[1] + own[1]];
            *rows += 1;
        }
        let value = |[slope, curvature]: Derivatives| -self.rate * slope / (curvature + self.damping);
        sums.map(|(sum, rows)| if rows < FEWEST_ROWS_PER_LEAF { 0.0 } else { value(sum) })
    }
}

fn derivatives_of(head: Head, output: f32, target: f32) -> Derivatives {
    match head {
        Head::Numbers(_) => [output - target, 1.0],
        Head::Classes(_) => {
            let probability = 1.0 / (1.0 + (-output).exp());
            [probability - target, probability * (1.0 - probability)]
        }
        Head::Hazard => {
            let expected = confero_net::expected_events(output.into(), target.into()) as f32;
            [expected - f32::from(target > 0.0), expected]
        }
    }
}
